package scanner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/internal/unpack"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// worker holds the memory for scanning one batch at a time, so that clean records allocate nothing.
type worker struct {
	run      *run
	unpacker *unpack.Unpacker
	prints   *report.Fingerprinter

	shown     cache[report.Text]
	labels    cache[bool]
	detectors map[*detectors.Rule]*report.Detector

	// These describe the batch.
	stream   *stream
	spans    []detectors.Span
	screened []int
	found    []finding
	tally    tally

	// These describe the record.
	view     *stores.View
	origin   *report.Origin
	record   stores.Record
	row      stores.Record
	document stores.Document
	hits     []inspect.Hit
	pending  []pending
	secrets  []byte
	scratch  []byte
	key      []byte
}

func newWorker(r *run) *worker {
	return &worker{
		run: r, unpacker: unpack.New(r.Inspector), prints: r.Key.Fingerprinter(),
		shown: cache[report.Text]{}, labels: cache[bool]{}, detectors: map[*detectors.Rule]*report.Detector{},
	}
}

func (w *worker) scan(s *stream, batch *sources.Batch) tally {
	w.stream, w.view, w.tally, w.found = s, nil, tally{}, w.found[:0]
	w.spans = w.spans[:0]
	for _, cell := range batch.Cells {
		w.spans = append(w.spans, detectors.Span{Start: int(cell.Start), End: int(cell.End)})
	}
	w.screened = w.run.Inspector.Screen(w.screened[:0], batch.Data, w.spans)
	switch s.table.Shape {
	case sources.Rows:
		w.scanRows(batch)
	case sources.Documents:
		w.scanDocuments(batch)
	case sources.Text:
		w.scanText(batch)
	}
	if len(w.found) > 0 {
		w.tally.slabs = [][]finding{slices.Clone(w.found)}
	}
	return w.tally
}

func (w *worker) scanRows(batch *sources.Batch) {
	s := w.stream
	if len(s.slots) == 0 {
		return
	}
	w.row = append(w.row[:0], make(stores.Record, len(s.view.Names))...)
	_, paired := s.view.Pair()
	everyRow := paired >= 0 || s.view.Encrypts()
	screened := w.screened
	for first := 0; first < len(batch.Cells); first += len(s.slots) {
		cells := batch.Cells[first : first+len(s.slots)]
		if everyRow {
			w.readRow(batch, cells)
			w.tally.encrypted += s.view.Encrypted(w.row)
		}
		var failed error
		for i, cell := range cells {
			slot, value := &s.slots[i], batch.Bytes(cell)
			suspect := len(screened) > 0 && screened[0] == first+i
			if suspect {
				screened = screened[1:]
			}
			if cell.Kind == sources.ScalarCell || len(value) == 0 {
				continue
			}
			field := slot.name
			if slot.column == paired {
				field = w.pairLabel(field)
			}
			var err error
			switch {
			case unpack.Needed(cell.Kind, value):
				w.hits, err = w.unpacker.Value(w.hits[:0], field, value)
			case suspect || slot.label || field != slot.name:
				w.hits, err = w.run.Inspector.Value(w.hits[:0], field, value)
			default:
				continue
			}
			if err != nil && slot.scanned {
				failed = fmt.Errorf("column %s: %w", w.run.mask(slot.name), err)
			}
			if len(w.hits) > 0 {
				w.collectCell(slot, field, value, placeOf(batch, first+i))
			}
		}
		if len(w.pending) > 0 || failed != nil {
			w.readRow(batch, cells)
			w.setRecord(s.view, w.row)
			w.failRecord(placeOf(batch, first), failed)
			w.emit()
		}
		w.tally.rows++
	}
}

func (w *worker) readRow(batch *sources.Batch, cells []sources.Cell) {
	for i, cell := range cells {
		var value []byte
		if cell.Kind != sources.NullCell {
			value = batch.Bytes(cell)
		}
		w.row[w.stream.slots[i].column] = value
	}
}

