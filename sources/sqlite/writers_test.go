//go:build cgo

package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// replaceOne moves a row to the end of the table, as an upsert does.
var replaceOne = fmt.Sprintf("INSERT OR REPLACE INTO notes VALUES ('n' || (1 + abs(random() %% %d)), 'new')", manyRows)

func inBothModes(t *testing.T, test func(t *testing.T, mode string)) {
	t.Run("rollback journal", func(t *testing.T) { test(t, "") })
	t.Run("WAL", func(t *testing.T) { test(t, wal) })
}

func TestWriterWithoutTimeoutNeverFails(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		path := create(t, mode, notes())
		stop := startApplication(t, path).repeat(3*time.Millisecond, replaceOne)
		defer stop()
		for range 10 {
			sink := &recorder{workers: 3}
			New(path).Read(t.Context(), sink)
			sink.wantNotes(t)
		}
	})
}

// The writer has no busy timeout, and fails the test if a commit is refused.
func TestWriterThatNeverPauses(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		path := create(t, mode, notes())
		stop := startApplication(t, path, "PRAGMA synchronous = FULL").repeat(0, replaceOne)
		defer stop()
		sink := &recorder{workers: 3}
		(&source{path: path, maxWait: 20 * time.Second}).Read(t.Context(), sink)
		sink.wantNotes(t)
	})
}

// scanDisturbed runs sql in another process while the given batches are being inspected.
func scanDisturbed(t *testing.T, path string, workers int, sql string, when func(batch int) bool) *recorder {
	app := startApplication(t, path)
	sink := &recorder{workers: workers, onScan: func(batch int) {
		if when(batch) {
			app.run(sql)
		}
	}}
	New(path).Read(t.Context(), sink)
	return sink
}

func always(int) bool      { return true }
func third(batch int) bool { return batch == 3 }

func TestReadingResumesAfterEveryCommit(t *testing.T) {
	for name, c := range map[string]struct{ table, values string }{
		"rowid":          {"(a, b, body)", "n, 0, text"},
		"negative rowid": {"(a INTEGER PRIMARY KEY, b, body)", "-n * 1000003, 0, text"},
		"composite key":  {"(a, b, body, PRIMARY KEY (a, b)) WITHOUT ROWID", "n % 7, 'k''' || char(0) || n, text"},
		"descending":     {"(a, b, body, PRIMARY KEY (b DESC, a DESC)) WITHOUT ROWID", "CAST(n AS BLOB), n % 3, text"},
		"mixed types":    {"(a, b, body, PRIMARY KEY (a)) WITHOUT ROWID", "iif(n % 2, n, '' || n), 0, text"},
		"digits as text": {"(a TEXT, b, body, PRIMARY KEY (a)) WITHOUT ROWID", "n, 0, text"},
		"key collation":  {"(a, b, body, PRIMARY KEY (a COLLATE NOCASE, b)) WITHOUT ROWID", "iif(n % 2, 'a', 'A') || n, n, text"},
	} {
		t.Run(name, func(t *testing.T) {
			path := create(t, "CREATE TABLE log (n)", "CREATE TABLE t "+c.table, fill("t", 3000, c.values))
			sink := scanDisturbed(t, path, 1, "INSERT INTO log VALUES (1)", always)
			sink.wantDistinct(t, "t", 3000)
			if restarts := sink.tables["t"].restarts; restarts > 0 {
				t.Errorf("%d restarts", restarts)
			}
		})
	}
}

func TestTablesThatCannotResumeStartAgain(t *testing.T) {
	for name, c := range map[string]struct{ table, values string }{
		"mixed directions": {"(a, b, body, PRIMARY KEY (a, b DESC)) WITHOUT ROWID", "n % 7, n, text"},
		"real key":         {"(a PRIMARY KEY, b, body) WITHOUT ROWID", "n / 3.0, n, text"},
		"own collation":    {"(a PRIMARY KEY COLLATE backwards, b, body) WITHOUT ROWID", "'k' || n, n, text"},
		"hidden rowid":     {"(rowid, _rowid_, oid)", "n, n, text"},
	} {
		t.Run(name, func(t *testing.T) {
			path := create(t, "CREATE TABLE z (n)", "CREATE TABLE t "+c.table, fill("t", 3000, c.values))
			scanDisturbed(t, path, 1, "INSERT INTO z VALUES (1)", third).wantDistinct(t, "t", 3000)
			scanDisturbed(t, path, 1, "INSERT INTO z VALUES (1)", always).wantFailure(t, "t", errRestless)
		})
	}
}

