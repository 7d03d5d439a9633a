package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memsweep/memsweep/internal/fake"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcp-guard": main})
}

// TestScripts runs testdata/*.txtar with a home folder of their own and two more commands:
// "expand FILE..." fills the files' templates with fake credentials, and "noleak FILE..." fails
// if a file, stdout or stderr holds one.
func TestScripts(t *testing.T) {
	type sourceKey struct{}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[sourceKey{}] = fake.New(1)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"expand": func(ts *testscript.TestScript, _ bool, files []string) {
				for _, file := range files {
					text := ts.Value(sourceKey{}).(*fake.Source).Expand(ts.ReadFile(file))
					ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o600))
				}
			},
			"noleak": func(ts *testscript.TestScript, _ bool, files []string) {
				for _, file := range files {
					if ts.Value(sourceKey{}).(*fake.Source).Leaked(ts.ReadFile(file)) {
						ts.Fatalf("%s holds a planted value", file)
					}
				}
			},
		},
	})
}