// pairLabel returns the name that the row gives its value if that announces a credential, else field.
func (w *worker) pairLabel(field string) string {
	name, _ := w.stream.view.Pair()
	if !w.labels.get(w.row[name], w.run.Inspector.IsLabel) {
		return field
	}
	return string(w.row[name])
}

func (w *worker) collectCell(slot *slot, field string, value []byte, place *sources.Place) {
	cell := cellScan{value: value, place: place}
	for i := range w.hits {
		hit := &w.hits[i]
		if field != slot.name {
			hit.Field = slot.name + strings.TrimPrefix(hit.Field, field)
		}
		w.collect(&cell, hit, w.stream.view, slot.column, slot.scanned)
	}
}

func (w *worker) scanDocuments(batch *sources.Batch) {
	w.tally.rows += int64(len(batch.Cells))
	table, filter := &w.stream.table, w.run.filter
	for _, cell := range batch.Cells {
		if filter.columns.allMatched() {
			break
		}
		w.document.Read(table, batch.Bytes(cell))
		for _, name := range w.document.View.Names {
			filter.scans(table, name)
		}
	}
	for _, index := range w.screened {
		cell := cellScan{value: batch.Bytes(batch.Cells[index]), place: placeOf(batch, index)}
		var err error
		if w.hits, err = w.run.Inspector.Value(w.hits[:0], "", cell.value); len(w.hits) == 0 && err == nil {
			continue
		}
		w.document.Read(table, cell.value)
		w.setRecord(w.document.View, w.document.Record)
		// A record with an id of its own is named by that, as it is in its table.
		if id, _ := w.view.ID(w.record); len(id) == 0 && cell.place != nil {
			cell.path = cell.place.Path
		}
		for i := range w.hits {
			column := w.document.ColumnAt(w.hits[i].Span.Start)
			w.collect(&cell, &w.hits[i], w.view, column, column < 0 || filter.scans(table, w.view.Names[column]))
		}
		w.failRecord(cell.place, err)
		w.emit()
	}
}

func (w *worker) scanText(batch *sources.Batch) {
	for _, index := range w.screened {
		cell := cellScan{value: batch.Bytes(batch.Cells[index]), place: &batch.Places[index]}
		if w.hits = w.run.Inspector.Text(w.hits[:0], "", cell.value); len(w.hits) == 0 {
			continue
		}
		w.setRecord(stores.OfMembers(&w.stream.table, nil), nil)
		for i := range w.hits {
			if start := w.hits[i].Span.Start; start >= cell.place.Lead && start < len(cell.value)-cell.place.Trail {
				w.collect(&cell, &w.hits[i], w.view, -1, true)
			}
		}
		w.emit()
	}
}

func (w *worker) setRecord(view *stores.View, record stores.Record) {
	if w.view != view {
		w.view, w.origin = view, w.stream.origin(view)
	}
	w.record = record
}

// failRecord fails the table, and says which record passed a limit.
func (w *worker) failRecord(place *sources.Place, err error) {
	switch {
	case err == nil:
	case place != nil:
		w.tally.fail(fmt.Errorf("line %d: %w", place.Line, err))
	default:
		w.tally.fail(fmt.Errorf("row %s, %w", w.showID(), err))
	}
}

func placeOf(batch *sources.Batch, cell int) *sources.Place {
	if len(batch.Places) == 0 {
		return nil
	}
	return &batch.Places[cell]
}

// cache remembers what was computed for short texts that repeat, such as scopes and field names.
type cache[T any] map[string]T

func (c cache[T]) get(text []byte, compute func(string) T) T {
	const entries, length = 4096, 256
	value, ok := c[string(text)]
	if ok {
		return value
	}
	key := string(text)
	value = compute(key)
	if len(c) == entries {
		clear(c)
	}
	if len(key) <= length {
		c[key] = value
	}
	return value
}
