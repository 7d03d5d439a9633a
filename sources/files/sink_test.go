package files

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memsweep/memsweep/sources"
)

// recorder is a sink that keeps all that it is given.
type recorder struct {
	mutex  sync.Mutex
	tables map[string]*recorded
}

type recorded struct {
	*sources.Table
	mutex   sync.Mutex
	status  string
	records int
	cells   []cell
}

type cell struct {
	sources.Place
	text  string
	aside bool
}

func record(ctx context.Context, source *Source) map[string]*recorded {
	sink := &recorder{tables: map[string]*recorded{}}
	source.Read(ctx, sink)
	return sink.tables
}

func (r *recorder) Workers() int                          { return 3 }
func (r *recorder) Excludes(path string) bool             { return filepath.Base(path) == "left-out" }
func (r *recorder) Expect(int64)                          {}
func (r *recorder) Note(string, string)                   {}
func (r *recorder) Begin(t *sources.Table) sources.Stream { return r.add(t, "open") }
func (r *recorder) Skip(t *sources.Table, reason string)  { r.add(t, "skipped: "+reason) }
func (r *recorder) Fail(t *sources.Table, err error)      { r.add(t, "failed: "+err.Error()) }

func (r *recorder) add(table *sources.Table, status string) *recorded {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.tables[table.Source] != nil {
		panic(table.Source + " is accounted for twice")
	}
	r.tables[table.Source] = &recorded{Table: table, status: status}
	return r.tables[table.Source]
}

func (r *recorded) Restart() { panic("files never restart") }

func (r *recorded) Selection() (all sources.Selection) {
	for i := range r.Columns {
		all.Columns = append(all.Columns, i)
	}
	return all
}

func (r *recorded) Scan(batch *sources.Batch) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !batch.Aside {
		r.records += len(batch.Cells) / max(len(r.Columns), 1)
	}
	for i, c := range batch.Cells {
		if c.End > c.Start {
			r.cells = append(r.cells, cell{batch.Places[i], string(batch.Bytes(c)), batch.Aside})
		}
	}
}

func (r *recorded) End(err error) {
	if r.status = "read"; err != nil {
		r.status = "failed: " + err.Error()
	}
	slices.SortStableFunc(r.cells, func(a, b cell) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
}

// String lists the cells. Those that belong to no record are in parentheses.
func (r *recorded) String() string {
	var cells []string
	for _, c := range r.cells {
		text := fmt.Sprintf("%d:%d %s", c.Line, c.Column, strings.TrimSpace(c.Path+" "+c.text))
		if c.aside {
			text = "(" + text + ")"
		}
		cells = append(cells, text)
	}
	return strings.Join(cells, " | ")
}

// markers lists the positions of the letter Q in the parts that the cells own.
func (r *recorded) markers() []position {
	var found []position
	for _, c := range r.cells {
		text, lead := c.text[:len(c.text)-c.Trail], c.Lead
		if c.Quoted {
			text = strings.ReplaceAll(text, `"`, `""`)
		}
		found = append(found, markersIn(text, position{c.Line, c.Column}, lead)...)
	}
	return found
}

func markersIn(text string, at position, from int) []position {
	var found []position
	for i, r := range text {
		if r == 'Q' && i >= from {
			found = append(found, at)
		}
		if at.column++; r == '\n' {
			at = position{at.line + 1, 1}
		}
	}
	return found
}

func write(t testing.TB, path string, content []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t *testing.T, name string, content []byte) *recorded {
	t.Helper()
	path := write(t, filepath.Join(t.TempDir(), name), content)
	return record(t.Context(), &Source{Paths: []string{path}})[path]
}

// split runs the readers on text that is already decoded.
func split(name, text string) *recorded {
	var in window
	in.reset(bytes.NewReader([]byte(text)))
	in.load(sampleSize)
	result := &recorded{Table: new(sources.Table)}
	fill := chooseFormat(&in, extension(name), result.Table)(result.Selection())
	result.End(sources.Pump(context.Background(), result, 2, fill))
	return result
}
