package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memsweep/memsweep/internal/pgtest"
	"github.com/memsweep/memsweep/sources"
)

var cluster *pgtest.Cluster

func TestMain(m *testing.M) {
	var err error
	if cluster, err = pgtest.Start("autovacuum=off"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer cluster.Stop()
	m.Run()
}

// bigTable is split into some twenty ranges by the recorder's source. Its relpages is 0.
const (
	bigRows  = 5000
	bigTable = `CREATE TABLE big (id int PRIMARY KEY, body text);
		INSERT INTO big SELECT i, repeat('x', 200) FROM generate_series(1, 5000) i;`
	// scanBackends is the rest of a query about the connections of the scan.
	scanBackends = ` FROM pg_stat_activity WHERE application_name = 'memsweep' AND datname = current_database()`
	someoneWaits = `SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'relation' AND datname = current_database()`
)

func database(t *testing.T, sql string) pgtest.DB {
	t.Helper()
	db := cluster.Database(t)
	db.Exec(t, sql)
	return db
}

// role creates a role and runs sql, in which ROLE_ stands for it.
func role(t *testing.T, db pgtest.DB, sql string) pgtest.DB {
	t.Helper()
	as := db.Role(t, "")
	db.Exec(t, strings.ReplaceAll(sql, "ROLE_", as.User))
	return as
}

// recorder is a sink that keeps everything.
type recorder struct {
	workers  int
	lockWait time.Duration
	lookups  []sources.Lookup
	// listed runs once, after the tables are listed and before any is read.
	listed func()
	// midway runs once, when the first rows arrive. Other batches wait for it.
	midway func()
	// seeing runs for each batch.
	seeing func(table string)

	listedOnce, midwayOnce sync.Once

	mu             sync.Mutex
	tables         []*recorded
	notes          []string
	withdrawn      int
	expected, done int64
}

type recorded struct {
	*sources.Table
	sink    *recorder
	rows    []string
	kinds   []sources.CellKind
	skipped string
	ended   bool
	err     error
}

func read(t *testing.T, db pgtest.DB) *recorder {
	t.Helper()
	return new(recorder).read(t, db.URL())
}

func (r *recorder) read(t *testing.T, dsn string) *recorder {
	t.Helper()
	r.run(t.Context(), dsn)
	for _, table := range r.tables {
		if !table.ended {
			t.Errorf("%s was never ended", table.Name)
		}
	}
	if r.done != r.expected {
		t.Errorf("progress came to %d of %d", r.done, r.expected)
	}
	return r
}

func (r *recorder) run(ctx context.Context, dsn string) {
	src := New(dsn).(*source)
	src.rangeBytes, src.pause, src.lockWait = 64<<10, 10*time.Millisecond, time.Minute
	if r.lockWait > 0 {
		src.lockWait = r.lockWait
	}
	src.Read(ctx, r)
}

func (*recorder) Excludes(string) bool { return false }

func (r *recorder) Workers() int {
	if r.workers == 0 {
		return 3
	}
	return r.workers
}

func (r *recorder) Expect(bytes int64) { r.locked(func() { r.expected += bytes }) }

func (r *recorder) Note(_, text string) { r.locked(func() { r.notes = append(r.notes, text) }) }

func (r *recorder) Begin(table *sources.Table) sources.Stream {
	if r.listed != nil {
		r.listedOnce.Do(r.listed)
	}
	return r.add(&recorded{Table: table, sink: r})
}

func (r *recorder) Skip(table *sources.Table, reason string) {
	r.add(&recorded{Table: table, skipped: reason, ended: true})
}

func (r *recorder) Fail(table *sources.Table, err error) {
	r.add(&recorded{Table: table, err: err, ended: true})
}

func (r *recorder) add(table *recorded) *recorded {
	r.locked(func() { r.tables = append(r.tables, table) })
	return table
}

func (r *recorder) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (s *recorded) Selection() sources.Selection {
	selection := sources.Selection{Lookups: s.sink.lookups}
	for i := range s.Columns {
		selection.Columns = append(selection.Columns, i)
	}
	return selection
}

func (s *recorded) Scan(batch *sources.Batch) {
	if len(batch.Cells) > 0 && s.sink.midway != nil {
		s.sink.midwayOnce.Do(s.sink.midway)
	}
	if len(batch.Cells) > 0 && s.sink.seeing != nil {
		s.sink.seeing(s.Name)
	}
	s.sink.locked(func() {
		s.sink.done += batch.Progress
		for row := range slices.Chunk(batch.Cells, s.Selection().Width()) {
			var values []string
			s.kinds = nil
			for _, cell := range row {
				values, s.kinds = append(values, string(batch.Bytes(cell))), append(s.kinds, cell.Kind)
			}
			s.rows = append(s.rows, strings.Join(values, "|"))
		}
	})
}

func (s *recorded) Restart() { s.rows = nil }

func (s *recorded) End(err error) {
	s.sink.locked(func() {
		s.ended, s.err = true, err
		if errors.Is(err, sources.ErrWithdrawn) {
			s.sink.withdrawn++
			s.sink.tables = slices.DeleteFunc(s.sink.tables, func(other *recorded) bool { return other == s })
		}
	})
}

func (r *recorder) table(t *testing.T, name string) *recorded {
	t.Helper()
	for _, table := range r.tables {
		if table.Name == name {
			return table
		}
	}
	t.Fatalf("no table %q in %s", name, r.text())
	return nil
}

// text is all that the sink was told, but for the rows.
func (r *recorder) text() string {
	var text strings.Builder
	for _, table := range r.tables {
		fmt.Fprintf(&text, "\n%s %q: %d rows, %s %v", table.Source, table.Name, len(table.rows), table.skipped, table.err)
	}
	return text.String() + "\n" + strings.Join(r.notes, "\n")
}

func (r *recorder) wantTables(t *testing.T, names ...string) {
	t.Helper()
	var got []string
	for _, table := range r.tables {
		got = append(got, table.Name)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		t.Errorf("want the tables %q, got %s", names, r.text())
	}
}

func (r *recorder) wantRows(t *testing.T, name string, rows ...string) {
	t.Helper()
	table := r.table(t, name)
	if slices.Sort(table.rows); table.err != nil || table.skipped != "" || !slices.Equal(table.rows, rows) {
		t.Errorf("%s: want the rows %q, got %q in %s", name, rows, table.rows, r.text())
	}
}

// wantBig demands each row of bigTable exactly once.
func (r *recorder) wantBig(t *testing.T) {
	t.Helper()
	table, ids := r.table(t, "big"), map[string]bool{}
	for _, row := range table.rows {
		id, _, _ := strings.Cut(row, "|")
		ids[id] = true
	}
	if table.err != nil || len(table.rows) != bigRows || len(ids) != bigRows {
		t.Errorf("want %d rows, got %d distinct ones in %s", bigRows, len(ids), r.text())
	}
}

func (r *recorder) wantFailure(t *testing.T, name, reason string) {
	t.Helper()
	if err := r.table(t, name).err; err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("%s: want a failure about %q, got %s", name, reason, r.text())
	}
}

func (r *recorder) wantNote(t *testing.T, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(r.notes, "\n"), text) {
		t.Errorf("want a note about %q, got %q", text, r.notes)
	}
}

// background runs sql while the test goes on. The function that it returns waits for its success.
func background(t *testing.T, db pgtest.DB, sql string) (wait func()) {
	t.Helper()
	conn, done := db.Connect(t), make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := conn.Exec(ctx, sql)
		done <- err
	}()
	return func() {
		if err := <-done; err != nil {
			t.Errorf("%s: %v", sql, err)
		}
	}
}

// session runs sql on a connection that stays open, and returns a way to run more on it.
func session(t *testing.T, db pgtest.DB, sql string) func(string) {
	t.Helper()
	conn := db.Connect(t)
	run := func(sql string) {
		if _, err := conn.Exec(t.Context(), sql); err != nil {
			t.Errorf("%s: %v", sql, err)
		}
	}
	run(sql)
	return run
}
