package postgres

import (
	stdjson "encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/sources"
)

const customTypes = `CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE EXTENSION ltree; CREATE EXTENSION cube;
	CREATE DOMAIN note AS text; CREATE DOMAIN notes AS note[]; CREATE DOMAIN raw AS bytea; CREATE DOMAIN amount AS int;
	CREATE TYPE vector AS ENUM ('an enum'); CREATE TYPE span AS RANGE (subtype = text); CREATE TYPE size AS (w int, h int);
	CREATE TYPE login AS (name text, gone int, tags text[], extra hstore); ALTER TYPE login DROP ATTRIBUTE gone;
	CREATE FUNCTION hide(vector) RETURNS text LANGUAGE sql AS $$SELECT 'hidden'$$; CREATE CAST (vector AS text) WITH FUNCTION hide;`

func TestTypes(t *testing.T) {
	t.Parallel()
	const asText, asBlob, asScalar = sources.TextCell, sources.BlobCell, sources.ScalarCell
	cases := []struct {
		sql, want string
		kind      sources.CellKind
	}{
		{`NULL::text`, "", sources.NullCell},
		{`''::varchar`, "", asText},
		{`'Ab'::citext`, "Ab", asText},
		{`'a.b'::ltree`, "a.b", asText},
		{`'an enum'::vector`, "an enum", asText},
		{`span('a', 'b')`, "[a,b)", asText},
		{`to_tsvector('simple', 'Some')`, "'some':1", asText},
		{`'{"a":"\u0000\/", "a":1}'::json`, `{"a":"\u0000\/", "a":1}`, asText},
		{`'{"a":"\n"}'::jsonb`, `{"a": "\n"}`, asText},
		{`'<a b="&#103;&amp;"/>'::xml`, `<a b="g&"/>`, asText},
		{`'\x00ff41'::raw`, "\x00\xffA", asBlob},
		{`ARRAY['\x4100ff'::bytea, '', NULL]`, `["A\u0000` + "\ufffd" + `","",null]`, asText},
		{`ARRAY['a', 'NULL', NULL, '', 'q"\ {,}']::notes`, `["a","NULL",null,"","q\"\\ {,}"]`, asText},
		{`'[0:1][1:1]={{a},{b}}'::text[]`, `[["a"],["b"]]`, asText},
		{`'{}'::text[]`, `[]`, asText},
		{`ARRAY['{"k":"a\"b"}'::jsonb, '7']`, `[{"k": "a\"b"},7]`, asText},
		{`ARRAY['admin=r/admin'::aclitem]`, `["admin=r/admin"]`, asText},
		{`'a=>"b \"c", d=>NULL'::hstore`, `{"a":"b \"c","d":null}`, asText},
		{`ROW(NULL, NULL, NULL)::login`, `{"name":null,"tags":null,"extra":null}`, asText},
		{`ARRAY[ROW('', '{"x y"}', 'k=>v')::login]`, `[{"name":"","tags":["x y"],"extra":{"k":"v"}}]`, asText},
		{`5::amount`, "5", asScalar},
		{`ARRAY[1.5]`, "{1.5}", asScalar},
		{`ROW(1, 2)::size`, "(1,2)", asScalar},
		{`cube(1)`, "(1)", asScalar},
		{`md5('')::uuid`, "d41d8cd9-8f00-b204-e980-0998ecf8427e", asScalar},
		{`'2026-01-02 03:00+01'::timestamptz`, "2026-01-02 02:00:00+00", asScalar},
	}
	var sql strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&sql, "CREATE TABLE t%d AS SELECT %s AS value;", i, c.sql)
	}
	db := database(t, customTypes+sql.String())
	got := new(recorder).read(t, db.URL()+"?options=-cbytea_output%3Descape%20-cDateStyle%3DGerman")
	for i, c := range cases {
		name := fmt.Sprint("t", i)
		got.wantRows(t, name, c.want+"|(0,1)")
		if table := got.table(t, name); len(table.kinds) == 0 || table.kinds[0] != c.kind || table.Columns[0].HoldsText == (c.kind == asScalar) {
			t.Errorf("%s arrived as %v in %v", c.sql, table.kinds, table.Columns)
		}
	}
	got.wantNote(t, "tsvector")
}

