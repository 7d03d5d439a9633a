package scanner

import (
	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/sources"
)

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
	for _, suspect := range w.screened.Suspects {
		cell := cellScan{value: batch.Bytes(batch.Cells[suspect.Cell]), place: placeOf(batch, suspect.Cell)}
		var err error
		if w.hits, err = w.run.Inspector.Examine(w.hits[:0], "", cell.value, suspect); len(w.hits) == 0 && err == nil {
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

// scanPieces scans the cells of a file that belong to no record.
func (w *worker) scanPieces(batch *sources.Batch) {
	in, suspects := w.run.Inspector, w.screened.Suspects
	for index := range batch.Cells {
		cell := cellScan{value: batch.Bytes(batch.Cells[index]), place: &batch.Places[index]}
		suspect, suspected := takeSuspect(&suspects, index)
		if field := cell.place.Path; !suspected && (field == "" || !in.IsLabel(field)) {
			continue
		}
		if batch.Aside {
			var err error
			w.hits, err = in.Examine(w.hits[:0], cell.place.Path, cell.value, suspect)
			w.failRecord(cell.place, err)
		} else {
			w.hits = in.ExamineText(w.hits[:0], cell.value, suspect)
		}
		if len(w.hits) == 0 {
			continue
		}
		w.setRecord(stores.Plain(), nil)
		for i := range w.hits {
			if start := w.hits[i].Span.Start; start >= cell.place.Lead && start < len(cell.value)-cell.place.Trail {
				w.collect(&cell, &w.hits[i], w.view, -1, true)
			}
		}
		w.emit()
	}
}
