package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/memsweep/memsweep/internal/pgtest"
)

const schema = `CREATE TABLE memories (id text PRIMARY KEY, scope text NOT NULL, content text NOT NULL,
	content_original text, source %s, invalidated_at %s)`

// store describes a table of memories with secrets at known places.
type store struct {
	name string
	// A secret is planted in every so many rows, or with 0 in none.
	rows, every int
	// content makes the one text of a row. Without it, rows are full memories of prose.
	content func(w *writer, secret string) string
	blob    bool
	// tables, if set, is the number of tables over which the rows are spread.
	tables int
}

func (s store) planted() int {
	if s.every == 0 {
		return 0
	}
	return (s.rows + s.every - 1) / s.every
}

// id looks random, as real ones do, so that the key's order is not that of the rows.
func id(row int) string { return fmt.Sprintf("mem_%016x", uint64(row+1)*0x9e3779b97f4a7c15) }

// field is the column that holds the nth secret.
func (s store) field(n int) string {
	if s.content != nil {
		return "content"
	}
	return []string{"content", "content_original", "source"}[n%3]
}

// row returns the values of the table's columns. Empty stands for null.
func (s store) row(w *writer, i int) [6]string {
	secrets := map[string]string{}
	if s.every > 0 && i%s.every == 0 {
		secrets[s.field(i/s.every)] = w.secret(i / s.every)
	}
	row := [6]string{id(i), fmt.Sprint("team.project", i%20)}
	if s.content != nil {
		row[2] = s.content(w, secrets["content"])
		return row
	}
	row[2] = w.note(secrets["content"])
	if w.random.IntN(5) == 0 {
		row[3] = w.pick(w.mixed(), 4, " ")
	}
	row[3] += secrets["content_original"]
	row[4] = fmt.Sprintf(`{"kind": "import", "path": "docs/page-%d.md", "sha256": "%x", "note": %s}`, i%1000, w.bytes(32), quoted(secrets["source"]))
	if w.random.IntN(20) == 0 {
		row[5] = "2026-03-02T10:00:00Z"
	}
	return row
}

// spreadSQL moves the rows into many tables.
func (s store) spreadSQL() (script string) {
	for i := range s.tables {
		each := s.rows / s.tables
		script += fmt.Sprintf("CREATE TABLE t%d (id text PRIMARY KEY, content text); INSERT INTO t%[1]d "+
			"SELECT id, content FROM memories ORDER BY id LIMIT %d OFFSET %d;\n", i, each, i*each)
	}
	return script + "DROP TABLE memories;"
}

// sqlite returns the store as a SQLite file.
func (b *bench) sqlite(s store) input {
	if s.tables > 0 {
		whole := s
		whole.tables = 0
		from := b.sqlite(whole)
		return cached(s.name+"-spread.db", func(path string) int64 {
			check(os.WriteFile(path, must(os.ReadFile(from.path)), 0o600))
			db := must(sql.Open("sqlite3", path+"?_sync=off"))
			must(db.Exec("BEGIN;" + s.spreadSQL() + "COMMIT; VACUUM"))
			check(db.Close())
			return from.bytes
		})
	}
	return cached(s.name+".db", func(path string) (size int64) {
		db := must(sql.Open("sqlite3", path+"?_sync=off&_journal=off&_cache_size=-500000"))
		tx := must(db.Begin())
		must(tx.Exec(fmt.Sprintf(schema, "text", "text")))
		content := map[bool]string{false: "?", true: "CAST(? AS BLOB)"}[s.blob]
		insert := must(tx.Prepare("INSERT INTO memories VALUES (?, ?, " + content + ", nullif(?, ''), nullif(?, ''), nullif(?, ''))"))
		w := b.newWriter()
		for i := range s.rows {
			row := s.row(w, i)
			must(insert.Exec(row[0], row[1], row[2], row[3], row[4], row[5]))
			for _, value := range row {
				size += int64(len(value))
			}
		}
		check(tx.Commit())
		check(db.Close())
		return size
	})
}

// postgres copies the store into a throwaway cluster. The input's path is the database's address.
func (b *bench) postgres(s store) input {
	if b.cluster == nil {
		b.cluster = must(pgtest.Start("wal_level=minimal", "max_wal_senders=0"))
	}
	whole, db := s, b.cluster.Admin()
	whole.tables, db.Name = 0, s.name
	file := b.sqlite(whole)
	if !b.loaded[s.name] {
		b.loaded[s.name] = true
		shell(psql(b.cluster.Admin().URL(), "CREATE DATABASE "+s.name))
		shell(fmt.Sprintf("sqlite3 -csv %s 'select * from memories' | ", file.path) + psql(db.URL(),
			"BEGIN", fmt.Sprintf(schema, "jsonb", "timestamptz"), "COPY memories FROM stdin (FORMAT csv, FREEZE)", "COMMIT"))
		if s.tables > 0 {
			check(os.WriteFile("spread.sql", []byte(s.spreadSQL()), 0o600))
			shell(psql(db.URL(), `\i spread.sql`))
		}
		shell(psql(db.URL(), "VACUUM ANALYZE", "CHECKPOINT"))
	}
	return input{db.URL(), file.bytes}
}

// psql returns a shell command that runs statements.
func psql(url string, statements ...string) string {
	cmd := must(pgtest.Command("psql"))
	line := fmt.Sprintf("'%s' -X -q -v ON_ERROR_STOP=1 -d '%s' -c '%s'", cmd.Path, url, strings.Join(statements, "' -c '"))
	// A fetched psql needs its libraries.
	if name, folders, _ := strings.Cut(cmd.Env[len(cmd.Env)-1], "="); name == "LD_LIBRARY_PATH" {
		return fmt.Sprintf("%s='%s' %s", name, folders, line)
	}
	return line
}

// verify demands a complete JSON report with each planted secret at its row, field and detector.
// The prose has examples of its own, so there may be more.
func (s store) verify(output []byte) error {
	type place struct {
		MemoryID        string `json:"memory_id"`
		Field, Detector string
	}
	var report struct {
		Findings []place
		Summary  struct{ Scanned int }
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return err
	}
	if report.Summary.Scanned != s.rows {
		return fmt.Errorf("%d of %d rows were scanned", report.Summary.Scanned, s.rows)
	}
	found := map[place]bool{}
	for _, f := range report.Findings {
		f.Field = f.Field[:strings.IndexAny(f.Field+".", ".[")]
		found[f] = true
	}
	for n := range s.planted() {
		if want := (place{id(n * s.every), s.field(n), formats[n%len(formats)].detector}); !found[want] {
			return fmt.Errorf("missed %v", want)
		}
	}
	return nil
}
