package scanner

import (
	"cmp"
	"errors"
	"sync"

	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// stream is the [sources.Stream] of one table.
type stream struct {
	run   *run
	table sources.Table
	// path is that of a file, and empty for a database.
	path string

	// The next five are set for [sources.Rows] only.
	view      *stores.View
	selection sources.Selection
	// slots describe the cells of a row.
	slots []slot
	// scanned and leftOut name the columns that can hold text.
	scanned, leftOut []string

	mu      sync.Mutex
	origins []*report.Origin
	ended   bool
	tally
}

// slot is one cell of every row.
type slot struct {
	// column is the index in the view's names.
	column int
	name   string
	// scanned is false for a cell that is read only to locate a finding. Its secrets are hidden, not reported.
	scanned bool
	// label says that the column's name announces a credential.
	label bool
}

// tally is the outcome of one batch, or of all so far.
type tally struct {
	slabs                              [][]finding
	rows, allowed, encrypted, progress int64
	err                                error
}

// finding adds what is needed to fold an index's copies.
type finding struct {
	report.Finding
	trace  trace
	folded bool
}

func newStream(r *run, table *sources.Table) *stream {
	s := &stream{run: r, table: *table}
	if table.Kind == sources.File {
		s.path = r.filter.local(table.Source)
	}
	if table.Shape != sources.Rows {
		return s
	}
	s.view = stores.OfTable(table)
	for i, column := range table.Columns {
		text := column.HoldsText && !column.Physical
		scanned := !column.Physical && r.filter.scans(table, column.Name) && text
		if scanned {
			s.scanned = append(s.scanned, column.Name)
		} else if text {
			s.leftOut = append(s.leftOut, column.Name)
		}
		if scanned || s.view.Needs(i) {
			s.selection.Columns = append(s.selection.Columns, i)
			s.slots = append(s.slots, slot{i, column.Name, scanned, r.Inspector.IsLabel(column.Name)})
		}
	}
	s.selection.Lookups = s.view.Lookups
	for i := range s.view.Lookups {
		s.slots = append(s.slots, slot{column: len(table.Columns) + i})
	}
	return s
}

// scansNothing reports whether the filters leave nothing of the table.
func (s *stream) scansNothing() bool {
	byColumn := len(s.run.Columns) > 0
	switch s.table.Shape {
	case sources.Rows:
		return len(s.scanned) == 0 && (byColumn || len(s.leftOut) > 0)
	case sources.Text:
		return byColumn
	}
	return false
}

func (s *stream) Selection() sources.Selection { return s.selection }

func (s *stream) Scan(batch *sources.Batch) {
	result := tally{err: errStopped}
	select {
	case w := <-s.run.idle:
		if s.run.ctx.Err() == nil {
			w, result = s.scanOn(w, batch)
		}
		s.run.idle <- w
	case <-s.run.ctx.Done():
	}
	s.run.advance(batch.Progress, 0)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.slabs = append(s.slabs, result.slabs...)
	s.rows += result.rows
	s.allowed += result.allowed
	s.encrypted += result.encrypted
	s.progress += batch.Progress
	s.fail(result.err)
}

// scanOn returns the worker for the next batch, or nil if a panic has left it in doubt.
func (s *stream) scanOn(w *worker, batch *sources.Batch) (next *worker, result tally) {
	defer func() {
		if recover() != nil {
			result.err = errPanic
		}
	}()
	if w == nil {
		w = newWorker(s.run)
	}
	result = w.scan(s, batch)
	return w, result
}

// fail keeps one error, and the same one in whatever order the batches are scanned.
func (t *tally) fail(err error) {
	if err != nil && (t.err == nil || err.Error() < t.err.Error()) {
		t.err = err
	}
}

func (s *stream) Restart() {
	s.mu.Lock()
	undone := s.progress
	s.tally = tally{}
	s.mu.Unlock()
	s.run.advance(-undone, 0)
}

func (s *stream) End(err error) {
	if errors.Is(err, sources.ErrWithdrawn) {
		s.Restart()
	} else if err != nil && s.run.ctx.Err() != nil {
		err = errStopped
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended, s.err = true, cmp.Or(err, s.err)
	if s.table.Shape == sources.Text {
		s.rows = 1
	}
}

// origin returns what the findings of one view share. The documents of a file can differ in their store.
func (s *stream) origin(view *stores.View) *report.Origin {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, origin := range s.origins {
		if origin.Store == view.Store {
			return origin
		}
	}
	origin := &report.Origin{
		Source: s.run.mask(s.table.Source), Table: s.run.mask(s.table.Name),
		Store: view.Store, UnstableKey: view.UnstableKey(),
	}
	s.origins = append(s.origins, origin)
	return origin
}

func (s *stream) entry(status report.Status, reason string) report.Coverage {
	entry := s.run.entry(&s.table, status, reason)
	entry.Narrowed = len(s.leftOut) > 0 || s.table.Shape == sources.Documents && len(s.run.Columns) > 0
	if s.view != nil {
		entry.Store = s.view.Store
	}
	return entry
}

func (s *stream) listing() report.Coverage {
	entry := s.entry(report.Listed, "")
	entry.Rows, entry.Bytes = s.table.Rows, s.table.Bytes
	for _, name := range s.scanned {
		entry.Columns = append(entry.Columns, s.run.mask(name))
	}
	return entry
}

// coverage accounts for the table, and for each column that a filter left out of it.
func (s *stream) coverage() []report.Coverage {
	if !s.ended {
		s.End(errAbandoned)
	}
	entry := s.entry(report.Read, "")
	if s.err != nil {
		entry = s.entry(report.Failed, s.err.Error())
	}
	entry.Rows, entry.Allowed, entry.Encrypted = s.rows, s.allowed, s.encrypted
	entries := []report.Coverage{entry}
	for _, name := range s.leftOut {
		column := s.run.entry(&s.table, report.Skipped, "column left out by --column or --exclude")
		// Each name is masked by itself, since the dot could join them into something else.
		column.Table = s.run.mask(column.Table.String() + "." + s.run.mask(name).String())
		entries = append(entries, column)
	}
	return entries
}
