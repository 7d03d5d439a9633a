package redact

import (
	"bytes"
	"slices"

	"github.com/memsweep/memsweep/internal/tabular"
)

// findHeader returns the table that a line heads, if any, with its reader at the first record.
// above returns the last line before it that is not blank.
func (p *parser) findHeader(text []byte, at int, line []byte, above func() []byte) *table {
	if rest, found := bytes.CutPrefix(line, []byte(byteOrderMark)); found {
		at, line = at+len(byteOrderMark), rest
	}
	first := 0
	for first < len(line) && !isDelimiter[line[first]] {
		first++
	}
	switch {
	case first == len(line):
		// In this order, or each of a run of blank lines would look back over all the others.
		if isPlainName(line, firstNameWords) && opensBlock(above()) {
			return p.readHeader(text, at, 0, 1)
		}
		return nil
	case isOneOf(line[first], ",;") && (first+1 == len(line) || line[first+1] == ' '):
		if !isPlainName(line[:first], firstNameWords) {
			return nil
		}
	default:
		// A lead-in may share the header's line: "Rows: name,age".
		if colon := bytes.LastIndex(line[:first], []byte(": ")); colon >= 0 && line[0] > ' ' && line[first] != '|' {
			skipped := colon + len(": ")
			at, line, first = at+skipped, line[skipped:], first-skipped
		}
		if !isShortPhrase(line[:first]) {
			return nil
		}
	}
	for _, delimiter := range []byte(delimiters) {
		if bytes.IndexByte(line[first:], delimiter) >= 0 {
			if t := p.readHeader(text, at, delimiter, 2); t != nil {
				return t
			}
		}
	}
	return nil
}

// delimiters are in the order in which they are tried.
const delimiters = "\t|;,"

var isDelimiter = byteSet(delimiters)

// opensBlock reports whether a line is a lead-in or a code fence, or none at all. A single column
// counts only after such a one.
func opensBlock(line []byte) bool {
	switch {
	case len(line) == 0:
		return true
	case line[0] <= ' ':
		return isFence(bytes.TrimSpace(line[:min(len(line), longestColumnName)]))
	}
	return line[len(line)-1] == ':' || isFence(line)
}

// isSpaced reports whether a space follows each delimiter, as in prose and in source code.
func isSpaced(text []byte, cells []tabular.Cell, delimiter byte) bool {
	for _, cell := range cells[1:] {
		if cell.Start < cell.End && text[cell.Start] != ' ' {
			return false
		}
	}
	return delimiter == ',' || delimiter == ';'
}

// heading counts the cells of a line, taken for the names of columns: names and odd those that are
// not empty, and gaps the empty ones between them.
type heading struct{ names, odd, gaps int }

func judgeHeading(text []byte, cells []tabular.Cell, spaced bool) (h heading) {
	for i, cell := range cells[:tabular.Width(cells)] {
		switch title := text[cell.Start:cell.End]; {
		case spaced && !isPlainName(title[min(i, 1, len(title)):], otherNameWords):
			return heading{}
		case len(bytes.TrimSpace(title)) == 0:
			h.gaps += min(i, 1)
		case isColumnName(bytes.TrimSpace(title)):
			h.names++
		default:
			h.odd++
		}
	}
	return h
}

func (p *parser) readHeader(text []byte, at int, delimiter byte, leastNames int) *table {
	var room [16]tabular.Cell
	var t table
	t.reader.Data, t.reader.Delimiter, t.reader.Offset = text, delimiter, at
	cells, ok := t.reader.Next(room[:0])
	if !ok || leastNames > 1 && len(cells) == 1 {
		return nil
	}
	// The tests run from the cheapest to the dearest.
	t.spaced = isSpaced(text, cells, delimiter)
	h := judgeHeading(text, cells, t.spaced)
	if h.names == 0 || h.names+h.odd < leastNames {
		return nil
	}
	t.header = bytes.TrimSpace(text[at:t.reader.Offset])
	// Bars with no frame around them are as likely a union type or a grammar.
	unframed := delimiter == '|' && !bytes.HasPrefix(t.header, []byte("|"))
	// Forms have questions for names and pivot tables have years, so odd cells only raise doubt.
	doubtful := h.odd+h.gaps > 0 || unframed
	if doubtful && isCode(t.header) {
		return nil
	}
	first, found := t.firstRecord(len(cells))
	if !found || !t.bearsOut(first, len(cells), unframed) || doubtful && first.cells != len(cells) {
		return nil
	}
	if !slices.ContainsFunc(cells, func(cell tabular.Cell) bool { return p.fields.concerns(columnName(text, cell)) }) {
		return nil
	}
	isUnion := delimiter == '|' && doubtful && bytes.Contains(t.header, []byte(": "))
	if isUnion || isStatement(t.header) || isIndentedCode(text, at, t.reader.Offset, delimiter) {
		return nil
	}
	t.columns = make([]field, len(cells))
	for i, cell := range cells {
		if name := columnName(text, cell); name != nil {
			t.columns[i] = p.classify(name)
		}
	}
	if first.cells == 1 && len(cells) > 1 && (t.columns[0].kind == 0 || t.isRemark(first.line, 1)) {
		return nil
	}
	confirmed := t // Only this copy is on the heap.
	return &confirmed
}

// columnName returns the text of a header's cell, or nil if that is no name.
func columnName(text []byte, cell tabular.Cell) []byte {
	if title := bytes.TrimSpace(text[cell.Start:cell.End]); isColumnName(title) {
		return title
	}
	return nil
}

// record is the outline of one.
type record struct {
	line     []byte
	cells    int
	indented bool
}

// firstRecord returns what follows a header of so many cells, past blank lines and rules.
func (t *table) firstRecord(width int) (record, bool) {
	const mostBlank = 8
	var room [16]tabular.Cell
	reader := t.reader
	for range mostBlank {
		start := reader.Offset
		cells, ok := reader.Next(room[:0])
		line := bytes.TrimSpace(reader.Data[start:reader.Offset])
		if !ok || len(line) == 0 && width == 1 {
			break
		}
		if !isRule(line) && (width == 1 || tabular.Width(cells) > 0) {
			return record{line: line, cells: len(cells), indented: reader.Data[start] <= ' '}, true
		}
	}
	return record{}, false
}

// bearsOut reports whether a record can be the first under the header.
func (t *table) bearsOut(first record, width int, doubtful bool) bool {
	switch {
	case width == 1:
		return !first.indented && !isCode(first.line)
	case t.spaced:
		return first.cells == width && !isCode(first.line) && !bytes.HasSuffix(t.header, []byte{t.reader.Delimiter})
	case doubtful:
		return first.cells == width
	}
	return first.cells > 1 || !isCode(first.line)
}
