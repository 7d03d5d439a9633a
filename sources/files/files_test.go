package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/memsweep/memsweep/sources"
)

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // A buffer takes everything.
	writer.Close()
	return packed.Bytes()
}

func zstded(data []byte) []byte { return zstd.EncodeTo(nil, data) }

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) []byte {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().Bytes([]byte(text))
	return encoded
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // It never fails.
	return data
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func checkStatuses(t *testing.T, got map[string]*recorded, want map[string]string) {
	t.Helper()
	for path, table := range got {
		if want[path] == "" || !strings.HasPrefix(table.status, want[path]) {
			t.Errorf("%s is %q, want %q", path, table.status, want[path])
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d files are accounted for, want %d", len(got), len(want))
	}
}

func TestEveryWayOfSavingGivesTheSameRecords(t *testing.T) {
	text := strings.Repeat("{\"a\":\"é語😀"+strings.Repeat(".", 500)+"\"}\n", 600)
	plain := []byte(text)
	want := readFile(t, "a.jsonl", plain).String()
	for name, content := range map[string][]byte{
		"mark.jsonl":    append([]byte("\xef\xbb\xbf"), plain...),
		"le.jsonl":      utf16(unicode.LittleEndian, unicode.UseBOM, text),
		"be.jsonl.gz":   gzipped(utf16(unicode.BigEndian, unicode.UseBOM, text)),
		"a.jsonl.zst":   zstded(plain),
		"skippable":     append([]byte("\x50\x2a\x4d\x18\x01\x00\x00\x00x"), zstded(plain)...),
		"members.txt":   append(gzipped(plain[:999]), gzipped(plain[999:])...),
		"twice":         gzipped(zstded(plain)),
		"not-packed.gz": plain,
	} {
		if got := readFile(t, name, content); got.status != "read" || got.records != 600 || got.String() != want {
			t.Errorf("%s is %s with %d records, or other cells", name, got.status, got.records)
		}
	}
	piped := record(t.Context(), &Source{Paths: []string{Stdin}, Stdin: iotest.HalfReader(bytes.NewReader(gzipped(plain)))})
	if piped[Stdin].String() != want {
		t.Error("standard input gives other cells")
	}
}

func TestWhatIsCutShortFailsAndKeepsItsStart(t *testing.T) {
	text := []byte("Q\n" + strings.Repeat("some words\n", 40000))
	for name, packed := range map[string][]byte{"a.gz": gzipped(text), "a.zst": zstded(text)} {
		got := readFile(t, name, packed[:len(packed)-6])
		if !strings.Contains(got.status, "cut short") || len(got.markers()) != 1 {
			t.Errorf("%s is %q with %d markers", name, got.status, len(got.markers()))
		}
	}
	for _, start := range []string{"Q", "{}\n{}\nQ", `[{"a":1},{"Q`, "id,text\n1,2\n3,Q", "\xef\xbb\xbfQ"} {
		broken := io.MultiReader(strings.NewReader(start), iotest.ErrReader(errors.New("torn")))
		if got := record(t.Context(), &Source{Paths: []string{Stdin}, Stdin: broken})[Stdin]; got.status != "failed: torn" || len(got.markers()) != 1 {
			t.Errorf("%q is %q with %d markers", start, got.status, len(got.markers()))
		}
	}
}

func TestDecompressionLimits(t *testing.T) {
	if got := readFile(t, "a", gzipped(gzipped(gzipped(gzipped([]byte("a")))))); !strings.Contains(got.status, "more than 3 times") {
		t.Errorf("four layers: %s", got.status)
	}
	bomb := &content{stored: bytes.NewReader(bytes.Repeat(zstded(make([]byte, 8<<20)), 200))}
	defer bomb.close()
	var in window
	must(t, bomb.decodeInto(&in))
	in.from.(*expansion).produced = expansionAllowance // Spares the test the first gibibyte.
	if n, err := io.Copy(io.Discard, in.from); !errors.Is(err, errExpansion) || n > 32<<20 {
		t.Errorf("got %v after %d bytes", err, n)
	}
}

func TestFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range map[string][]byte{
		"outside.md":          []byte("a"),
		"d/.hidden/a.md":      []byte("a"),
		"d/empty":             nil,
		"d/nul":               []byte("a\x00b and some more"),
		"d/crashed.log":       append(make([]byte, 5000), "text after the hole"...),
		"d/latin1":            []byte("caf\xe9 cr\xe8me\x00 br\xfbl\xe9e"),
		"d/colour.log":        []byte("\x1b[1ma\x1b[0m\x1b[1mb\x1b[0m"),
		"d/image.png":         noise(2000),
		"d/named.png":         noise(2000),
		"d/paper":             []byte("%PDF-1.7\n"),
		"d/unmarked.md":       utf16(unicode.LittleEndian, unicode.IgnoreBOM, "some text"),
		"d/left-out/a.md":     []byte("a"),
		"d/.git/config":       []byte("a"),
		"d/.git/objects/a/bc": noise(99),
	} {
		write(t, path, content)
	}
	must(t, syscall.Mkfifo("d/pipe", 0o600), os.Symlink("..", "d/.hidden/up"), os.Symlink("nul", "d/alias"),
		os.Symlink("../outside.md", "d/out"), os.Symlink("loop", "d/loop"), os.Symlink("d", "again"))
	got := record(t.Context(), &Source{Paths: []string{"missing", "./d/", "again", "d/named.png", "d/.hidden", os.DevNull}})
	checkStatuses(t, got, map[string]string{
		"d/.hidden/a.md": "read", "d/empty": "read", "d/nul": "read", "d/crashed.log": "read", "d/latin1": "read",
		"d/colour.log": "read", "d/.git/config": "read",
		"d/image.png": "skipped: binary", "d/paper": "skipped: binary", "d/pipe": "skipped: device, pipe",
		"d/out": "skipped: link that leads outside", "d/loop": "skipped: link that leads nowhere",
		"d/left-out": "skipped: left out", "d/.git/objects": "skipped: Git",
		"d/named.png": "failed: this is binary", "d/unmarked.md": "failed: this is binary",
		"missing": "failed: no such file", os.DevNull: "failed: this is a device",
	})
}

type database string

func (d database) Read(_ context.Context, sink sources.Sink) {
	sink.Skip(&sources.Table{Source: string(d)}, "opened")
}

func TestSQLiteFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	header := append([]byte("SQLite format 3\x00"), noise(500)...)
	for path, content := range map[string][]byte{
		"d/store": header, "d/store-wal": noise(500), "d/store-shm": nil, "d/travel-journal": []byte("a"),
		"d/Thumbs.db": noise(500), "d/encrypted.sqlite": noise(500), "empty.db": nil, "store.gz": gzipped(header),
	} {
		write(t, path, content)
	}
	paths := []string{"d", "empty.db", "store.gz"}
	open := func(path string, _ bool) sources.Source { return database(path) }
	checkStatuses(t, record(t.Context(), &Source{Paths: paths, Stores: paths, OpenSQLite: open}), map[string]string{
		"d/store": "skipped: opened", "d/encrypted.sqlite": "skipped: opened", "empty.db": "failed: the file is empty",
		"d/store-wal": "skipped: read as part", "d/store-shm": "skipped: read as part", "d/travel-journal": "read",
		"d/Thumbs.db": "skipped: binary", "store.gz": "failed: a SQLite database cannot",
	})
	checkStatuses(t, record(t.Context(), &Source{Paths: []string{"d/store"}, Found: []string{"d/encrypted.sqlite"}}), map[string]string{
		"d/store": "failed: this is a SQLite database", "d/encrypted.sqlite": "skipped: SQLite database",
	})
}

func TestNamedPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	written := make(chan error)
	go func() { written <- os.WriteFile("pipe", []byte("words"), 0) }()
	if got := record(t.Context(), &Source{Paths: []string{"pipe"}})["pipe"]; got.String() != "1:1 words" {
		t.Errorf("the pipe is %s with %s", got.status, got)
	}
	must(t, <-written)
}

func TestCancelEndsTheWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	silent, writer := io.Pipe()
	defer writer.Close()
	go func() {
		_, _ = writer.Write([]byte("a")) // It returns once the source is reading.
		cancel()
	}()
	if got := record(ctx, &Source{Paths: []string{Stdin}, Stdin: silent})[Stdin]; !strings.HasPrefix(got.status, "failed") {
		t.Errorf("standard input is %s", got.status)
	}
}
