// Package clitest runs the commands' testscripts.
package clitest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memsweep/memsweep/internal/fake"
)

type fakesKey struct{}

// Params runs testdata/*.txtar, each with a home folder of its own and three more commands:
//
//	expand FILE...          fill the files' templates with fake credentials
//	noleak FILE...          fail if a file, stdout or stderr holds one of them
//	status N COMMAND...     like exec, but demand the exit code N
func Params() testscript.Params {
	return testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[fakesKey{}] = fake.New(1)
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			// Otherwise each process built with the race detector sleeps for a second as it exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"expand": expand, "noleak": noleak, "status": status},
	}
}

// Fakes returns the script's source of fake credentials, the one that noleak asks.
func Fakes(ts *testscript.TestScript) *fake.Source { return ts.Value(fakesKey{}).(*fake.Source) }

func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(Fakes(ts).Expand(ts.ReadFile(file))), 0o600))
	}
}

func noleak(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		if Fakes(ts).Leaked(ts.ReadFile(file)) {
			ts.Fatalf("%s holds a planted value", file)
		}
	}
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: status N COMMAND...")
	}
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
