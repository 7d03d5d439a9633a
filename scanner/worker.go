package scanner

import (
	"fmt"
	"slices"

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
	screened inspect.Screening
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
	spans := slices.Grow(w.spans[:0], len(batch.Cells))[:len(batch.Cells)]
	for i, cell := range batch.Cells {
		spans[i] = detectors.Span{Start: int(cell.Start), End: int(cell.End)}
	}
	w.spans = spans
	w.run.Inspector.Screen(&w.screened, batch.Data, w.spans)
	switch {
	case batch.Aside, s.table.Shape == sources.Text:
		w.scanPieces(batch)
	case s.table.Shape == sources.Documents:
		w.scanDocuments(batch)
	default:
		w.scanRows(batch)
	}
	if len(w.found) > 0 {
		w.tally.slabs = [][]finding{slices.Clone(w.found)}
	}
	return w.tally
}

// takeSuspect removes a cell from the front of an ascending list, and reports whether it was there.
func takeSuspect(list *[]inspect.Suspect, cell int) (suspect inspect.Suspect, ok bool) {
	if ok = len(*list) > 0 && (*list)[0].Cell == cell; ok {
		suspect, *list = (*list)[0], (*list)[1:]
	}
	return suspect, ok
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
