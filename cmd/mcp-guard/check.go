package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const longestRecord = 64 << 20

func newCheckCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Check JSON records for secrets, one a line",
		Long: `Reads one JSON record a line from stdin, and writes one verdict a line as it goes:
{"ok":true}, or {"error":{"code":…,"message":…}}. Blank lines get no verdict.

Exits 1 if a record was rejected, and 2 if one could not be checked.`,
		Example: `  echo '{"content":"The staging key is in the team vault."}' | mcp-guard check`,
		Args:    cobra.NoArgs,
	}
	loadPolicy := addPolicyFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		loaded, err := loadPolicy()
		if err != nil {
			return err
		}
		g, err := guard.New(loaded.Secrets.Settings)
		if err != nil {
			return err
		}
		return checkRecords(g, command.InOrStdin(), command.OutOrStdout())
	}
	return command
}

func checkRecords(g *guard.Guard, stdin io.Reader, stdout io.Writer) error {
	const bufferSize = 256 << 10
	out := bufio.NewWriter(stdout)
	input := bufio.NewReaderSize(flushingReader{stdin, out}, bufferSize)
	lines := bufio.NewReaderSize(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), bufferSize)
	var worst cli.Exit
	var record []byte
	for number, atEnd := 1, false; !atEnd; number++ {
		var err error
		record, err = wire.ReadLine(record, lines, longestRecord)
		_, tooLong := errors.AsType[*wire.BadMessage](err)
		switch atEnd = errors.Is(err, io.EOF); {
		case tooLong:
			err = unreadable(number, fmt.Sprintf("is longer than %d MiB; send it in parts", longestRecord>>20))
		case err != nil && !atEnd:
			return err
		case len(bytes.TrimSpace(record)) == 0:
			continue
		default:
			err = checkRecord(g, record, number)
		}
		verdict := []byte(`{"ok":true}`)
		if rejection, rejected := errors.AsType[*guard.Error](err); rejected {
			verdict, worst = rejection.Body(), max(worst, cli.ExitFound)
			if rejection.Detector == "" {
				worst = cli.ExitTrouble
			}
		}
		if _, err := out.Write(append(verdict, '\n')); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil || worst == 0 {
		return err
	}
	return worst
}

// flushingReader sends the verdicts so far before it waits for more input.
type flushingReader struct {
	input  io.Reader
	output *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.output.Flush(); err != nil {
		return 0, err
	}
	return r.input.Read(p)
}

func checkRecord(g *guard.Guard, record []byte, number int) error {
	object, err := wire.Parse(record)
	if err != nil {
		return unreadable(number, "is not one JSON value; write each record on one line")
	}
	rejection := g.CheckJSON("", record)
	if rejection == nil || wire.CountValues(object.Raw) > wire.MaxValues {
		return rejection
	}
	// The field that is named is the one that the library would name, in whatever order they came.
	for _, field := range []string{"content", "verbatim", "source", "entities", "reason", "evidence"} {
		if err := g.CheckJSON(field, object.Get(field).Bytes()); err != nil {
			return err
		}
	}
	return rejection
}

func unreadable(number int, problem string) error {
	return &guard.Error{Code: guard.Code, Message: fmt.Sprintf("%s line %d %s.", guard.UncheckedPrefix, number, problem)}
}
