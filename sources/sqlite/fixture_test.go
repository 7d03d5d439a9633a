//go:build cgo

package sqlite

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mattn/go-sqlite3"
)

// roleVariable makes the test binary play another process: locks mean nothing within one.
const roleVariable = "MEMSWEEP_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "application":
		playApplication(os.Args[1])
	case "stranger":
		playStranger(os.Args[1])
	default:
		os.Exit(m.Run())
	}
}

// openAsOwner opens a database with the collation and function that only its application has.
func openAsOwner(path string) *conn {
	c, err := connect(path, "mode=rwc")
	must(err)
	c.driver.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, 1<<30)
	must(c.exec("PRAGMA trusted_schema = ON; PRAGMA synchronous = OFF; PRAGMA cache_size = 2000"))
	must(c.driver.RegisterCollation("backwards", func(a, b string) int { return strings.Compare(b, a) }))
	must(c.driver.RegisterFunc("shout", strings.ToUpper, true))
	return c
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// playApplication runs each line of input and answers with its error. A line that starts with
// "repeat" is run until the next line comes, or until it fails.
func playApplication(path string) {
	c := openAsOwner(path)
	defer c.close()
	lines := make(chan string, 1)
	go func() {
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			lines <- input.Text()
		}
		close(lines)
	}()
	for line := range lines {
		var pause time.Duration
		if _, err := fmt.Sscanf(line, "repeat %d", &pause); err != nil {
			fmt.Println(c.exec(line))
			continue
		}
		_, sql, _ := strings.Cut(line, ":")
		err := c.exec(sql)
		fmt.Println(err)
		for err == nil && len(lines) == 0 && os.Getppid() != 1 {
			time.Sleep(pause)
			err = c.exec(sql)
		}
		<-lines
		fmt.Println(err)
	}
}

// playStranger scans as a user whom permissions bind, which they do not root.
func playStranger(path string) {
	const nobody = 65534
	if os.Geteuid() == 0 {
		must(syscall.Setgid(nobody))
		must(syscall.Setuid(nobody))
	}
	sink := &recorder{workers: 2}
	New(path).Read(context.Background(), sink)
	for _, name := range slices.Sorted(maps.Keys(sink.tables)) {
		fmt.Printf("%s: %d %v\n", name, sink.tables[name].count, sink.tables[name].err)
	}
}

func command(role, path string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], path)
	// The race detector would otherwise sleep for a second at exit.
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	cmd.Stderr = os.Stderr
	return cmd
}

// application is a process that owns a database. It has no busy timeout unless it is given one.
type application struct {
	t       *testing.T
	cmd     *exec.Cmd
	input   io.WriteCloser
	answers *bufio.Scanner
}

func startApplication(t *testing.T, path string, sql ...string) *application {
	t.Helper()
	a := &application{t: t, cmd: command("application", path)}
	var err error
	a.input, err = a.cmd.StdinPipe()
	must(err)
	output, err := a.cmd.StdoutPipe()
	must(err)
	a.answers = bufio.NewScanner(output)
	must(a.cmd.Start())
	t.Cleanup(a.kill)
	a.run(strings.Join(sql, "; "))
	return a
}

func (a *application) run(sql string) {
	a.t.Helper()
	fmt.Fprintln(a.input, strings.ReplaceAll(sql, "\n", " "))
	if !a.answers.Scan() || a.answers.Text() != "<nil>" {
		a.t.Errorf("the application's write failed: %s", a.answers.Text())
	}
}

// repeat keeps running sql until stop is called, which reports any failure.
func (a *application) repeat(pause time.Duration, sql string) (stop func()) {
	a.run(fmt.Sprintf("repeat %d :%s", pause, sql))
	return func() { a.run("") }
}

func (a *application) kill() {
	_ = a.cmd.Process.Kill()
	_ = a.cmd.Wait()
}

func (a *application) quit() {
	a.input.Close()
	must(a.cmd.Wait())
}

