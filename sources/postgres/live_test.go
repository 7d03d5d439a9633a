package postgres

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memsweep/memsweep/internal/pgtest"
)

const smallTable = `CREATE TABLE small (id int PRIMARY KEY, body text); INSERT INTO small VALUES (1, 'kept');`

func TestTablesThatChangeAfterTheListing(t *testing.T) {
	t.Parallel()
	db := database(t, partitioned+smallTable+`CREATE TABLE refilled AS TABLE small; CREATE TABLE retyped AS TABLE small;
		CREATE TABLE replaced AS TABLE small; CREATE TABLE dropped AS TABLE small; CREATE TABLE widened AS TABLE small;`)
	got := &recorder{listed: func() {
		db.Exec(t, `TRUNCATE refilled; INSERT INTO refilled VALUES (2, 'refill');
			ALTER TABLE retyped ALTER id TYPE text USING 'text';
			ALTER TABLE replaced RENAME TO retired; CREATE TABLE replaced AS SELECT 'fresh';
			DROP TABLE dropped; ALTER TABLE widened ADD more text DEFAULT 'more';
			CREATE TABLE created AS SELECT 'new'; ALTER TABLE events DETACH PARTITION early`)
	}}
	got.read(t, db.URL())
	got.wantTables(t, "small", "refilled", "retyped", "replaced", "retired", "dropped", "widened", "created", "early", "swapped")
	got.wantRows(t, "refilled", "2|refill|(0,1)")
	got.wantRows(t, "retyped", "text|kept|(0,1)")
	got.wantRows(t, "replaced", "fresh|(0,1)")
	got.wantRows(t, "retired", "1|kept|(0,1)")
	got.wantRows(t, "widened", "1|kept|more|(0,1)")
	got.wantRows(t, "created", "new|(0,1)")
	got.wantRows(t, "early", "1|one")
	if got.table(t, "dropped").skipped == "" {
		t.Errorf("a dropped table is not accounted for: %s", got.text())
	}
}

// A snapshot that is older than a rewrite sees the table as empty.
func TestRewriteWhileWaitingForTheLock(t *testing.T) {
	t.Parallel()
	db := database(t, smallTable)
	for _, as := range []pgtest.DB{db, role(t, db, "GRANT SELECT (id, body) ON small TO ROLE_")} {
		rewrite := session(t, db, "BEGIN; TRUNCATE small; INSERT INTO small VALUES (2, 'rewritten')")
		var committer sync.WaitGroup
		committer.Go(func() { db.Await(t, someoneWaits); rewrite("COMMIT") })
		read(t, as).wantRows(t, "small", "2|rewritten")
		committer.Wait()
	}
}

func TestSchemaSwappedBetweenRanges(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+"CREATE SCHEMA next; CREATE TABLE next.big (LIKE big)")
	got := &recorder{midway: func() { db.Exec(t, "ALTER SCHEMA public RENAME TO old; ALTER SCHEMA next RENAME TO public") }}
	got.read(t, db.URL()).wantRows(t, "big")
	if rows := len(got.table(t, "old.big").rows); rows != bigRows {
		t.Errorf("got %s", got.text())
	}
}

func TestRangesShareOneSnapshot(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable)
	got := &recorder{midway: func() {
		db.Await(t, "SELECT count(*) = 3"+scanBackends+" AND query LIKE '%ctid >=%'")
		db.Exec(t, "UPDATE big SET body = 'moved'")
		db.Exec(t, "VACUUM big")
	}}
	got.read(t, db.URL()).wantBig(t)
	if rows := strings.Join(got.table(t, "big").rows, ""); strings.Contains(rows, "moved") {
		t.Error("a range saw a later snapshot")
	}
}

