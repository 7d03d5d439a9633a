package project

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/memsweep/memsweep"
	root   = "../.."
)

// layers lists the packages from the bottom up. Each may import only those of earlier lines.
var layers = []string{
	"detectors detectors/internal/lex sources internal/jsonwalk internal/tabular internal/wildcard internal/printable internal/evidence internal/fake internal/gateway/child",
	"detectors/strict detectors/loose detectors/pii sources/files sources/postgres sources/sqlite report internal/gateway/wire",
	"internal/inspect internal/stores internal/agentfiles internal/gateway/upstream redact",
	"guard internal/unpack internal/policy internal/cli",
	"scanner internal/plan internal/gateway internal/policy/signing",
	"internal/cli/scancli",
	"cmd/scan-secrets cmd/import-check cmd/mcp-guard",
}

// run returns the output of a command that must end with the given exit code.
func run(t *testing.T, dir string, exit int, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	var messages strings.Builder
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != exit {
		t.Fatalf("%s: %v, want exit code %d\n%s%s", command, err, exit, output, &messages)
	}
	return string(output)
}

func layerOf(importPath string) int {
	return slices.IndexFunc(layers, func(layer string) bool {
		return slices.Contains(strings.Fields(layer), strings.TrimPrefix(importPath, module+"/"))
	})
}

func TestImportsPointOneWay(t *testing.T) {
	listing := run(t, root, 0, "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...")
	for line := range strings.Lines(listing) {
		own := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, module) })
		if len(own) > 0 && layerOf(own[0]) < 0 {
			t.Errorf("%s is in no layer", own[0])
		}
		for i := 1; i < len(own); i++ {
			if layerOf(own[i]) >= layerOf(own[0]) {
				t.Errorf("%s imports %s, which is not below it", own[0], own[i])
			}
		}
	}
}

func TestHeavyDependenciesStayInTheirPlace(t *testing.T) {
	drivers := []string{"go-sqlite3", "jackc/pgx"}
	for packages, unwanted := range map[string][]string{
		"./guard ./redact ./scanner ./detectors/...": append([]string{"spf13/cobra", "modelcontextprotocol"}, drivers...),
		"./cmd/import-check":                         append([]string{"modelcontextprotocol"}, drivers...),
		"./cmd/mcp-guard":                            drivers,
	} {
		dependencies := run(t, root, 0, append([]string{"go", "list", "-deps"}, strings.Fields(packages)...)...)
		for _, name := range unwanted {
			if strings.Contains(dependencies, name) {
				t.Errorf("%s pulls in %s", packages, name)
			}
		}
	}
}
