package main

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/cli"
)

func TestCheckAnswersEachRecordBeforeTheNextIsSent(t *testing.T) {
	g, err := guard.New(detectors.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	stdin, records := io.Pipe()
	answers, stdout := io.Pipe()
	done := make(chan error, 1)
	go func() { done <- checkRecords(g, stdin, stdout) }()
	verdicts := bufio.NewScanner(answers)
	for _, step := range []struct{ record, want string }{
		{"\ufeff{}\r\n", `{"ok":true}`},
		{`"` + strings.Repeat("a", longestRecord) + "\"\n", "line 2 is longer than 64 MiB"},
		{"{}\n", `{"ok":true}`},
	} {
		if _, err := io.WriteString(records, step.record); err != nil || !verdicts.Scan() || !strings.Contains(verdicts.Text(), step.want) {
			t.Fatalf("got %q, %v", verdicts.Text(), err)
		}
	}
	records.Close()
	if err := <-done; !errors.Is(err, cli.ExitTrouble) {
		t.Errorf("got %v", err)
	}
}
