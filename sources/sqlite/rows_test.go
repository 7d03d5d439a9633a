//go:build cgo

package sqlite

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/sources"
)

func TestValuesArriveAsStored(t *testing.T) {
	for _, encoding := range []string{"UTF-8", "UTF-16le", "UTF-16be"} {
		sink := scan(t, create(t, "PRAGMA encoding = '"+encoding+"'",
			"CREATE TABLE t (id INTEGER PRIMARY KEY, day DATE, at TIMESTAMP, flag BOOLEAN, n INTEGER, body TEXT, share REAL, nothing_, empty)",
			"INSERT INTO t VALUES (-9223372036854775808, 'no date', 1700000000, 7, '記憶 ' || char(0) || '😀', x'00ff41', 1.5, NULL, x'')"))
		sink.wantRows(t, "t", []string{"-9223372036854775808", "no date", "1700000000", "7", "記憶 \x00😀", "\x00\xffA", "1.5", "", ""})
		const scalar, text, blob = sources.ScalarCell, sources.TextCell, sources.BlobCell
		want := []sources.CellKind{scalar, text, scalar, scalar, text, blob, scalar, sources.NullCell, blob}
		if got := sink.tables["t"].kinds[0]; !slices.Equal(got, want) {
			t.Errorf("%s: kinds are %v, want %v", encoding, got, want)
		}
	}
}

func TestKeys(t *testing.T) {
	sink := scan(t, create(t,
		"CREATE TABLE keyless (body); INSERT INTO keyless (rowid, body) VALUES (0, 'a')",
		"CREATE TABLE shadowed (ROWID, body); INSERT INTO shadowed VALUES (NULL, 'a'), ('x', 'b')",
		"CREATE TABLE hidden (rowid, _rowid_, oid); INSERT INTO hidden VALUES ('a', 'b', 'c')",
		"CREATE TABLE nullable (id TEXT PRIMARY KEY, body); INSERT INTO nullable VALUES (NULL, 'a'), (NULL, 'b')",
		"CREATE TABLE pair (a, b, body, PRIMARY KEY (b, a)) WITHOUT ROWID; INSERT INTO pair VALUES ('a', 'b', 'c')"))
	sink.wantRows(t, "keyless", []string{"a", "0"})
	sink.wantRows(t, "shadowed", []string{"", "a", "1"}, []string{"x", "b", "2"})
	sink.wantRows(t, "hidden", []string{"a", "b", "c"})
	sink.wantRows(t, "nullable", []string{"", "a"}, []string{"", "b"})
	sink.wantRows(t, "pair", []string{"a", "b", "c"})
	if got, want := sink.tables["shadowed"].table.Columns[2], (sources.Column{Name: "_rowid_", Key: 1, Physical: true}); got != want {
		t.Errorf("the added key is %+v", got)
	}
	if got := sink.tables["pair"].table.Columns; got[0].Key != 2 || got[1].Key != 1 || len(got) != 3 {
		t.Errorf("the composite key is %+v", got)
	}
}

func TestEveryRowidIsReadOnce(t *testing.T) {
	folder, n := t.TempDir(), 0
	rapid.Check(t, func(r *rapid.T) {
		rowid := rapid.OneOf(rapid.Int64(), rapid.Int64Range(-300, 300), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64}))
		ids := rapid.SliceOfNDistinct(rowid, 1, 40, rapid.ID).Draw(r, "ids")
		n++
		path := createAt(filepath.Join(folder, fmt.Sprint(n)), "CREATE TABLE t (id INTEGER PRIMARY KEY)",
			"INSERT INTO t VALUES ("+strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", "), (")+")")
		sink := &recorder{workers: rapid.IntRange(1, 4).Draw(r, "workers")}
		New(path).Read(t.Context(), sink)
		sink.wantDistinct(t, "t", len(ids))
	})
}

func TestPageSizesAndLargeValues(t *testing.T) {
	for _, pageSize := range []int{512, 4096, 65536} {
		sink := scan(t, create(t, fmt.Sprint("PRAGMA page_size = ", pageSize), notes(), "CREATE TABLE t (a, b)",
			fill("t", 12, "printf('%.*c', n * n * 3000, 'a'), printf('%.*c', n * 9000, 'b')")))
		sink.wantDistinct(t, "notes", manyRows)
		sink.wantDistinct(t, "t", 12)
		slices.SortFunc(sink.tables["t"].rows, slices.Compare)
		for i, row := range sink.tables["t"].rows {
			if n := i + 1; row[0] != strings.Repeat("a", n*n*3000) || row[1] != strings.Repeat("b", n*9000) {
				t.Errorf("pages of %d: row %d is garbled", pageSize, n)
			}
		}
	}
}