func TestVacuumDuringTheScan(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		for workers := 1; workers <= 2; workers++ {
			path := create(t, mode, "CREATE TABLE notes (id, body)", fill("notes", manyRows, "'gone', 0"),
				fill("notes", manyRows, "'n' || n, text"), "DELETE FROM notes WHERE id = 'gone'")
			scanDisturbed(t, path, workers, "VACUUM", third).wantNotes(t)
		}
	})
}

func TestWALReadersShareOneSnapshot(t *testing.T) {
	path := create(t, wal, notes())
	sink := scanDisturbed(t, path, 3, "UPDATE notes SET rowid = -rowid", third)
	sink.wantDistinct(t, "notes", manyRows)
}

func TestApplicationStartsDuringTheScan(t *testing.T) {
	path := create(t, wal, notes())
	sink := &recorder{workers: 2, onScan: func(batch int) {
		if batch == 2 {
			startApplication(t, path, "UPDATE notes SET rowid = -rowid", "PRAGMA wal_checkpoint", oneRow)
		}
	}}
	New(path).Read(t.Context(), sink)
	sink.wantDistinct(t, "notes", manyRows)
	sink.wantRows(t, "t", []string{"1", "first"})
}

func TestSchemaChangesDuringTheScan(t *testing.T) {
	path := create(t, notes(), oneRow)
	sink := scanDisturbed(t, path, 2, "ALTER TABLE t RENAME TO a", third)
	sink.wantDistinct(t, "notes", manyRows)
	sink.wantRows(t, "a", []string{"1", "first"})

	scanDisturbed(t, path, 2, "ALTER TABLE notes ADD COLUMN more", third).wantFailure(t, "notes", errAltered)
	scanDisturbed(t, path, 2, "DROP TABLE notes", third).wantFailure(t, "notes", errAltered)
}

func TestFileReplacedDuringTheScan(t *testing.T) {
	path, other := create(t, notes()), create(t, oneRow)
	sink := &recorder{onScan: func(batch int) {
		if batch == 2 {
			createAt(path, replaceOne)
			must(os.Rename(other, path))
		}
	}}
	New(path).Read(t.Context(), sink)
	sink.wantFailure(t, "notes", errReplaced)
}

func TestExclusiveApplication(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		path := create(t, mode, oneRow)
		app := startApplication(t, path, "PRAGMA locking_mode = EXCLUSIVE", lateRows)
		sink := new(recorder)
		unchanged(t, filepath.Dir(path), func() { impatient(path).Read(t.Context(), sink) })
		sink.wantFailure(t, "", errBusy)

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		sink = new(recorder)
		(&source{path: path, maxWait: time.Hour}).Read(ctx, sink)
		sink.wantFailure(t, "", context.DeadlineExceeded)

		sink = new(recorder)
		go app.input.Close()
		New(path).Read(t.Context(), sink)
		wantLateRows(t, sink)
	})
}

func TestUncommittedPagesAreNeverDelivered(t *testing.T) {
	path := create(t, notes())
	app := startApplication(t, path)
	sink := &recorder{onScan: func(batch int) {
		if batch == 2 {
			app.run(halfDone)
			time.AfterFunc(20*time.Millisecond, func() { fmt.Fprintln(app.input, "ROLLBACK") })
		}
	}}
	New(path).Read(t.Context(), sink)
	sink.wantNotes(t)
}

func TestCancellationStopsAtTheNextBatch(t *testing.T) {
	path := create(t, notes(), oneRow)
	for workers := 1; workers <= 2; workers++ {
		ctx, cancel := context.WithCancel(t.Context())
		sink := &recorder{workers: workers, onScan: func(int) { cancel() }}
		New(path).Read(ctx, sink)
		cancel()
		if sink.batches > workers || !errors.Is(sink.tables["notes"].err, context.Canceled) {
			t.Errorf("%d batches, then %v", sink.batches, sink.tables["notes"].err)
		}
		sink.wantFailure(t, "", context.Canceled)
	}
}
