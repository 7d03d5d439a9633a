package files

import (
	"bytes"

	"github.com/memsweep/memsweep/internal/tabular"
	"github.com/memsweep/memsweep/sources"
)

// maxPadding keeps the cost linear: a row is filled up with nulls to at most this many times its width.
const maxPadding = 16

// rowSplitter makes a record of each row of a CSV or TSV file. Titles, the header and rows with
// surplus cells, whose columns cannot be told, are scanned as they are written.
type rowSplitter struct {
	in        *window
	delimiter byte
	width     int
	selection sources.Selection
	// preamble is the length of the titles and header, until they are delivered.
	preamble int
	cells    []tabular.Cell
	detour
}

func newRowSplitter(in *window, layout tabular.Layout, selection sources.Selection) *rowSplitter {
	return &rowSplitter{in: in, delimiter: layout.Delimiter, width: len(layout.Names), selection: selection, preamble: layout.Body}
}

func (s *rowSplitter) fill(batch *sources.Batch) error {
	in := s.in
	if s.follow(batch) {
		return nil
	}
	if s.preamble > 0 {
		batch.Aside = true
		s.addText(batch, s.preamble)
		s.preamble = 0
		return in.drained()
	}
	if len(in.bytes()) < sources.BatchSize/2 {
		in.load(sources.BatchSize)
	}
	for !batch.Full() && in.drained() == nil {
		length, ok := s.split(in.more())
		if !ok && len(batch.Cells) > 0 {
			break
		}
		if !ok && in.widen() {
			continue
		}
		if !ok {
			// A quotation mark that stays open for this long is taken for a stray one.
			if length, _ = s.split(false); length == len(in.bytes()) {
				s.current = (&textSplitter{in: in.line(), aside: true}).fill
				break
			}
		}
		if tabular.Width(s.cells) == 0 {
			in.skip(length)
			continue
		}
		if misfit := len(s.cells) > s.width || len(s.cells)*maxPadding < s.width; len(batch.Cells) == 0 {
			batch.Aside = misfit
		} else if batch.Aside != misfit {
			break
		}
		if batch.Aside {
			s.addText(batch, length)
		} else {
			s.addRow(batch, length)
		}
	}
	return in.drained()
}

// split finds the cells and the length of the row at the start of the window.
func (s *rowSplitter) split(partial bool) (length int, ok bool) {
	reader := tabular.Reader{Data: s.in.bytes(), Delimiter: s.delimiter, Partial: partial}
	s.cells, ok = reader.Next(s.cells[:0])
	for i := range s.cells {
		// Spaces that people type around a delimiter are no part of an id or a scope.
		if cell := &s.cells[i]; !cell.Quoted {
			value := bytes.TrimLeft(reader.Data[cell.Start:cell.End], " ")
			cell.Start = cell.End - len(value)
			cell.End = cell.Start + len(bytes.TrimRight(value, " "))
		}
	}
	return reader.Offset, ok
}

func (s *rowSplitter) addText(batch *sources.Batch, length int) {
	batch.Add(sources.TextCell, s.in.bytes()[:length])
	batch.Places = append(batch.Places, s.in.at.place())
	s.in.skip(length)
}

func (s *rowSplitter) addRow(batch *sources.Batch, length int) {
	row, passed := s.in.bytes(), 0
	for i := range s.selection.Width() {
		cell := tabular.Cell{Start: passed, End: passed}
		if i < len(s.selection.Columns) && s.selection.Columns[i] < len(s.cells) {
			cell = s.cells[s.selection.Columns[i]]
		}
		s.in.skip(cell.Start - passed)
		passed = cell.Start

		start, kind := len(batch.Data), sources.NullCell
		if !isNull(row[cell.Start:cell.End], cell.Quoted) {
			batch.Data, kind = cell.AppendValue(batch.Data, row), sources.TextCell
		}
		batch.Cells = append(batch.Cells, sources.Cell{Start: uint32(start), End: uint32(len(batch.Data)), Kind: kind})
		batch.Data = append(batch.Data, '\n')
		place := s.in.at.place()
		place.Quoted = cell.Quoted
		batch.Places = append(batch.Places, place)
	}
	s.in.skip(length - passed)
}

// isNull knows how Postgres, MySQL and spreadsheets export a missing value.
func isNull(value []byte, quoted bool) bool {
	return len(value) == 0 || !quoted && (string(value) == `\N` || string(value) == "NULL")
}