func TestNestedValuesEqualTheServersOwnJSON(t *testing.T) {
	t.Parallel()
	db := database(t, customTypes+"CREATE TABLE logins (value login[])")
	found, err := readCatalog(connect(t, db.URL()), 0)
	if err != nil {
		t.Fatal(err)
	}
	logins, conn := found.byName["logins"].columns[0].valueType, db.Connect(t)
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{`"`, `\`, ",", "{", "}", "(", ")", "=>", " ", "\n", "NULL", "a", "é", "[1:2]="}), 0, 5)
	word := rapid.Map(pieces, func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(r *rapid.T) {
		var literal, want []byte
		err := conn.QueryRow(t.Context(), `SELECT v::text, to_json(v) FROM (SELECT ARRAY[ROW($1::text, $2::text[], hstore($3::text, $1))::login, NULL] v) s`,
			rapid.Ptr(word, true).Draw(r, "name"), rapid.SliceOfN(rapid.Ptr(word, true), 0, 3).Draw(r, "tags"), word.Draw(r, "key")).Scan(&literal, &want)
		if err != nil {
			r.Fatal(err)
		}
		got := logins.appendJSON(nil, literal)
		var gotValue, wantValue any
		if stdjson.Unmarshal(got, &gotValue) != nil || stdjson.Unmarshal(want, &wantValue) != nil || !reflect.DeepEqual(gotValue, wantValue) {
			r.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestServerEncodings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ encoding, stored, want string }{
		{"SQL_ASCII", `c3a9ff`, "é\xff"},
		{"WIN1252", `8081e9`, "€\ufffdé"},
		{"WIN1251", `efe0f0eeebfc`, "пароль"},
		{"EUC_JP", `a5d1a5b9`, "パス"},
	} {
		t.Run(c.encoding, func(t *testing.T) {
			t.Parallel()
			db := cluster.Database(t, "ENCODING '"+c.encoding+"'")
			db.Exec(t, fmt.Sprintf(`DO $$DECLARE word text = convert_from('\x%s', '%s'); BEGIN
				EXECUTE format('CREATE TABLE %%1$I AS SELECT %%1$L::text AS %%1$I, ARRAY[%%1$L] AS list', word); END$$`, c.stored, c.encoding))
			got := read(t, db)
			got.wantRows(t, c.want, c.want+`|["`+strings.ToValidUTF8(c.want, "\ufffd")+`"]|(0,1)`)
			if name := got.table(t, c.want).Columns[0].Name; name != c.want {
				t.Errorf("the column is named %q", name)
			}
		})
	}
}

func TestEveryServerEncodingIsDecodedAsTheServerWould(t *testing.T) {
	t.Parallel()
	conn := cluster.Admin().Connect(t)
	for word, encodings := range map[string]string{
		"é": "LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1250 WIN1252 WIN1254 WIN1257 WIN1258",
		"ж": "ISO_8859_5 WIN866 WIN1251 KOI8R KOI8U", "س": "ISO_8859_6 WIN1256", "λ": "ISO_8859_7 WIN1253", "ש": "ISO_8859_8 WIN1255",
		"ก": "WIN874", "密": "EUC_JP EUC_JIS_2004 EUC_CN EUC_KR",
	} {
		for encoding := range strings.FieldsSeq(encodings) {
			var raw []byte
			err := conn.QueryRow(t.Context(), "SELECT convert_to($1, $2)", word, encoding).Scan(&raw)
			if got := charsetOf(encoding).name(string(raw)); err != nil || got != word {
				t.Errorf("%s: got %q, %v, want %q", encoding, got, err, word)
			}
		}
	}
}

func TestLargeValues(t *testing.T) {
	t.Parallel()
	db := database(t, fmt.Sprintf(`CREATE TABLE sizes (id int PRIMARY KEY, body text);
		INSERT INTO sizes SELECT n, repeat('x', n) FROM generate_series(%d, %d) n;
		CREATE TABLE huge (id int PRIMARY KEY, body text, after text);
		INSERT INTO huge VALUES (1, repeat(repeat('x', 1024), %d), 'beside'), (2, 'later', '');`,
		readBufferSize-8, readBufferSize+8, sources.MaxCell/1024+1))
	got := read(t, db)
	var want []string
	for n := readBufferSize - 8; n <= readBufferSize+8; n++ {
		want = append(want, fmt.Sprint(n, "|", strings.Repeat("x", n)))
	}
	if rows := got.table(t, "sizes").rows; !slices.Equal(slices.Sorted(slices.Values(rows)), want) {
		t.Errorf("values around the buffer's size were changed: %s", got.text())
	}
	got.wantFailure(t, "huge", "128 MiB")
	if rows := got.table(t, "huge").rows; !slices.Equal(slices.Sorted(slices.Values(rows)), []string{"1||beside", "2|later|"}) {
		t.Errorf("the rest of the table gave %.40q", rows)
	}
}

func TestRowsAllocateNothing(t *testing.T) {
	c := connect(t, database(t, customTypes+`CREATE TABLE mixed AS SELECT i, repeat('x', 200) AS body, 'y'::bytea AS blob,
		ARRAY[ROW('a b', '{c}', 'k=>v')::login] AS logins FROM generate_series(1, 10000) i`).URL())
	found, err := readCatalog(c, 0)
	if err != nil {
		t.Fatal(err)
	}
	rel := found.byName["mixed"]
	table := rel.table("")
	j := newJob(found, rel, table, &recorded{Table: table, sink: new(recorder)})
	c.queue(j.selectSQL, j.formats)
	c.flush()
	rows, batch := newRowReader(c, j), new(sources.Batch)
	if allocations := testing.AllocsPerRun(10, func() { batch.Reset(); err = rows.fill(batch) }); allocations > 0 || err != nil {
		t.Errorf("got %v allocations for each batch, and %v", allocations, err)
	}
}
