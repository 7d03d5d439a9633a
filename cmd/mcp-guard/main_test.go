package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memsweep/memsweep/internal/cli/clitest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcp-guard": main, "test-server": runTestServer, "canned-server": runCannedServer})
}

func TestScripts(t *testing.T) { testscript.Run(t, clitest.Params()) }
