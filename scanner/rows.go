package scanner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/internal/unpack"
	"github.com/memsweep/memsweep/sources"
)

func (w *worker) scanRows(batch *sources.Batch) {
	s := w.stream
	if len(s.slots) == 0 {
		return
	}
	w.row = append(w.row[:0], make(stores.Record, len(s.view.Names))...)
	_, paired := s.view.Pair()
	everyRow := paired >= 0 || s.view.Encrypts()
	labelled := slices.ContainsFunc(s.slots, func(s slot) bool { return s.label })
	suspects := w.screened.Suspects
	w.tally.rows += int64(len(batch.Cells) / len(s.slots))
	for first := 0; first < len(batch.Cells); first += len(s.slots) {
		cells := batch.Cells[first : first+len(s.slots)]
		suspected := len(suspects) > 0 && suspects[0].Cell < first+len(cells)
		if !everyRow && !labelled && !suspected && !anyPacked(batch.Data, cells) {
			continue
		}
		if everyRow {
			w.row.Fill(batch, cells, s.selection)
			w.tally.encrypted += s.view.Encrypted(w.row)
		}
		var failed error
		for i, cell := range cells {
			slot, value := &s.slots[i], batch.Bytes(cell)
			suspect, suspected := takeSuspect(&suspects, first+i)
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
			case suspected || slot.label || field != slot.name:
				w.hits, err = w.run.Inspector.Examine(w.hits[:0], field, value, suspect)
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
			w.row.Fill(batch, cells, s.selection)
			w.setRecord(s.view, w.row)
			w.failRecord(placeOf(batch, first), failed)
			w.emit()
		}
	}
}

func anyPacked(data []byte, cells []sources.Cell) bool {
	for _, cell := range cells {
		if unpack.Needed(cell.Kind, data[cell.Start:cell.End]) {
			return true
		}
	}
	return false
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
