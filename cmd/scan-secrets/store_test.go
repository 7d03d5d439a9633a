package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/npmtest"
	"github.com/memsweep/memsweep/internal/pgtest"
	"github.com/memsweep/memsweep/report"
)

// TestStores scans each fixture of testdata/stores. A fixture holds pairs of files: an input
// (sqlite.sql, postgres.sql or any other, which is scanned as it is) and the findings that it gives.
// TOKEN stands for one and the same credential throughout.
func TestStores(t *testing.T) {
	t.Parallel()
	cluster := pgtest.New(t)
	fixtures, _ := filepath.Glob("testdata/stores/*.txtar")
	if len(fixtures) == 0 {
		t.Fatal("no fixtures")
	}
	for _, fixture := range fixtures {
		archive, err := txtar.ParseFile(fixture)
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			t.Run(filepath.Base(fixture)+"/"+pair[0].Name, func(t *testing.T) {
				fakes := fake.New(1)
				input := fakes.Expand(strings.ReplaceAll(string(pair[0].Data), "TOKEN", fakes.Expand("ghp_«A36»")))
				source := filepath.Join(t.TempDir(), pair[0].Name)
				switch pair[0].Name {
				case "postgres.sql":
					db := cluster.Database(t)
					db.Exec(t, input)
					source = db.URL()
				case "sqlite.sql":
					source = sqliteStore(t, input)
				default:
					if err := os.WriteFile(source, []byte(input), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				wantStoreFindings(t, fakes, source, string(pair[1].Data))
			})
		}
	}
}

func TestStoreWrittenByTheMemoryServer(t *testing.T) {
	t.Parallel()
	path, argv, fakes := filepath.Join(t.TempDir(), "memory.jsonl"), npmtest.Server(t, "server-memory"), fake.New(1)
	server := exec.Command(argv[0], argv[1:]...)
	server.Env = append(os.Environ(), "MEMORY_FILE_PATH="+path)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	call := func(tool, arguments string) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fakes.Expand(arguments))})
		if err != nil || result.IsError {
			t.Fatalf("%s: %v, %+v", tool, err, result)
		}
	}
	call("create_entities", `{"entities":[{"name":"Ana","entityType":"person","observations":["likes Go"]},
		{"name":"CI \"main\"","entityType":"service","observations":["runs nightly","pushes with ghp_«A36»"]}]}`)
	call("create_relations", `{"relations":[{"from":"Ana","to":"AKIAQ2«U14»","relationType":"owns"}]}`)
	const relation = `mcp-memory-server |  | ["Ana","AKIAQ2…","owns"] |  | to | live` + "\n"
	wantStoreFindings(t, fakes, path, `mcp-memory-server |  | CI "main" |  | observations[1] | live`+"\n"+relation)

	call("delete_entities", `{"entityNames":["CI \"main\""]}`)
	wantStoreFindings(t, fakes, path, relation)
}

func TestStorePlanFromPostgres(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t).Database(t)
	db.Exec(t, fake.New(1).Expand(`CREATE EXTENSION ltree;
		CREATE TABLE memories (id text PRIMARY KEY, scope ltree, content text, source jsonb, invalidated_at timestamptz) PARTITION BY HASH (id);
		CREATE TABLE part PARTITION OF memories FOR VALUES WITH (MODULUS 1, REMAINDER 0);
		INSERT INTO memories VALUES ('mem_1', 'team.api', 'Use ghp_«A36»', '{"verbatim":"Nimm das"}', NULL)`))
	plan := exec.Command("scan-secrets", "plan", "-", db.URL())
	plan.Stdin = bytes.NewReader(scanStore(t, db.URL()))
	output, err := plan.CombinedOutput()
	const want = `{"name":"remember","arguments":{"content":"Use [removed]","scope":"team.api","verbatim":"Nimm das",`
	if err != nil || !bytes.HasPrefix(output, []byte(want)) || bytes.Contains(output, []byte(db.Password)) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestStoreFollowUpExample(t *testing.T) {
	t.Parallel()
	source := sqliteStore(t, fake.New(1).Expand(`CREATE TABLE memories (id, scope, content, invalidated_at);
		INSERT INTO memories VALUES ('mem_1', 'web', 'ghp_«A36»', NULL), ('mem_2', 'api', 'AKIA«U16»', NULL),
			('mem_3', 'api', 'ghp_«A36»', '2026-01-01');
		INSERT INTO memories SELECT 'mem_4', scope, content, NULL FROM memories WHERE id = 'mem_1'`))
	script := exec.Command("node", "../../examples/follow-up/by-scope.mjs")
	script.Stdin = bytes.NewReader(scanStore(t, source))
	const want = `"api"
  "mem_2" "content": aws-access-key-id (write-path)
"web"
  "mem_1" "content": github-token (write-path)
  "mem_4" "content": github-token (write-path)
2 to rotate, in 4 records
`
	if got := outputOfExitOne(t, script); string(got) != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func sqliteStore(t *testing.T, statements string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "store.db")
	db, err := sql.Open("sqlite3", path+"?_sync=off")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
	return path
}

func scanStore(t *testing.T, source string) []byte {
	t.Helper()
	scan := exec.Command("scan-secrets", "--format", "json", source)
	scan.Env = append(pgtest.Environ(), "MEMSWEEP_KEY=the key of the store tests", "GORACE=atexit_sleep_ms=0")
	return outputOfExitOne(t, scan)
}

func outputOfExitOne(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if exit := (*exec.ExitError)(nil); !errors.As(err, &exit) || exit.ExitCode() != 1 {
		t.Fatalf("want exit code 1, got %v: %s", err, &stderr)
	}
	return output
}

// asWritten masks nothing, so that a test sees what the command wrote.
type asWritten struct{}

func (asWritten) Mask(text string) string { return text }

// wantStoreFindings compares with lines of "store | table | id | scope | field | state".
func wantStoreFindings(t *testing.T, fakes *fake.Source, source, want string) {
	t.Helper()
	output := scanStore(t, source)
	if fakes.Leaked(string(output)) {
		t.Errorf("the report shows a secret: %s", output)
	}
	rep, err := report.Load(bytes.NewReader(output), asWritten{})
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, f := range rep.Findings {
		fmt.Fprintf(&got, "%s | %s | %s | %s | %s | %s", f.Origin.Store, f.Origin.Table, f.MemoryID, f.Scope, f.Field, f.State)
		if f.ByDesign {
			got.WriteString(", by design")
		}
		if f.IndexCopies > 0 {
			fmt.Fprintf(&got, ", %d folded", f.IndexCopies)
		}
		got.WriteString("\n")
	}
	for _, c := range rep.Coverage {
		if c.Encrypted > 0 {
			fmt.Fprintf(&got, "%s: %d encrypted\n", c.Table, c.Encrypted)
		}
	}
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}
