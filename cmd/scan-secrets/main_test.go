package main

import (
	"database/sql"
	"testing"

	_ "github.com/mattn/go-sqlite3"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memsweep/memsweep/internal/cli/clitest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scan-secrets": main})
}

// TestScripts adds one command to those of [clitest.Params]:
//
//	sql DATABASE FILE       run the file's statements on a SQLite database, with their templates filled
func TestScripts(t *testing.T) {
	params := clitest.Params()
	params.Cmds["sql"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if len(args) != 2 {
			ts.Fatalf("usage: sql DATABASE FILE")
		}
		db, err := sql.Open("sqlite3", ts.MkAbs(args[0])+"?_sync=off")
		ts.Check(err)
		defer db.Close()
		_, err = db.Exec(clitest.Fakes(ts).Expand(ts.ReadFile(args[1])))
		ts.Check(err)
	}
	testscript.Run(t, params)
}