func TestLargeValuesOnOnePageAreSharedOut(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE blobs (id int PRIMARY KEY, body text); ALTER TABLE blobs ALTER body SET STORAGE EXTERNAL;
		INSERT INTO blobs SELECT i, repeat('x', 100000) FROM generate_series(10, 39) i; DELETE FROM blobs WHERE id = 10`)
	got := &recorder{midway: func() { db.Await(t, "SELECT count(*) = 3"+scanBackends+" AND query LIKE '%ctid >=%'") }}
	var want []string
	for id := 11; id < 40; id++ {
		want = append(want, fmt.Sprintf("%d|%s", id, strings.Repeat("x", 100000)))
	}
	got.read(t, db.URL()).wantRows(t, "blobs", want...)
}

func TestConstantUpdatesAndVacuumFull(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable)
	update, done := session(t, db, "SET lock_timeout = '1min'"), make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
				update("UPDATE big SET body = repeat('y', (random() * 400)::int) WHERE id % 50 = (SELECT (random() * 49)::int)")
			}
		}
	})
	got := &recorder{midway: func() { background(t, db, "VACUUM FULL big")() }}
	got.read(t, db.URL()).wantBig(t)
	close(done)
	writer.Wait()
}

func TestWaitingDDL(t *testing.T) {
	t.Parallel()
	const alter = "ALTER TABLE big ADD more text DEFAULT 'added'"
	check := func(t *testing.T, got *recorder) {
		got.wantBig(t)
		if row := got.table(t, "big").rows[0]; !strings.HasSuffix(row, "added") || got.withdrawn == 0 {
			t.Errorf("the scan did not give way and start again: %s", got.text())
		}
	}
	t.Run("while the scan is stalled", func(t *testing.T) {
		t.Parallel()
		db := database(t, bigTable)
		check(t, (&recorder{midway: func() { background(t, db, alter)() }}).read(t, db.URL()))
	})
	t.Run("with a connection limit of one", func(t *testing.T) {
		t.Parallel()
		db := database(t, bigTable)
		var wait func()
		got := &recorder{midway: func() { wait = background(t, db, alter); db.Await(t, someoneWaits) }}
		check(t, got.read(t, db.Role(t, "CONNECTION LIMIT 1 IN ROLE pg_read_all_data").URL()))
		wait()
	})
}

func TestHelperDoesNotQueueBehindDDL(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable)
	leader := connect(t, db.URL())
	found, err := readCatalog(leader, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	leader.queue(found.byName["big"].lockSQL(), nil)
	snapshot, err := leader.queryRow("SELECT pg_export_snapshot()")
	if err != nil {
		t.Fatal(err)
	}
	wait := background(t, db, "ALTER TABLE big ADD more text")
	db.Await(t, someoneWaits)

	address, _ := parseAddress(db.URL())
	helpers := newPool(address.config, 1)
	defer helpers.close()
	r := &ranges{job: &job{selectSQL: "SELECT FROM public.big"}, starts: []string{"(0,0)"}}
	if err := r.help(t.Context(), t.Context(), helpers, snapshot[0]); err != nil || r.claimed.Load() != 0 {
		t.Errorf("got %v after %d ranges, want the helper to leave", err, r.claimed.Load())
	}
	leader.settle()
	wait()
}

func TestOneTableAndSnapshotAtATime(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+"CREATE TABLE ahead AS SELECT 1")
	var later, check sync.Once
	got := &recorder{workers: 1, seeing: func(table string) {
		if table == "ahead" {
			later.Do(func() { db.Exec(t, "UPDATE big SET body = body || 'later'") })
			return
		}
		check.Do(func() { db.Exec(t, "BEGIN; LOCK ahead NOWAIT; COMMIT") })
	}}
	got.read(t, db.URL()).wantBig(t)
	if row := got.table(t, "big").rows[0]; !strings.HasSuffix(row, "later") {
		t.Error("the second table was read in the snapshot of the first")
	}
}

func TestLockedTableFailsAndTheRestIsRead(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+smallTable)
	session(t, db, "BEGIN; LOCK big")
	got := (&recorder{lockWait: 20 * time.Millisecond}).read(t, db.URL())
	got.wantFailure(t, "big", "kept the table locked")
	got.wantRows(t, "small", "1|kept")
}

func TestKilledBackend(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+smallTable)
	got := &recorder{workers: 1, midway: func() { db.Exec(t, "SELECT pg_terminate_backend(pid, 60000)"+scanBackends) }}
	got.read(t, db.URL()).wantFailure(t, "big", "connection")
	got.wantRows(t, "small", "1|kept")

	idle := &recorder{workers: 1, listed: func() { db.Exec(t, "SELECT pg_terminate_backend(pid, 60000)"+scanBackends) }}
	idle.read(t, db.URL()).wantBig(t)
}

func TestServerThatStaysAway(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+smallTable)
	as := db.Role(t, "IN ROLE pg_read_all_data")
	got := &recorder{workers: 1, midway: func() {
		db.Exec(t, "ALTER ROLE "+as.User+" NOLOGIN")
		db.Exec(t, "SELECT pg_terminate_backend(pid, 60000)"+scanBackends)
	}}
	got.read(t, as.URL()).wantFailure(t, "big", "connection")
	got.wantFailure(t, "small", "does not let this role in")
}

// wideTable sends more than the sockets hold, so the server is in mid-statement while the scan stalls.
const wideTable = `CREATE TABLE wide AS SELECT repeat('x', 1000000) AS body FROM generate_series(1, 48);`

func TestTimeoutsOfTheRole(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+wideTable)
	as := role(t, db, `GRANT SELECT ON big TO ROLE_; GRANT SELECT (body) ON wide TO ROLE_;
		ALTER ROLE ROLE_ SET statement_timeout = 200; ALTER ROLE ROLE_ SET idle_in_transaction_session_timeout = 200`)
	got := (&recorder{midway: func() { time.Sleep(500 * time.Millisecond) }}).read(t, as.URL())
	got.wantBig(t)
	if wide := got.table(t, "wide"); wide.err != nil || len(wide.rows) != 48 {
		t.Errorf("got %s", got.text())
	}
}

func TestErrorAfterGoodRows(t *testing.T) {
	t.Parallel()
	db := database(t, wideTable)
	as := role(t, db, "GRANT SELECT (body) ON wide TO ROLE_")
	got := &recorder{workers: 1, midway: func() { db.Exec(t, "SELECT pg_cancel_backend(pid)"+scanBackends) }}
	got.read(t, as.URL()).wantFailure(t, "wide", "cancelled the read; scan again (SQLSTATE 57014)")
}

func TestStopping(t *testing.T) {
	t.Parallel()
	db := database(t, wideTable+smallTable)
	t.Run("drains nothing", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		got := &recorder{workers: 1, seeing: func(table string) {
			if table == "wide" {
				cancel()
			}
		}}
		got.run(ctx, db.URL())
		if wide := got.table(t, "wide"); wide.err == nil || len(wide.rows) > 1 {
			t.Errorf("got %s", got.text())
		}
		db.Await(t, "SELECT count(*) = 0"+scanBackends)
	})
	t.Run("waits for no lock", func(t *testing.T) {
		session(t, db, "BEGIN; LOCK small")
		ctx, cancel := context.WithCancel(t.Context())
		go func() { defer cancel(); db.Await(t, someoneWaits) }()
		got := &recorder{workers: 1, lockWait: time.Hour}
		got.run(ctx, db.URL())
		got.wantFailure(t, "small", "stopped")
	})
}

func TestConnectionLimit(t *testing.T) {
	t.Parallel()
	as := database(t, bigTable+smallTable).Role(t, "CONNECTION LIMIT 1 IN ROLE pg_read_all_data")
	got := read(t, as)
	got.wantBig(t)
	got.wantRows(t, "small", "1|kept")
}

func TestPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	db := database(t, bigTable+smallTable)
	for _, size := range []int{1, 4} {
		pooled := db.Pooled(t, size)
		got := new(recorder).read(t, pooled.URL()+"?pgbouncer=true&schema=public")
		got.wantBig(t)
		got.wantRows(t, "small", "1|kept")
		got.wantNote(t, "ignored settings meant for other clients: pgbouncer, schema")
		pooled.Exec(t, "UPDATE small SET body = body")
		if !pooled.Holds(t, `SELECT current_setting('row_security') = 'on' AND current_setting('lock_timeout') = '0'
			AND NOT EXISTS (SELECT FROM pg_prepared_statements WHERE name NOT LIKE 'stmtcache%')`) {
			t.Error("the scan left something on the pooled backend")
		}
	}
}

func TestHotStandby(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t)
	db := primary.Admin()
	db.Exec(t, bigTable+"CREATE UNLOGGED TABLE cache (body text)")
	standby := primary.Standby(t, "max_standby_streaming_delay=0").Admin()
	got := &recorder{midway: func() {
		db.Exec(t, "UPDATE big SET body = 'replayed'")
		db.Exec(t, "VACUUM (TRUNCATE false) big")
		db.Exec(t, "CREATE TABLE marker ()")
		standby.Await(t, "SELECT to_regclass('marker') IS NOT NULL")
	}}
	got.read(t, standby.URL()).wantBig(t)
	got.wantFailure(t, "cache", "scan the primary")
	if got.withdrawn == 0 {
		t.Error("replay did not cancel the first try")
	}
}
