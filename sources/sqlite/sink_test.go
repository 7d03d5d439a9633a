//go:build cgo

package sqlite

import (
	"slices"
	"sync"

	"github.com/memsweep/memsweep/sources"
)

// recorder is a sink that keeps all it is given.
type recorder struct {
	workers int
	lookups map[string][]sources.Lookup
	// onScan runs before each batch is kept, with its number from 1.
	onScan func(batch int)
	// discard counts rows without keeping them.
	discard bool

	mu      sync.Mutex
	batches int
	tables  map[string]*recorded
	notes   []string
}

type recorded struct {
	sink     *recorder
	table    sources.Table
	rows     [][]string
	kinds    [][]sources.CellKind
	count    int
	restarts int
	skipped  string
	ended    bool
	err      error
}

func (*recorder) Excludes(string) bool { return false }

func (r *recorder) Workers() int { return max(r.workers, 1) }
func (r *recorder) Expect(int64) {}

func (r *recorder) add(table *sources.Table) *recorded {
	if r.tables == nil {
		r.tables = map[string]*recorded{}
	}
	if r.tables[table.Name] != nil {
		panic("accounted for twice: " + table.Name)
	}
	r.tables[table.Name] = &recorded{sink: r, table: *table}
	return r.tables[table.Name]
}

func (r *recorder) Begin(table *sources.Table) sources.Stream { return r.add(table) }
func (r *recorder) Skip(table *sources.Table, reason string)  { r.add(table).skipped = reason }
func (r *recorder) Fail(table *sources.Table, err error)      { r.add(table).err = err }
func (r *recorder) Note(_, text string)                       { r.notes = append(r.notes, text) }

func (t *recorded) Selection() sources.Selection {
	selection := sources.Selection{Lookups: t.sink.lookups[t.table.Name]}
	for i := range t.table.Columns {
		selection.Columns = append(selection.Columns, i)
	}
	return selection
}

func (t *recorded) Scan(batch *sources.Batch) {
	t.sink.mu.Lock()
	defer t.sink.mu.Unlock()
	if t.sink.batches++; t.sink.onScan != nil {
		t.sink.onScan(t.sink.batches)
	}
	width := t.Selection().Width()
	if t.count += len(batch.Cells) / width; t.sink.discard {
		return
	}
	for cells := range slices.Chunk(batch.Cells, width) {
		row, kinds := make([]string, width), make([]sources.CellKind, width)
		for i, cell := range cells {
			row[i], kinds[i] = string(batch.Bytes(cell)), cell.Kind
		}
		t.rows, t.kinds = append(t.rows, row), append(t.kinds, kinds)
	}
}

func (t *recorded) Restart() {
	t.rows, t.kinds, t.count = nil, nil, 0
	t.restarts++
}

func (t *recorded) End(err error) { t.ended, t.err = true, err }
