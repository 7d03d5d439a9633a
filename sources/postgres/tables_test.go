package postgres

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/sources"
)

const partitioned = `CREATE TABLE events (id int PRIMARY KEY, body text) PARTITION BY RANGE (id);
	CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (10);
	CREATE TABLE later PARTITION OF events FOR VALUES FROM (10) TO (99) PARTITION BY RANGE (id);
	CREATE TABLE swapped (body text, id int PRIMARY KEY);
	ALTER TABLE later ATTACH PARTITION swapped DEFAULT;
	INSERT INTO events VALUES (1, 'one'), (11, 'eleven');`

func TestEveryKindOfTableIsReadOnce(t *testing.T) {
	t.Parallel()
	db := database(t, partitioned+`
		CREATE TABLE base (body text); CREATE TABLE heir (extra text) INHERITS (base);
		INSERT INTO base VALUES ('old'); INSERT INTO heir VALUES ('young', 'more');
		CREATE MATERIALIZED VIEW copied AS SELECT body FROM ONLY base;
		CREATE MATERIALIZED VIEW hollow AS SELECT body FROM base WITH NO DATA;
		CREATE SCHEMA pgboss; CREATE UNLOGGED TABLE pgboss.job (id int PRIMARY KEY); INSERT INTO pgboss.job VALUES (7);
		CREATE TABLE pairs (b int, a int, PRIMARY KEY (a, b));
		INSERT INTO pairs SELECT b, a FROM generate_series(1, 10) a, generate_series(1, a) b;
		CREATE TABLE bare (); INSERT INTO bare DEFAULT VALUES;`)
	session(t, db, "CREATE TEMP TABLE scratch (body text)")
	got := read(t, db)
	got.wantTables(t, "early", "swapped", "base", "heir", "copied", "hollow", "pgboss.job", "pairs", "bare")
	got.wantRows(t, "early", "1|one")
	got.wantRows(t, "swapped", "eleven|11")
	got.wantRows(t, "base", "old|(0,1)")
	got.wantRows(t, "heir", "young|more|(0,1)")
	got.wantRows(t, "copied", "old|(0,1)")
	got.wantRows(t, "hollow")
	got.wantNote(t, "hollow was never refreshed")
	got.wantRows(t, "pgboss.job", "7")
	got.wantRows(t, "bare", "(0,1)")
	if parent := got.table(t, "swapped").Parent; parent != "events" {
		t.Errorf("the parent is %q", parent)
	}
	if pairs := got.table(t, "pairs"); len(pairs.rows) != 55 || pairs.Columns[0].Key != 2 || pairs.Columns[1].Key != 1 {
		t.Errorf("got %d rows with the columns %v", len(pairs.rows), pairs.Columns)
	}
	if place := got.table(t, "base").Columns[1]; place != (sources.Column{Name: "ctid", Key: 1, Physical: true}) {
		t.Errorf("a table without a key is located by %v", place)
	}
}

func TestViewsAndForeignTablesAreListedAndNotRun(t *testing.T) {
	t.Parallel()
	db := database(t, partitioned+`
		CREATE VIEW trap AS SELECT 1 / (id - id) FROM events;
		CREATE FOREIGN DATA WRAPPER broken; CREATE SERVER nowhere FOREIGN DATA WRAPPER broken;
		CREATE TABLE mixed (id int) PARTITION BY LIST (id);
		CREATE TABLE near PARTITION OF mixed FOR VALUES IN (1);
		CREATE FOREIGN TABLE far PARTITION OF mixed FOR VALUES IN (2) SERVER nowhere;`)
	got := read(t, role(t, db, "GRANT SELECT ON trap, mixed, far TO ROLE_"))
	for _, name := range []string{"trap", "far"} {
		if table := got.table(t, name); table.skipped == "" || table.err != nil {
			t.Errorf("%s was not skipped: %s", name, got.text())
		}
	}
	got.wantFailure(t, "near", "lacks SELECT")
}