func create(t testing.TB, sql ...string) string {
	t.Helper()
	return createAt(filepath.Join(t.TempDir(), "store.db"), sql...)
}

func createAt(path string, sql ...string) string {
	c := openAsOwner(path)
	defer c.close()
	must(c.exec(strings.Join(sql, "; ")))
	return path
}

// fill inserts count rows, whose values may use the row's number n and some text.
func fill(table string, count int, values string) string {
	return fmt.Sprintf(`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
		INSERT INTO %s SELECT %s FROM numbers, (SELECT printf('%%.200c', '.') AS text)`, count, table, values)
}

const manyRows = 2 * minParallelRows

// notes makes a table that is read in parallel and in a dozen batches.
func notes() string {
	return "CREATE TABLE notes (id TEXT PRIMARY KEY, body); " + fill("notes", manyRows, "'n' || n, text")
}

// impatient returns a source that waits only briefly for a lock.
func impatient(path string) *source { return &source{path: path, maxWait: 50 * time.Millisecond} }

// scan reads a database that nobody writes to, and checks that its folder stays as it was.
func scan(t *testing.T, path string) *recorder {
	t.Helper()
	sink := &recorder{workers: 2}
	unchanged(t, filepath.Dir(path), func() { New(path).Read(t.Context(), sink) })
	return sink
}

func unchanged(t *testing.T, folder string, during func()) {
	t.Helper()
	before := fingerprints(folder)
	during()
	if after := fingerprints(folder); !maps.Equal(before, after) {
		t.Errorf("the folder changed from %v to %v", before, after)
	}
}

func fingerprints(folder string) map[string]string {
	entries, _ := os.ReadDir(folder)
	files := map[string]string{}
	for _, entry := range entries {
		info, err := entry.Info()
		must(err)
		var content []byte
		if info.Mode().IsRegular() {
			content, _ = os.ReadFile(filepath.Join(folder, entry.Name()))
		}
		files[entry.Name()] = fmt.Sprintf("%.6x %v", sha256.Sum256(content), info.ModTime())
	}
	return files
}

// read returns a table that must have been read to its end.
func (r *recorder) read(t *testing.T, name string) *recorded {
	t.Helper()
	if failed := r.tables[""]; failed != nil {
		t.Fatalf("the source failed: %v", failed.err)
	}
	table := r.tables[name]
	if table == nil {
		t.Fatalf("table %q is not accounted for", name)
	}
	if !table.ended || table.err != nil {
		t.Fatalf("table %q was not read: %v %s", name, table.err, table.skipped)
	}
	return table
}

func (r *recorder) wantRows(t *testing.T, name string, want ...[]string) {
	t.Helper()
	if got := r.read(t, name).rows; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("table %q has rows %q, want %q", name, got, want)
	}
}

// wantDistinct checks that count different rows, and no copy of one, were delivered.
func (r *recorder) wantDistinct(t *testing.T, name string, count int) {
	t.Helper()
	rows, distinct := r.read(t, name).rows, map[string]bool{}
	for _, row := range rows {
		distinct[strings.Join(row, "|")] = true
	}
	if len(rows) != count || len(distinct) != count {
		t.Errorf("table %q gave %d rows, %d of them different, want %d", name, len(rows), len(distinct), count)
	}
}

// wantNotes checks that every row made by notes was delivered.
func (r *recorder) wantNotes(t *testing.T) {
	t.Helper()
	ids := map[string]bool{}
	for _, row := range r.read(t, "notes").rows {
		if strings.HasPrefix(row[0], "n") {
			ids[row[0]] = true
		}
	}
	if len(ids) != manyRows {
		t.Errorf("read %d of %d rows", len(ids), manyRows)
	}
}

func (r *recorder) wantFailure(t *testing.T, name string, want error) {
	t.Helper()
	if table := r.tables[name]; table == nil {
		t.Errorf("%q did not fail, want %q", name, want)
	} else if !errors.Is(table.err, want) {
		t.Errorf("%q ended with %v, want %q", name, table.err, want)
	}
}
