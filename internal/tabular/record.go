// Package tabular splits CSV and TSV text into cells, and ties each cell to its raw bytes.
//
// It rejects nothing. Only delimiters, line ends, a cell's enclosing quotation marks and the spaces
// around those lie outside every cell, so a caller that looks at all cells has seen all the text.
package tabular

import "bytes"

// MaxCells is the width of a spreadsheet. What a record has beyond it is one more cell, as written.
const MaxCells = 16384

// Cell is the byte range [Start, End) of a value, without its enclosing quotation marks.
type Cell struct {
	Start, End int
	// Quoted says that the value is enclosed, so that each of its quotation marks is written twice.
	Quoted bool
}

// AppendValue appends the text that the cell of data stands for. dst may end at the cell's start.
func (c Cell) AppendValue(dst, data []byte) []byte {
	raw := data[c.Start:c.End]
	for c.Quoted {
		quote := bytes.IndexByte(raw, '"')
		if quote < 0 {
			break
		}
		dst, raw = append(dst, raw[:quote+1]...), raw[quote+2:]
	}
	return append(dst, raw...)
}

// Reader yields the records of Data in order. A record ends with LF, CRLF or CR, and an empty line
// is a record of one empty cell. A quotation mark that does not enclose a whole cell is plain text.
type Reader struct {
	Data      []byte
	Delimiter byte
	// Offset is where the next record starts.
	Offset int
	// Partial says that the text goes on after Data, so a record that touches its end is held back.
	Partial bool

	// lineEnd is the first line end at or after the last unquoted cell, which saves a search per cell.
	lineEnd int
}

// Next appends the cells of the next record to dst. It reports false when no whole record is left.
func (r *Reader) Next(dst []Cell) ([]Cell, bool) {
	if r.Offset >= len(r.Data) {
		return dst, false
	}
	r.lineEnd = -1
	for cells, at := dst, r.Offset; ; {
		cell, end, enclosed := r.quoted(at)
		if !enclosed {
			end = r.unquotedEnd(at)
			cell = Cell{Start: at, End: end}
		}
		switch count := len(cells) - len(dst); {
		case count < MaxCells:
			cells = append(cells, cell)
		case count == MaxCells:
			cells = append(cells, Cell{Start: at, End: end})
		default:
			cells[len(cells)-1].End = end
		}
		at = end + 1
		switch {
		case r.Partial && (end == len(r.Data) || at == len(r.Data) && r.Data[end] == '\r'):
			return dst, false
		case end == len(r.Data):
			at = end
		case r.Data[end] == r.Delimiter:
			continue
		case r.Data[end] == '\r' && at < len(r.Data) && r.Data[at] == '\n':
			at++
		}
		r.Offset = at
		return cells, true
	}
}

// quoted reads an enclosed cell and returns the offset of what ends it.
func (r *Reader) quoted(at int) (cell Cell, end int, ok bool) {
	data := r.Data
	if at = r.skipSpaces(at); at == len(data) || data[at] != '"' {
		return Cell{}, 0, false
	}
	for end = at + 1; ; end += 2 {
		quote := bytes.IndexByte(data[end:], '"')
		if quote < 0 {
			return Cell{}, len(data), r.Partial
		}
		if end += quote; end+1 == len(data) || data[end+1] != '"' {
			break
		}
	}
	cell = Cell{Start: at + 1, End: end, Quoted: true}
	end = r.skipSpaces(end + 1)
	return cell, end, end == len(data) || data[end] == r.Delimiter || data[end] == '\n' || data[end] == '\r'
}

func (r *Reader) skipSpaces(at int) int {
	for at < len(r.Data) && r.Data[at] == ' ' {
		at++
	}
	return at
}

func (r *Reader) unquotedEnd(at int) int {
	if r.lineEnd < at {
		r.lineEnd = at + lineLength(r.Data[at:])
	}
	return at + lengthBefore(r.Data[at:r.lineEnd], r.Delimiter)
}

// lineLength searches in steps, or text that lacks one kind of line end would cost quadratic time.
func lineLength(text []byte) int {
	const step = 1024
	for at := 0; at < len(text); at += step {
		part := text[at:min(at+step, len(text))]
		if n := lengthBefore(part[:lengthBefore(part, '\n')], '\r'); n < len(part) {
			return at + n
		}
	}
	return len(text)
}

func lengthBefore(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}