func TestDatabaseWithoutTablesIsIncomplete(t *testing.T) {
	t.Parallel()
	cluster.Database(t)
	db := database(t, "CREATE VIEW only_a_view AS SELECT 1")
	got := read(t, db)
	got.wantFailure(t, "", "no tables")
	got.wantNote(t, "were not scanned: db_")
	if source, want := got.table(t, "").Source, fmt.Sprintf("postgres://admin@127.0.0.1:%d/%s", db.Port, db.Name); source != want {
		t.Errorf("the source is %q, want %q", source, want)
	}
}

func TestRowSecurity(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+"ALTER TABLE big ENABLE ROW LEVEL SECURITY")
	reader := db.Role(t, "IN ROLE pg_read_all_data")
	read(t, reader).wantFailure(t, "big", "BYPASSRLS")
	read(t, db.Role(t, "BYPASSRLS IN ROLE pg_read_all_data")).wantBig(t)
	owner := role(t, db, "ALTER TABLE big OWNER TO ROLE_")
	read(t, owner).wantBig(t)
	db.Exec(t, "ALTER TABLE big FORCE ROW LEVEL SECURITY")
	read(t, owner).wantFailure(t, "big", "BYPASSRLS")

	db.Exec(t, "ALTER TABLE big DISABLE ROW LEVEL SECURITY")
	late := &recorder{listed: func() { db.Exec(t, "ALTER TABLE big ENABLE ROW LEVEL SECURITY") }}
	late.read(t, reader.URL()).wantFailure(t, "big", "BYPASSRLS")
}

