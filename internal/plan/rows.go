package plan

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// rows is the [sources.Sink] that fetches the memories of a plan. It keeps only their cleaned text.
type rows struct {
	inspector *inspect.Inspector
	// ids and tables say what is wanted; reported names the sources that the report covers.
	ids              map[string]bool
	tables, reported map[report.Text]bool

	mu      sync.Mutex
	byID    map[string][]*row
	failure error
}

// row is a memory as a source holds it now.
type row struct {
	source, table report.Text
	id            string
	live          bool
	// replacement is nil if none of its text can be kept.
	replacement *Arguments
}

func readRows(ctx context.Context, rep *report.Report, memories []*memory, options Options) (*rows, error) {
	r := &rows{
		inspector: options.Inspector, byID: map[string][]*row{},
		ids: map[string]bool{}, tables: map[report.Text]bool{}, reported: map[report.Text]bool{},
	}
	for _, m := range memories {
		r.ids[m.id], r.tables[m.origin.Table] = true, true
	}
	for _, c := range rep.Coverage {
		r.reported[c.Source] = true
	}
	for _, source := range options.Sources {
		source.Read(ctx, r)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case r.failure != nil:
		return nil, r.failure
	case len(memories) > 0 && !slices.ContainsFunc(memories, func(m *memory) bool { return r.of(m) != nil }):
		return nil, errors.New("the sources hold none of the report's memories; name the store that was scanned, or scan again")
	}
	return r, nil
}

// of returns a memory's row, if there is exactly one. A source that the report does not name may
// be the same store by another name.
func (r *rows) of(m *memory) *row {
	var same, moved []*row
	for _, candidate := range r.byID[m.id] {
		switch {
		case !standsFor(m.origin.Table, candidate.table):
		case candidate.source == m.origin.Source:
			same = append(same, candidate)
		case !r.reported[candidate.source] || candidate.table.IsZero() != m.origin.Table.IsZero():
			moved = append(moved, candidate)
		}
	}
	if same == nil {
		same = moved
	}
	if len(same) != 1 {
		return nil
	}
	return same[0]
}

// standsFor reports whether a table can stand for the reported one: an export has no table's name.
func standsFor(reported, table report.Text) bool {
	return reported == table || reported.IsZero() || table.IsZero()
}

func (r *rows) mask(text string) report.Text { return report.Mask(r.inspector, text) }

func (*rows) Excludes(string) bool        { return false }
func (*rows) Workers() int                { return runtime.GOMAXPROCS(0) }
func (*rows) Expect(int64)                {}
func (*rows) Skip(*sources.Table, string) {}
func (*rows) Note(_, _ string)            {}

// Fail ignores the tables that hold no wanted memory.
func (r *rows) Fail(table *sources.Table, err error) {
	if table.Name != "" && !r.tables[r.mask(table.Name)] && table.Name != "memories" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		r.failure = fmt.Errorf("cannot read %s: %s", r.mask(table.Source), r.mask(err.Error()))
	}
}

func (r *rows) Begin(table *sources.Table) sources.Stream {
	s := &stream{rows: r, table: *table, source: r.mask(table.Source), name: r.mask(table.Name)}
	if len(r.ids) == 0 || table.Shape == sources.Text {
		return nil
	}
	if table.Shape == sources.Documents {
		return s
	}
	s.view = stores.OfTable(table)
	if !s.view.HoldsMemories() || !s.name.IsZero() && !r.tables[s.name] && !r.tables[report.Text{}] {
		return nil
	}
	for i, column := range table.Columns {
		if column.HoldsText || s.view.Needs(i) {
			s.selection.Columns = append(s.selection.Columns, i)
		}
	}
	return s
}

// stream fetches the wanted memories of one table or file.
type stream struct {
	rows         *rows
	table        sources.Table
	source, name report.Text
	// view is nil for documents, which each have their own.
	view      *stores.View
	selection sources.Selection

	mu    sync.Mutex
	found []*row
}

func (s *stream) Selection() sources.Selection { return s.selection }

func (s *stream) Scan(batch *sources.Batch) {
	switch {
	case batch.Aside:
	case s.view == nil:
		var document stores.Document
		for _, cell := range batch.Cells {
			if document.Read(&s.table, batch.Bytes(cell)); document.View.HoldsMemories() {
				s.take(document.View, document.Record)
			}
		}
	default:
		record := make(stores.Record, len(s.view.Names))
		for cells := range slices.Chunk(batch.Cells, s.selection.Width()) {
			record.Fill(batch, cells, s.selection)
			s.take(s.view, record)
		}
	}
}

func (s *stream) take(view *stores.View, record stores.Record) {
	columns, _ := view.ID(record)
	if len(columns) != 1 || !s.rows.ids[string(record[columns[0]])] {
		return
	}
	id := string(record[columns[0]])
	found := &row{s.source, s.name, id, view.State(record) == report.Live, replacement(s.rows.inspector, view, record, id)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, found)
}

func (s *stream) Restart() { s.found = nil }

func (s *stream) End(err error) {
	switch {
	case errors.Is(err, sources.ErrWithdrawn):
	case err != nil:
		s.rows.Fail(&sources.Table{Source: s.table.Source}, err)
	default:
		s.rows.mu.Lock()
		defer s.rows.mu.Unlock()
		for _, found := range s.found {
			s.rows.byID[found.id] = append(s.rows.byID[found.id], found)
		}
	}
}
