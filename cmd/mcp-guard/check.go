package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/cli"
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
		record, err = readLine(lines, record[:0])
		if atEnd = errors.Is(err, io.EOF); err != nil && !atEnd {
			return err
		}
		if len(bytes.TrimSpace(record)) == 0 {
			continue
		}
		verdict := []byte(`{"ok":true}`)
		if rejection, rejected := errors.AsType[*guard.Error](checkRecord(g, record, number)); rejected {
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

// readLine reads a whole line, but keeps little more than longestRecord bytes of it.
func readLine(lines *bufio.Reader, line []byte) ([]byte, error) {
	for {
		part, err := lines.ReadSlice('\n')
		if len(line) <= longestRecord {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func checkRecord(g *guard.Guard, record []byte, number int) error {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if len(record) > longestRecord {
		return unreadable(number, fmt.Sprintf("is longer than %d MiB; send it in parts", longestRecord>>20))
	}
	if !jsontext.Value(record).IsValid(lenient) {
		return unreadable(number, "is not one JSON value; write each record on one line")
	}
	rejection := g.CheckJSON("", record)
	var members map[string]jsontext.Value
	if rejection == nil || json.Unmarshal(record, &members, lenient) != nil {
		return rejection
	}
	// The field that is named is the one that the library would name, in whatever order they came.
	for _, field := range []string{"content", "verbatim", "source", "entities", "reason", "evidence"} {
		if err := g.CheckJSON(field, members[field]); err != nil {
			return err
		}
	}
	return rejection
}

func unreadable(number int, problem string) error {
	return &guard.Error{Code: guard.Code, Message: fmt.Sprintf("%s line %d %s.", guard.UncheckedPrefix, number, problem)}
}