func TestRestrictedRole(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE open (id int PRIMARY KEY, body text, rank int); INSERT INTO open VALUES (1, 'seen', 5);
		CREATE TABLE denied AS TABLE open; CREATE TABLE inbox AS TABLE open; CREATE TABLE most AS TABLE open;
		CREATE TABLE some_columns (id int PRIMARY KEY, body text, private text); INSERT INTO some_columns VALUES (1, 'seen', 'unseen');
		CREATE SCHEMA closed; CREATE TABLE closed.notes AS TABLE open;`)
	got := read(t, role(t, db, `GRANT SELECT ON open, closed.notes TO ROLE_; GRANT INSERT ON inbox TO ROLE_;
		GRANT SELECT (id, body) ON some_columns, most TO ROLE_`))
	got.wantRows(t, "open", "1|seen|5")
	got.wantRows(t, "most", "1|seen||1")
	got.wantFailure(t, "denied", "lacks SELECT on the table")
	got.wantFailure(t, "inbox", "lacks SELECT on the table")
	got.wantFailure(t, "closed.notes", "lacks USAGE")
	got.wantFailure(t, "some_columns", "lacks SELECT on the columns private")
	if rows := got.table(t, "some_columns").rows; !slices.Equal(rows, []string{"1|seen|"}) {
		t.Errorf("the granted columns gave %q", rows)
	}
}

func TestGrantOnTheParentOnly(t *testing.T) {
	t.Parallel()
	db := database(t, partitioned+`CREATE TABLE keyless (id int) PARTITION BY LIST (id);
		CREATE TABLE k1 PARTITION OF keyless FOR VALUES IN (1); CREATE TABLE k2 PARTITION OF keyless DEFAULT;
		INSERT INTO keyless VALUES (1), (2);`)
	as := role(t, db, "GRANT SELECT ON events, keyless TO ROLE_")
	got := read(t, as)
	got.wantTables(t, "events", "keyless")
	got.wantRows(t, "events", "11|eleven", "1|one")
	got.wantRows(t, "keyless", "1|public.k1(0,1)", "2|public.k2(0,1)")

	db.Exec(t, "GRANT SELECT ON early TO "+as.User)
	got = read(t, as)
	got.wantRows(t, "early", "1|one")
	got.wantRows(t, "events", "11|eleven")

	detach := &recorder{listed: func() { db.Exec(t, "ALTER TABLE keyless DETACH PARTITION k2") }}
	detach.read(t, as.URL()).wantFailure(t, "k2", "lacks SELECT")

	db.Exec(t, "ALTER TABLE events ENABLE ROW LEVEL SECURITY")
	read(t, as).wantFailure(t, "swapped", "lacks SELECT")
}

func TestLargeObjects(t *testing.T) {
	t.Parallel()
	db := database(t, `SELECT lo_from_bytea(1, 'theirs'), lo_from_bytea(2, repeat('long ', 1000)::bytea)`)
	rows := []string{"1|theirs", "2|" + strings.Repeat("long ", 1000)}
	read(t, db).wantRows(t, "pg_largeobject", rows...)
	read(t, role(t, db, "GRANT SELECT ON pg_largeobject TO ROLE_")).wantRows(t, "pg_largeobject", rows...)

	owner := role(t, db, "ALTER LARGE OBJECT 2 OWNER TO ROLE_")
	got := read(t, owner)
	got.wantFailure(t, "pg_largeobject", "may not read all")
	if own := got.table(t, "pg_largeobject").rows; !slices.Equal(own, rows[1:]) {
		t.Errorf("the role's own object gave %q", own)
	}
	db.Exec(t, "GRANT SELECT ON LARGE OBJECT 1 TO "+owner.User)
	read(t, owner).wantRows(t, "pg_largeobject", rows...)
}

func TestOddIdentifiers(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+`CREATE SCHEMA "s'"" x"; CREATE SCHEMA a;
		CREATE TABLE "s'"" x"."$1; --
\" ("select" text, gone text, "a""b" text, t text); ALTER TABLE "s'"" x"."$1; --
\" DROP gone; INSERT INTO "s'"" x"."$1; --
\" VALUES ('1', '2', '3');
		CREATE TABLE "a.b" AS SELECT 'dotted'; CREATE TABLE a.b AS SELECT 'qualified'; CREATE TABLE "記憶" AS SELECT 'wide';
		CREATE TABLE pg_class AS SELECT 'decoy';
		CREATE FUNCTION public.pg_relation_size(oid) RETURNS bigint LANGUAGE sql AS 'SELECT 1 / 0::bigint';`)
	db.Exec(t, "ALTER DATABASE "+db.Name+" SET search_path = public, pg_catalog")
	db.Exec(t, "ALTER DATABASE "+db.Name+" SET standard_conforming_strings = off")
	got := read(t, db)
	got.wantBig(t)
	got.wantRows(t, "s'\" x.$1; --\n\\", "1|2|3|(0,1)")
	got.wantRows(t, `"public"."a.b"`, "dotted|(0,1)")
	got.wantRows(t, `"a"."b"`, "qualified|(0,1)")
	got.wantRows(t, "記憶", "wide|(0,1)")
	got.wantRows(t, "pg_class", "decoy|(0,1)")
}

func TestLookups(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE folders (id int PRIMARY KEY, name text); INSERT INTO folders VALUES (1, 'inbox');
		CREATE TABLE notes (id int PRIMARY KEY, folder int); INSERT INTO notes VALUES (5, 1), (6, 2);`)
	lookups := []sources.Lookup{{Via: "folder", Table: "folders", Key: "id", Value: "name"}, {Via: "folder", Table: "absent", Key: "id", Value: "name"}}
	(&recorder{lookups: lookups}).read(t, db.URL()).wantRows(t, "notes", "5|1|inbox|", "6|2||")
	denied := role(t, db, "GRANT SELECT ON notes TO ROLE_")
	(&recorder{lookups: lookups}).read(t, denied.URL()).wantRows(t, "notes", "5|1||", "6|2||")
}

func TestOnlyNewServersSplitTables(t *testing.T) {
	t.Parallel()
	c := connect(t, database(t, bigTable).URL())
	for version, want := range map[int]bool{13: false, 14: true} {
		c.version = version
		found, err := readCatalog(c, 0)
		if err != nil || !c.settle() || found.byName["big"].splittable != want {
			t.Errorf("version %d: got %v, want splittable to be %t", version, err, want)
		}
	}
}

func connect(t *testing.T, dsn string) *conn {
	t.Helper()
	address, err := parseAddress(dsn)
	if err != nil {
		t.Fatal(err)
	}
	c, err := dial(t.Context(), address.config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.close)
	return c
}
