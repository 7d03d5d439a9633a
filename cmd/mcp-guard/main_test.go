package main

import (
	"flag"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memsweep/memsweep/internal/cli/clitest"
)

func TestMain(m *testing.M) {
	// Most tests wait for a process or a timeout, and leave their core idle.
	_ = flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0)))
	testscript.Main(m, map[string]func(){"mcp-guard": main, "test-server": runTestServer, "canned-server": runCannedServer})
}

func TestScripts(t *testing.T) { testscript.Run(t, clitest.Params()) }