func TestValueOverTheLimit(t *testing.T) {
	path := create(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, body, note)",
		fmt.Sprintf("INSERT INTO t VALUES (1, 'before', ''), (2, NULL, 'beside'), (3, 'after', ''), (4, 'last', zeroblob(%d))", sources.MaxCell+1),
		"INSERT INTO t VALUES (5, 'after', '')")
	sink := new(recorder)
	New(path).Read(t.Context(), sink)
	sink.wantFailure(t, "t", errLargeCell)
	if rows := sink.tables["t"].rows; len(rows) != 5 || !slices.Equal(rows[3], []string{"4", "last", ""}) {
		t.Errorf("the other values are %q", rows)
	}
}

func TestListing(t *testing.T) {
	const odd = "a \"b\".'c'\n?1;--"
	sink := scan(t, create(t,
		"CREATE TABLE "+quote(odd)+" ("+quote(odd)+" PRIMARY KEY, \"\", t); INSERT INTO "+quote(odd)+" VALUES ('a', 'b', 'c')",
		"CREATE TABLE sqlitex_foo (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO sqlitex_foo VALUES (4), (6)",
		"CREATE TABLE empty (a) ; CREATE VIEW v AS SELECT shout('a')"))
	sink.wantRows(t, odd, []string{"a", "b", "c"})
	sink.wantRows(t, "sqlitex_foo", []string{"4"}, []string{"6"})
	sink.wantRows(t, "empty")
	if sink.tables["v"].skipped == "" || sink.tables["sqlite_sequence"].skipped == "" || len(sink.tables) != 5 {
		t.Errorf("accounted for %v", sink.tables)
	}
	if rows := sink.tables["sqlitex_foo"].table.Rows; rows != 3 {
		t.Errorf("%d rows are estimated", rows)
	}
}

func TestApplicationsCollationsAndFunctions(t *testing.T) {
	sink := scan(t, create(t,
		`CREATE TABLE t (id TEXT PRIMARY KEY COLLATE backwards, doc CHECK (shout(doc) != ''),
			kept AS (shout(id)) STORED, derived AS (shout(id)), part AS (json_extract(doc, '$.a')) STORED)`,
		`CREATE INDEX loud ON t (shout(doc)); INSERT INTO t VALUES ('a', '{"a":"b"}')`,
		"CREATE TABLE clustered (id PRIMARY KEY COLLATE backwards) WITHOUT ROWID; INSERT INTO clustered VALUES ('a'), ('b')",
		"CREATE TABLE indexed_ (id PRIMARY KEY, body COLLATE backwards UNIQUE) WITHOUT ROWID; INSERT INTO indexed_ VALUES ('a', 'b')"))
	sink.wantRows(t, "t", []string{"a", `{"a":"b"}`, "A", "b"})
	sink.wantRows(t, "clustered", []string{"b"}, []string{"a"})
	sink.wantRows(t, "indexed_", []string{"a", "b"})
	if len(sink.notes) != 1 || !strings.Contains(sink.notes[0], "derived") {
		t.Errorf("notes are %q", sink.notes)
	}
}

// declare adds a virtual table whose module this build lacks.
func declare(name, module string) string {
	sql := strings.ReplaceAll("CREATE VIRTUAL TABLE "+quote(name)+" USING "+module, "'", "''")
	return fmt.Sprintf("PRAGMA writable_schema = ON; INSERT INTO sqlite_schema VALUES ('table', '%[1]s', '%[1]s', 0, '%s')", name, sql)
}

