package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"

	"github.com/memsweep/memsweep/detectors/pii"
	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/redact"
)

func newRedactCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "redact",
		Short: "Mask personal data and secrets, from stdin to stdout",
		Long: `Masks stdin as the gateway would mask a tool's result, so that a policy can be tried on
real data. Nothing is stored, and nothing is written unless all of the input could be masked.`,
		Example: `  mcp-guard redact --fields @personal < residents.json
  mcp-guard redact --policy policy.yaml < export.csv`,
		Args: cobra.NoArgs,
	}
	loadPolicy := addPolicyFlag(command)
	fields := command.Flags().StringSlice("fields", nil, "mask the values of the JSON keys and columns that match a `GLOB`, or of @personal ones")
	names := command.Flags().StringSlice("detectors", nil, "run only each `NAME` of "+strings.Join(pii.Names(), ", ")+" (default: all but ip)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		loaded, err := loadPolicy()
		if err != nil {
			return err
		}
		var config redact.Config
		if loaded.Data.Redact != nil {
			config = loaded.Data.Redact.Config
		}
		if command.Flags().Changed("fields") {
			config.Fields = *fields
		}
		if command.Flags().Changed("detectors") {
			config.Detectors = append([]string{}, strings.Fields(strings.Join(*names, " "))...)
		}
		redactor, err := redact.New(config)
		if err != nil {
			return err
		}
		g, err := guard.New(loaded.Secrets.Settings)
		if err != nil {
			return err
		}
		return filter(g, redactor.NewVault(nil), command.InOrStdin(), command.OutOrStdout())
	}
	return command
}

func filter(g *guard.Guard, vault *redact.Vault, stdin io.Reader, stdout io.Writer) error {
	// The heap is a few copies of the input, which cost nothing to mark and much to double.
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	text, err := readText(stdin)
	if err != nil {
		return err
	}
	if text, _, err = g.Conceal(text); err != nil {
		return err
	}
	_, err = vault.MaskTo(stdout, text)
	return err
}

// readText returns all the input as UTF-8. Any other encoding would slip past the detectors.
func readText(stdin io.Reader) ([]byte, error) {
	text, err := readAll(stdin)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		if text, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(text); err != nil {
			return nil, err
		}
	}
	whole := text
	for cut := max(len(text)-utf8.UTFMax+1, 0); cut < len(text); cut++ {
		if !utf8.FullRune(text[cut:]) { // "head -c" ends in the middle of a character.
			whole = text[:cut]
			break
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the input has NUL bytes, as binary data and UTF-16 without a byte order mark do; convert it to UTF-8 text first")
	}
	if !utf8.Valid(whole) {
		return nil, errors.New("the input is not UTF-8 text, or UTF-16 with a byte order mark; convert it first, as with iconv -t UTF-8")
	}
	return text, nil
}

// readAll reads up to the limit, and a file without growing a buffer.
func readAll(stdin io.Reader) (text []byte, err error) {
	limited := io.LimitReader(stdin, redact.MaxSize+1)
	if size := fileSize(stdin); size > 0 {
		buffer := bytes.NewBuffer(make([]byte, 0, min(size, redact.MaxSize)+2*bytes.MinRead))
		_, err = buffer.ReadFrom(limited)
		text = buffer.Bytes()
	} else {
		text, err = io.ReadAll(limited)
	}
	if len(text) > redact.MaxSize {
		return nil, redact.ErrTooLarge
	}
	return text, err
}

func fileSize(r io.Reader) int64 {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
