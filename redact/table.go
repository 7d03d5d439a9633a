package redact

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/memsweep/memsweep/internal/tabular"
)

// table is a run of records under a header that names a field. It can start on any line, since
// tools put prose, paths and code fences around their tables.
type table struct {
	reader  tabular.Reader
	header  []byte
	columns []field
	// spaced says that the header has a space after each delimiter, as prose would.
	spaced bool
}

// mixedText cuts up a layer that is not JSON as a whole: tables, and fragments between them.
func (p *parser) mixedText(l *layer) error {
	lineEnd := byte('\n')
	if bytes.IndexByte(l.text, lineEnd) < 0 {
		lineEnd = '\r'
	}
	var last *table
	text := withPlainTables(l.text)
	for done := 0; ; done = last.reader.Offset {
		if last = p.nextTable(text, done, lineEnd, last); last == nil {
			return p.fragments(l, done, len(l.text))
		}
		if err := p.fragments(l, done, last.reader.Offset); err != nil {
			return err
		}
		if last.reader.Delimiter != '|' {
			last.reader.Data = l.text // In any other table a box character is text.
		}
		p.records(l, last)
	}
}

// nextTable returns the first table from an offset on, at which the last one ended.
func (p *parser) nextTable(text []byte, from int, lineEnd byte, last *table) *table {
	for start, end := range possibleHeaders(text, from, lineEnd) {
		above := func() []byte {
			before := trimEnd(text[from:start])
			if len(before) == 0 && last != nil {
				return last.header
			}
			return before[bytes.LastIndexByte(before, lineEnd)+1:]
		}
		if t := p.findHeader(text, start, text[start:end], above); t != nil {
			return t
		}
	}
	return nil
}

// records cuts up the table's records, and leaves the reader at what follows them.
func (p *parser) records(l *layer, t *table) {
	var cells []tabular.Cell
	var scratch []byte
	for afterBreak := false; ; {
		start := t.reader.Offset
		var ok bool
		if cells, ok = t.reader.Next(cells[:0]); !ok {
			return
		}
		line := bytes.TrimSpace(t.reader.Data[start:t.reader.Offset])
		switch {
		case len(line) == 0:
			afterBreak = true
			continue
		case isRule(line):
			afterBreak = afterBreak || string(line) == "---"
			continue
		case isFence(line), isJSONLine(line) && len(cells) != len(t.columns), afterBreak && p.endsTable(t, cells, start):
			t.reader.Offset = start
			return
		case bytes.Equal(line, t.header), t.isRemark(line, len(cells)):
			l.add(start, l.text[start:t.reader.Offset], l.text[start:t.reader.Offset], plainCell, field{})
			afterBreak = line[len(line)-1] == ':'
		default:
			scratch, afterBreak = t.addCells(l, cells, scratch), false
		}
	}
}

// endsTable judges the first record after a blank line or another break.
func (p *parser) endsTable(t *table, cells []tabular.Cell, start int) bool {
	text := t.reader.Data
	line := bytes.TrimSpace(text[start:t.reader.Offset])
	if len(t.columns) == 1 {
		return !isShortPhrase(line) || isSentence(line)
	}
	if len(cells) == 1 || t.isRemark(line, len(cells)) {
		return true
	}
	if len(cells) != len(t.columns) {
		return p.readHeader(text, start, t.reader.Delimiter, 2) != nil
	}
	// A record such as "Ann,email" would pass for a header, but for what its personal cells hold.
	for i, cell := range cells {
		if title := bytes.TrimSpace(text[cell.Start:cell.End]); t.columns[i].kind != 0 && len(title) > 0 &&
			p.classify(title).kind == 0 && (title[0] < 'a' || title[0] > 'z' || !isColumnName(title)) {
			return false
		}
	}
	return p.readHeader(text, start, t.reader.Delimiter, 2) != nil
}

// isRemark tells a line such as "(2 rows)" from a record that is short of cells.
func (t *table) isRemark(line []byte, cells int) bool {
	switch {
	case cells == 1:
		first, _ := utf8.DecodeRune(line)
		return isSentence(line) && !isShortName(line) || len(t.columns) > 1 && !unicode.IsLetter(first) && first != '"'
	case t.reader.Delimiter == ',' && !t.spaced:
		return isSentence(line) && bytes.Count(line, []byte(", ")) == cells-1
	}
	return false
}

func (t *table) addCells(l *layer, cells []tabular.Cell, scratch []byte) []byte {
	surplus := max(tabular.Width(cells)-len(t.columns), 0)
	for i, cell := range cells {
		under, as := t.fieldAt(i, surplus), quotedCell
		if !cell.Quoted {
			as, cell = plainCell, trimCell(t.reader.Data, cell)
		}
		raw := l.text[cell.Start:cell.End]
		if under.kind != 0 && !cell.Quoted && isCutOff(l.text[cell.Start:]) {
			rest := bytes.TrimSpace(l.text[cell.Start:])[1:]
			l.add(cell.Start+1, rest, rest, plainCell, under)
			t.reader.Offset = len(l.text)
			break
		}
		text := raw
		if cell.Quoted && bytes.IndexByte(raw, '"') >= 0 {
			scratch = cell.AppendValue(scratch[:0], l.text)
			text = scratch
		}
		l.add(cell.Start, raw, text, as, under)
	}
	return scratch
}

// fieldAt returns the field of a cell. In a record with surplus cells, a delimiter was left
// unquoted somewhere, so a cell may belong to any of the columns that many places to its left.
func (t *table) fieldAt(i, surplus int) field {
	if surplus == 0 && i < len(t.columns) {
		return t.columns[i]
	}
	possible := t.columns[min(max(i-surplus, 0), len(t.columns)):min(i+1, len(t.columns))]
	if at := slices.IndexFunc(possible, func(f field) bool { return f.kind != 0 }); at >= 0 {
		return possible[at]
	}
	return field{}
}

func trimCell(text []byte, cell tabular.Cell) tabular.Cell {
	for cell.Start < cell.End && text[cell.Start] == ' ' {
		cell.Start++
	}
	for cell.Start < cell.End && text[cell.End-1] == ' ' {
		cell.End--
	}
	return cell
}
