package redact

import (
	"bytes"

	"github.com/memsweep/memsweep/internal/tabular"
)

// findHeader returns the table that a line heads, if any, with its reader at the first record.
// first is the offset in the line of its first delimiter, or its length.
func (p *parser) findHeader(text []byte, at int, line []byte, first int) *table {
	above := text[:at]
	if bytes.HasPrefix(line, []byte(byteOrderMark)) {
		at, line, first = at+len(byteOrderMark), line[len(byteOrderMark):], first-len(byteOrderMark)
	}
	switch {
	case first == len(line):
		if hasFewWords(line, firstNameWords) && opensBlock(above) && isPlainName(line, firstNameWords) {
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

// opensBlock reports whether a text is blank or ends in a lead-in or a code fence. A single column
// counts only there.
func opensBlock(above []byte) bool {
	above = trimEnd(above)
	if len(above) == 0 {
		return true
	}
	// Most lines are ruled out without a search for their start.
	if tail := above[max(len(above)-longestColumnName, 0):]; tail[len(tail)-1] != ':' && bytes.IndexByte(tail, '`') < 0 && bytes.IndexByte(tail, '~') < 0 {
		return false
	}
	line := above[bytes.LastIndexAny(above, "\r\n")+1:]
	return line[len(line)-1] == ':' && line[0] > ' ' || isFence(bytes.TrimSpace(line))
}

// heading is what the cells of a line look like, if they are taken for the names of columns.
type heading struct {
	// names and odd count the cells that are not empty, and gaps the empty ones between them.
	names, odd, gaps int
	// spaced says that a space follows each delimiter, as in prose and in source code.
	spaced bool
}

func judgeHeading(text []byte, cells []tabular.Cell, delimiter byte) (h heading) {
	h.spaced = delimiter == ',' || delimiter == ';'
	for _, cell := range cells[1:] {
		h.spaced = h.spaced && (cell.Start == cell.End || text[cell.Start] == ' ')
	}
	for i, cell := range cells[:tabular.Width(cells)] {
		switch title := text[cell.Start:cell.End]; {
		case h.spaced && !isPlainName(title[min(i, 1, len(title)):], otherNameWords):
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
	reader := tabular.Reader{Data: text, Delimiter: delimiter, Offset: at}
	cells, ok := reader.Next(room[:0])
	if !ok || leastNames > 1 && len(cells) == 1 {
		return nil
	}
	h, line := judgeHeading(text, cells, delimiter), bytes.TrimSpace(text[at:reader.Offset])
	// Forms have questions for names and pivot tables have years, so odd cells only raise doubt.
	// Bars with no frame around them are as likely a union type or a grammar.
	doubtful := h.odd+h.gaps > 0 || delimiter == '|' && !bytes.HasPrefix(line, []byte("|"))
	isUnion := delimiter == '|' && doubtful && bytes.Contains(line, []byte(": "))
	if h.names == 0 || h.names+h.odd < leastNames || doubtful && isCode(line) || isUnion || isStatement(line) ||
		isIndentedCode(text, at, reader.Offset, delimiter) {
		return nil
	}
	t := table{reader: reader, header: line, spaced: h.spaced}
	first, found := t.firstRecord(len(cells))
	// Judging names is the dearest test, so it comes last.
	if !found || !t.bearsOut(first, len(cells), doubtful) {
		return nil
	}
	for i, cell := range cells {
		if title := bytes.TrimSpace(text[cell.Start:cell.End]); isColumnName(title) {
			if found := p.classify(title); found != (field{}) {
				if t.columns == nil {
					t.columns = make([]field, len(cells))
				}
				t.columns[i] = found
			}
		}
	}
	if t.columns == nil || first.cells == 1 && len(cells) > 1 && (t.columns[0].kind == 0 || t.isRemark(first.line, 1)) {
		return nil
	}
	confirmed := t // Only this copy is on the heap.
	return &confirmed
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
		return first.cells == width && !isCode(first.line) && t.header[len(t.header)-1] != t.reader.Delimiter
	case doubtful:
		return first.cells == width
	}
	return first.cells > 1 || !isCode(first.line)
}
