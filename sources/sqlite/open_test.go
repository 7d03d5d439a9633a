//go:build cgo

package sqlite

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	oneRow = "CREATE TABLE t (id INTEGER PRIMARY KEY, body); INSERT INTO t VALUES (1, 'first')"
	wal    = "PRAGMA journal_mode = WAL"
	// lateRows stay in the WAL for as long as their application does not close.
	lateRows = "INSERT INTO t VALUES (2, 'late'); CREATE TABLE late (id INTEGER PRIMARY KEY); INSERT INTO late VALUES (7)"
	// halfDone writes into the database file before it commits.
	halfDone = "PRAGMA cache_size = 2; BEGIN; UPDATE notes SET id = 'uncommitted' || id"
)

func wantLateRows(t *testing.T, sink *recorder) {
	t.Helper()
	sink.wantRows(t, "t", []string{"1", "first"}, []string{"2", "late"})
	sink.wantRows(t, "late", []string{"7"})
}

func TestOddFileNames(t *testing.T) {
	for _, name := range []string{"a?mode=rwc.db", "a#b.db", "%41.db", "50%.db", "with space & =.db", "記憶.db", "file:x", ":memory:", "\xff.db", strings.Repeat("n", 254)} {
		t.Run(name[:min(len(name), 20)], func(t *testing.T) {
			plain := create(t, oneRow)
			t.Chdir(filepath.Dir(plain))
			if err := os.Rename(plain, name); err != nil {
				t.Logf("the file system has no such names: %v", err)
				name = plain
			}
			scan(t, name).wantRows(t, "t", []string{"1", "first"})
		})
	}
}

func TestBadFiles(t *testing.T) {
	whole, err := os.ReadFile(create(t, notes()))
	must(err)
	noTables, err := os.ReadFile(create(t, "CREATE VIEW v AS SELECT 1"))
	must(err)
	random := make([]byte, 8192)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	for name, c := range map[string]struct {
		content []byte
		want    error
	}{
		"empty":                       {nil, errEmpty},
		"one byte":                    {[]byte("\n"), errForeign},
		"encrypted":                   {random, errForeign},
		"encrypted but for the magic": {append([]byte(magic), random[16:]...), errForeign},
		"part of the header":          {whole[:50], errTruncated},
		"whole pages lost":            {whole[:len(whole)-8192], errTruncated},
		"part of the last page":       {whole[:len(whole)-100], errTruncated},
		"no tables":                   {noTables, ErrNoTables},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "store.db")
			must(os.WriteFile(path, c.content, 0o600))
			scan(t, path).wantFailure(t, "", c.want)
		})
	}
}

func TestPathsThatAreNoFile(t *testing.T) {
	folder := t.TempDir()
	must(syscall.Mkfifo(filepath.Join(folder, "pipe"), 0o600))
	must(os.Mkdir(filepath.Join(folder, "folder"), 0o700))
	for name, want := range map[string]error{"missing.db": errMissing, "pipe": errNotRegular, "folder": errNotRegular} {
		scan(t, filepath.Join(folder, name)).wantFailure(t, "", want)
	}
}

func TestWALBesideAnEmptyFileSurvives(t *testing.T) {
	path := create(t, wal, oneRow)
	startApplication(t, path, lateRows).kill()
	must(os.Truncate(path, 0))
	scan(t, path).wantFailure(t, "", errEmpty)
}

func TestCorruptPageFailsItsTableOnly(t *testing.T) {
	path := create(t, oneRow, "CREATE TABLE notes (body)", fill("notes", manyRows, "text"))
	content, err := os.ReadFile(path)
	must(err)
	copy(content[len(content)/4096/2*4096:], bytes.Repeat([]byte{0xff}, 4096))
	must(os.WriteFile(path, content, 0o600))
	sink := scan(t, path)
	sink.wantFailure(t, "notes", errCorrupt)
	if count := sink.tables["notes"].count; count < manyRows/3 || count >= manyRows {
		t.Errorf("%d rows were delivered, want those before the damage", count)
	}
	sink.wantRows(t, "t", []string{"1", "first"})
}

