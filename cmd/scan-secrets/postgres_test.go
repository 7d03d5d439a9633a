package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/internal/corpus"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/pgtest"
)

// pgScan is one run of the command with a JSON report on stdout.
type pgScan struct {
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	Findings       []corpus.Finding
}

func newPGScan(t *testing.T, args ...string) *pgScan {
	s := &pgScan{cmd: exec.CommandContext(t.Context(), "scan-secrets", append([]string{"-f", "json"}, args...)...)}
	s.cmd.Dir, s.cmd.Stdout, s.cmd.Stderr = t.TempDir(), &s.stdout, &s.stderr
	s.cmd.Env = append(pgtest.Environ(), "HOME="+s.cmd.Dir, "XDG_CONFIG_HOME="+s.cmd.Dir, "GORACE=atexit_sleep_ms=0")
	return s
}

func (s *pgScan) run(t *testing.T, wantCode int) *pgScan {
	t.Helper()
	err := s.cmd.Run()
	if code := s.cmd.ProcessState.ExitCode(); code != wantCode {
		t.Fatalf("exit code %d (%v), want %d\n%s", code, err, wantCode, s.output())
	}
	if err := json.Unmarshal(s.stdout.Bytes(), s); err != nil && wantCode != 2 {
		t.Fatal(err)
	}
	return s
}

func (s *pgScan) output() string { return s.stdout.String() + s.stderr.String() }

// wantPlaces compares the findings with lines of table, id, field and detector.
func (s *pgScan) wantPlaces(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, f := range s.Findings {
		got = append(got, strings.Join([]string{f.Table, f.MemoryID, f.Field, f.Detector}, " "))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got the findings\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestPostgres(t *testing.T) {
	cluster := pgtest.New(t)
	for name, test := range map[string]func(*testing.T, *pgtest.Cluster){
		"corpus": testCorpus, "types": testPostgresTypes, "encoding": testPostgresEncoding, "restricted role": testPostgresRestrictedRole,
		"bad addresses": testPostgresBadAddresses, "shards": testPostgresShards, "interrupt": testPostgresInterrupt,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, cluster) })
	}
}

func testCorpus(t *testing.T, cluster *pgtest.Cluster) {
	store, err := corpus.Load("../../testdata/corpus")
	if err != nil {
		t.Fatal(err)
	}
	db, file := cluster.Database(t), filepath.Join(t.TempDir(), "memory.db")
	if err := store.WritePostgres(t.Context(), db.URL()); err != nil {
		t.Fatal(err)
	}
	if err := store.WriteSQLite(file); err != nil {
		t.Fatal(err)
	}
	fromEnvironment := newPGScan(t)
	fromEnvironment.cmd.Env = append(fromEnvironment.cmd.Env, "DATABASE_URL="+db.URL())
	for name, scan := range map[string]*pgScan{
		"SQLite": newPGScan(t, file), "DATABASE_URL": fromEnvironment,
		"ORM scheme": newPGScan(t, strings.Replace(db.URL(), "postgres:", "postgresql+psycopg:", 1)),
		"keywords":   newPGScan(t, fmt.Sprintf("host=127.0.0.1 port=%d dbname=%s user=%s password = %s", db.Port, db.Name, db.User, db.Password)),
	} {
		got := scan.run(t, 1).Findings
		for _, want := range store.Expected {
			if i := slices.Index(got, want); i >= 0 {
				got = slices.Delete(got, i, i+1)
			} else {
				t.Errorf("%s: missed %v", name, want)
			}
		}
		if len(got) > 0 {
			t.Errorf("%s: did not expect %v", name, got)
		}
		if store.Fakes.Leaked(scan.output()) || strings.Contains(scan.output(), db.Password) {
			t.Errorf("%s: the output shows a secret", name)
		}
	}
}

func testPostgresTypes(t *testing.T, cluster *pgtest.Cluster) {
	db, fakes := cluster.Database(t), fake.New(1)
	db.Exec(t, fakes.Expand(`CREATE EXTENSION hstore; CREATE TYPE call AS (tool text, args jsonb[]); CREATE SCHEMA app;
		CREATE TABLE app.things (a int, b text, tags text[], env hstore, last call, packed bytea, parts bytea[], page xml, PRIMARY KEY (a, b));
		INSERT INTO app.things VALUES (1, 'x', ARRAY['plain', E'line\nghp_«A36»'], hstore('DB_PASSWORD', 'Xy7«A16»'),
			ROW('sh', ARRAY['{"cmd": "echo\nghp_«A36»"}'::jsonb]), '\x81a16bd928'::bytea || 'ghp_«A36»',
			ARRAY['\xff00'::bytea || 'ghp_«A36»'], '<key>&#103;hp_«A36»</key>');
		SELECT lo_from_bytea(7, repeat(' ', 2040)::bytea || 'ghp_«A36»');
		CREATE TABLE langchain_pg_collection (uuid uuid PRIMARY KEY, name varchar, cmetadata json);
		CREATE TABLE langchain_pg_embedding (id varchar PRIMARY KEY, collection_id uuid, document varchar, cmetadata jsonb);
		INSERT INTO langchain_pg_collection VALUES (md5('')::uuid, 'handbook');
		INSERT INTO langchain_pg_embedding VALUES ('doc', md5('')::uuid, 'ghp_«A36»')`))
	scan := newPGScan(t, db.URL()).run(t, 1)
	scan.wantPlaces(t,
		`app.things ["1","x"] env.DB_PASSWORD key-assignment`,
		`app.things ["1","x"] last.args[0].cmd github-token`,
		`app.things ["1","x"] packed.k github-token`,
		`app.things ["1","x"] page github-token`,
		`app.things ["1","x"] parts[0] github-token`,
		`app.things ["1","x"] tags[1] github-token`,
		`langchain_pg_embedding doc document github-token`,
		`pg_largeobject 7 data github-token`)
	if !slices.ContainsFunc(scan.Findings, func(f corpus.Finding) bool { return f.Scope == "handbook" }) || fakes.Leaked(scan.output()) {
		t.Errorf("want the collection's name and no secret in\n%s", scan.output())
	}
}

