package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/cli/clitest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"import-check": main})
}

func TestScripts(t *testing.T) { testscript.Run(t, clitest.Params()) }

type finding struct {
	MemoryID                     string `json:"memory_id"`
	Scope, Field, Detector, Tier string
	Line, Column                 int
	Invalidated, Example         bool
}

type outcome struct {
	Findings []finding
	Coverage []struct{ Source, Status string }
	Summary  struct {
		Scanned  int
		Complete bool
	}
}

// check runs the command in this process, and returns its JSON report.
func check(t *testing.T, paths ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	p := &cli.Process{Args: append([]string{"-f", "json"}, paths...), Getenv: os.Getenv, Stdout: &stdout, Stderr: &stderr}
	code := p.Run(t.Context(), newRootCommand(p))
	var result outcome
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || !result.Summary.Complete {
		t.Fatalf("exit code %d: %v\n%s", code, err, &stderr)
	}
	return result
}

func checkText(t *testing.T, name, text string) outcome {
	t.Helper()
	path := t.TempDir() + "/" + name
	write(t, path, text)
	return check(t, path)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if slash := strings.LastIndexByte(path, '/'); slash > 0 {
		if err := os.MkdirAll(path[:slash], 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