func TestRowsInTheWAL(t *testing.T) {
	for name, prepare := range map[string]func(*application, string){
		"application running": func(*application, string) {},
		"application closed":  func(a *application, _ string) { a.quit() },
		"application killed":  func(a *application, _ string) { a.kill() },
		"no -shm":             func(a *application, path string) { a.kill(); must(os.Remove(path + shmSuffix)) },
	} {
		t.Run(name, func(t *testing.T) {
			path, temporary := create(t, wal, oneRow), t.TempDir()
			prepare(startApplication(t, path, lateRows, notes()), path)
			t.Setenv("TMPDIR", temporary)
			unchanged(t, temporary, func() {
				sink := scan(t, path)
				wantLateRows(t, sink)
				sink.wantDistinct(t, "notes", manyRows)
			})
		})
	}
}

func TestLinks(t *testing.T) {
	path, elsewhere := create(t, wal, oneRow), t.TempDir()
	startApplication(t, path, lateRows)
	symbolic, hard := filepath.Join(elsewhere, "symbolic"), filepath.Join(elsewhere, "hard")
	must(os.Symlink(path, symbolic))
	must(os.Link(path, hard))
	wantLateRows(t, scan(t, symbolic))

	sink := new(recorder)
	unchanged(t, elsewhere, func() { impatient(hard).Read(t.Context(), sink) })
	sink.wantFailure(t, "", errHiddenWAL)
}

func TestApplicationThatJustChoseWAL(t *testing.T) {
	path := create(t, oneRow)
	startApplication(t, path, wal)
	scan(t, path).wantRows(t, "t", []string{"1", "first"})
}

func TestHotJournal(t *testing.T) {
	path := create(t, notes())
	startApplication(t, path, halfDone).kill()
	sink := scan(t, path)
	sink.wantNotes(t)
	if len(sink.notes) != 1 || !strings.Contains(sink.notes[0], "hot journal") {
		t.Errorf("notes are %q", sink.notes)
	}

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	if err := scan(t, path).tables[""].err; !strings.Contains(err.Error(), "hot journal") || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("with no room for a copy: %v", err)
	}
}

func TestJournalsThatAreNotHot(t *testing.T) {
	for _, sql := range []string{
		"PRAGMA journal_mode = PERSIST; UPDATE t SET body = 'x'; UPDATE t SET body = 'first'",
		"PRAGMA journal_mode = TRUNCATE; UPDATE t SET body = 'x'; UPDATE t SET body = 'first'",
		"BEGIN; UPDATE t SET body = 'uncommitted'",
	} {
		path := create(t, oneRow)
		startApplication(t, path, sql)
		sink := scan(t, path)
		sink.wantRows(t, "t", []string{"1", "first"})
		if len(sink.notes) > 0 {
			t.Errorf("after %s: %q", sql, sink.notes)
		}
	}
}

func TestReadOnlyFolder(t *testing.T) {
	const both = "late: 1 <nil>\nt: 2 <nil>\n"
	for name, c := range map[string]struct {
		mode    string
		prepare func(*application, string)
		want    string
	}{
		"rollback journal":   {"", func(a *application, _ string) { a.quit() }, both},
		"hot journal":        {"", func(a *application, _ string) { a.run("PRAGMA cache_size = 2; BEGIN;" + notes()); a.kill() }, both},
		"WAL, no side files": {wal, func(a *application, _ string) { a.quit() }, both},
		"WAL, running":       {wal, func(*application, string) {}, both},
		"WAL, killed":        {wal, func(a *application, _ string) { a.kill() }, both},
		"WAL, no -shm":       {wal, func(a *application, path string) { a.kill(); must(os.Remove(path + shmSuffix)) }, both},
		"WAL not readable":   {wal, func(_ *application, path string) { must(os.Chmod(path+walSuffix, 0)) }, ": 0 " + errDenied.Error() + "\n"},
		"file not readable":  {"", func(_ *application, path string) { must(os.Chmod(path, 0)) }, ": 0 " + errDenied.Error() + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			// Not t.TempDir: the folders above it may be closed to other users.
			folder, err := os.MkdirTemp("/tmp", "memsweep-test-")
			must(err)
			t.Cleanup(func() { must(os.Chmod(folder, 0o700)); must(os.RemoveAll(folder)) })
			path := createAt(filepath.Join(folder, "store.db"), c.mode, oneRow)
			must(os.Chmod(path, 0o644))
			c.prepare(startApplication(t, path, lateRows), path)
			must(os.Chmod(folder, 0o555))
			stranger := command("stranger", path)
			stranger.Env = append(stranger.Env, "TMPDIR=/tmp")
			unchanged(t, folder, func() {
				if got, err := stranger.Output(); err != nil || string(got) != c.want {
					t.Errorf("got %q (%v), want %q", got, err, c.want)
				}
			})
		})
	}
}