func TestVirtualTables(t *testing.T) {
	sink := scan(t, create(t,
		"CREATE TABLE Memories (body); CREATE TABLE outer_data (id INTEGER PRIMARY KEY, block); CREATE TABLE outer_content (body)",
		"CREATE VIRTUAL TABLE old USING fts4(title, body); INSERT INTO old VALUES ('a', 'b')",
		"CREATE VIRTUAL TABLE bare USING fts4(body, content=\"\")",
		"CREATE TABLE \"own (1)_content\" (id INTEGER PRIMARY KEY, c0, c1, c2)",
		"CREATE TABLE vectors_auxiliary (rowid INTEGER PRIMARY KEY, value00); INSERT INTO vectors_auxiliary VALUES (1, 'text')",
		declare("vectors", "vec0(embedding float[4], +body text)"),
		declare("outer", "FTS5 (body, content = 'memories', content_rowid=rowid)"),
		declare("own (1)", "fts5(id UNINDEXED, -- a, comment\n \"the \"\"title\"\"\", /* content='' */ [content], tokenize = 'unicode61 tokenchars '',)''')")))
	sink.wantRows(t, "vectors_auxiliary", []string{"1", "text"})
	sink.wantRows(t, "old_content", []string{"1", "a", "b"})
	for name, want := range map[string]string{
		"old_content": "old: docid title body", "own (1)_content": `own (1): id c0 the "title" content`,
		"outer_data": "Memories: id block", "outer_content": ": body rowid", "bare_segments": "bare: blockid block",
	} {
		table := sink.read(t, name).table
		words := []string{table.IndexOf + ":"}
		for _, column := range table.Columns {
			words = append(words, column.Name)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]string{"vectors": "shadow tables", "outer": "shadow tables", "bare": "cannot be scanned"} {
		if got := sink.tables[name].skipped; !strings.Contains(got, want) {
			t.Errorf("%s is skipped for %q", name, got)
		}
	}
}

func FuzzVirtualTableDeclaration(f *testing.F) {
	f.Add("CREATE VIRTUAL TABLE t USING fts5(a, 'b''', content=[c])")
	f.Add("fts4(\"")
	f.Fuzz(func(t *testing.T, sql string) {
		if v := parseVirtualTable("t", sql); !v.fullText && len(v.columns) > 0 {
			t.Errorf("columns %q without a full-text module", v.columns)
		}
	})
}

func TestLookups(t *testing.T) {
	path := create(t,
		"CREATE TABLE t (id INTEGER PRIMARY KEY, owner TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b')",
		"CREATE TABLE names (id INTEGER PRIMARY KEY, owner TEXT, name); CREATE INDEX by_owner ON names (owner)",
		"INSERT INTO names VALUES (1, 'b', 'one'), (3, 'b', 'one'); CREATE VIEW v AS SELECT * FROM names")
	sink := &recorder{lookups: map[string][]sources.Lookup{"t": {
		{Via: "id", Table: "names", Key: "id", Value: "name"},
		{Via: "owner", Table: "names", Key: "owner", Value: "name"},
		{Via: "id", Table: "names", Key: "name", Value: "id"},
		{Via: "id", Table: "names", Key: "id", Value: "missing"},
		{Via: "id", Table: "missing", Key: "id", Value: "name"},
		{Via: "id", Table: "v", Key: "id", Value: "name"},
		{Via: "id", Table: "names", Key: "id", Value: "owner"},
		{Via: "names.owner", Table: "names", Key: "owner", Value: "id"},
		{Via: "missing.name", Table: "names", Key: "id", Value: "name"},
	}}}
	New(path).Read(t.Context(), sink)
	sink.wantRows(t, "t", []string{"1", "a", "one", "", "", "", "", "", "b", "1", ""}, []string{"2", "b", "", "one", "", "", "", "", "", "", ""})
}

func BenchmarkRead(b *testing.B) {
	var small []string
	for i := range 1000 {
		name := fmt.Sprint("t", i)
		small = append(small, "CREATE TABLE "+name+" (id TEXT PRIMARY KEY, body)", fill(name, 10, "n, text"))
	}
	for name, sql := range map[string][]string{
		"small tables":  small,
		"rows":          {"CREATE TABLE t (id, body)", fill("t", 200_000, "n, text")},
		"without rowid": {"CREATE TABLE t (id PRIMARY KEY, body) WITHOUT ROWID", fill("t", 200_000, "n, text")},
		"large values":  {"CREATE TABLE t (body)", fill("t", 10, "printf('%.*c', 10 << 20, '.')")},
	} {
		b.Run(name, func(b *testing.B) {
			path := create(b, "BEGIN", strings.Join(sql, ";"), "COMMIT")
			info, err := os.Stat(path)
			must(err)
			b.SetBytes(info.Size())
			for b.Loop() {
				New(path).Read(b.Context(), &recorder{workers: 2, discard: true})
			}
		})
	}
}
