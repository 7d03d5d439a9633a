// Bench times the built commands beside other tools, as whole processes, and prints Markdown tables.
// Run it with `make bench`. Its inputs are made once and kept under build/bench.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/internal/pgtest"
)

// bench is one run. Every path in it is relative to the folder of the inputs.
type bench struct {
	rows, runs int
	self       string
	prose      *prose
	cluster    *pgtest.Cluster
	loaded     map[string]bool
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	// The program also serves as its own stopwatch, MCP client and MCP server.
	roles := map[string]func([]string){"stopwatch": stopwatch, "mcp-client": mcpClient, "mcp-server": mcpServer}
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]](os.Args[2:])
		return
	}

	b := &bench{self: must(os.Executable()), loaded: map[string]bool{}}
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	flag.IntVar(&b.rows, "rows", 500_000, "rows in the main store; the other inputs are in proportion")
	flag.IntVar(&b.runs, "runs", 5, "timed runs of each command, after one that warms up and is checked")
	chosen := flag.String("sections", strings.Join(names, ","), "the sections to run")
	only := flag.String("only", "", "time only the lines whose name matches this `regexp`")
	bin := flag.String("bin", "bin", "the `folder` of the built commands")
	cache := flag.String("cache", "build/bench", "the `folder` for inputs; at full size they take 7 GB")
	flag.Parse()
	wanted, lines := strings.Split(*chosen, ","), must(regexp.Compile(*only))
	if b.rows < 1000 || b.runs < 1 || slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) }) {
		log.Fatalf("give at least 1000 rows, at least one run, and sections among %s", strings.Join(names, ", "))
	}

	b.enter(*bin, filepath.Join(*cache, fmt.Sprint(b.rows)))
	fmt.Printf("%s/%s, %d cores, %s; %d rows; medians of %d interleaved runs.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.rows, b.runs)
	for _, s := range sections {
		if slices.Contains(wanted, s.name) {
			b.report(s.title, slices.DeleteFunc(s.comparisons(b), func(c comparison) bool { return !lines.MatchString(c.ours.name) }))
		}
	}
	if b.cluster != nil {
		b.cluster.Stop()
	}
}

// enter moves to the folder of the inputs, and keeps the commands away from the user's own settings.
func (b *bench) enter(bin, folder string) {
	pgtest.ClearEnv()
	bin = must(filepath.Abs(bin))
	if _, err := os.Stat(filepath.Join(bin, "scan-secrets")); err != nil {
		log.Fatalf("%s has no scan-secrets; run `make build`", bin)
	}
	check(os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH")))
	check(os.Setenv("MEMSWEEP_KEY", strings.Repeat("benchmark", 8)))
	check(os.Unsetenv("RIPGREP_CONFIG_PATH"))
	for _, tool := range []string{"rg", "sqlite3"} {
		if _, err := exec.LookPath(tool); err != nil {
			log.Fatalf("%s is missing; install the packages ripgrep and sqlite3", tool)
		}
	}
	b.prose = newProse()
	check(os.MkdirAll(folder, 0o755))
	check(os.Chdir(folder))
}

// check ends the program on an error. A Postgres cluster ends with it.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