func testPostgresEncoding(t *testing.T, cluster *pgtest.Cluster) {
	db := cluster.Database(t, "ENCODING 'WIN1251'")
	db.Exec(t, fake.New(1).Expand(`CREATE TABLE notes (id int PRIMARY KEY, body text);
		INSERT INTO notes VALUES (1, convert_from('\x9820efe0f0eeebfc', 'WIN1251') || ': Xy7«A9»')`))
	newPGScan(t, db.URL()).run(t, 0).wantPlaces(t, "notes 1 body password-mention")
}

func testPostgresRestrictedRole(t *testing.T, cluster *pgtest.Cluster) {
	db := cluster.Database(t)
	db.Exec(t, fake.New(1).Expand(`CREATE TABLE open (id int PRIMARY KEY, body text); INSERT INTO open VALUES (1, 'ghp_«A36»');
		CREATE TABLE hidden AS TABLE open; ALTER TABLE hidden ENABLE ROW LEVEL SECURITY`))
	reader := db.Role(t, "IN ROLE pg_read_all_data")
	scan := newPGScan(t, reader.URL()).run(t, 2)
	scan.wantPlaces(t, "open 1 body github-token")
	if !strings.Contains(scan.stderr.String(), "row-level security") {
		t.Errorf("no reason in %s", &scan.stderr)
	}
	newPGScan(t, "--exclude", "hidden", reader.URL()).run(t, 1)
}

func testPostgresBadAddresses(t *testing.T, cluster *pgtest.Cluster) {
	db := cluster.Admin()
	for _, typo := range [][2]string{
		{"@", "x@"}, {"@", "@x@"}, {"@", "/x@"}, {"postgres:", "postgress:"}, {"://", ":/"}, {"postgres://", ""}, {"/postgres", "/absent"},
	} {
		scan := newPGScan(t, strings.Replace(db.URL(), typo[0], typo[1], 1)).run(t, 2)
		if scan.stderr.Len() == 0 || strings.Contains(scan.output(), db.Password[:8]) {
			t.Errorf("%q: want a message without the password, got\n%s", typo, scan.output())
		}
	}
}

func testPostgresShards(t *testing.T, cluster *pgtest.Cluster) {
	db, fakes := cluster.Database(t), fake.New(1)
	db.Exec(t, "CREATE TABLE events (id int PRIMARY KEY, body text) PARTITION BY LIST (id)")
	var sql strings.Builder
	var want []string
	for i := range 8 {
		fmt.Fprintf(&sql, "CREATE TABLE events_%d PARTITION OF events FOR VALUES IN (%[1]d); INSERT INTO events VALUES (%[1]d, 'ghp_«A36»');", i)
		want = append(want, fmt.Sprintf("events_%d %[1]d body github-token", i))
	}
	db.Exec(t, fakes.Expand(sql.String()))
	newPGScan(t, "--table", "events", db.URL()).run(t, 1).wantPlaces(t, want...)
	both := newPGScan(t, "--shard", "1/2", db.URL()).run(t, 1)
	both.Findings = append(both.Findings, newPGScan(t, "--shard", "2/2", db.URL()).run(t, 1).Findings...)
	both.wantPlaces(t, want...)
}

func testPostgresInterrupt(t *testing.T, cluster *pgtest.Cluster) {
	db := cluster.Database(t)
	db.Exec(t, "CREATE TABLE notes (body text)")
	if _, err := db.Connect(t).Exec(t.Context(), "BEGIN; LOCK notes"); err != nil {
		t.Fatal(err)
	}
	scan := newPGScan(t, "-o", "report.json", db.URL())
	if err := scan.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	db.Await(t, "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'relation' AND datname = current_database()")
	if err := scan.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	err := scan.cmd.Wait()
	if left, _ := filepath.Glob(filepath.Join(scan.cmd.Dir, "*report*")); err == nil || len(left) > 0 || strings.Contains(scan.output(), "locked") {
		t.Errorf("got %v and the files %q, want the scan to stop before its wait for the lock ends\n%s", err, left, scan.output())
	}
}
