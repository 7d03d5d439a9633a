package redact

import (
	"bytes"

	"github.com/memsweep/memsweep/internal/tabular"
)

// findHeader returns the table that a line heads, if any, with its reader at the first record.
// A single column counts only where a block of text opens.
func (p *parser) findHeader(text []byte, at int, line []byte, opensBlock bool) *table {
	if bytes.HasPrefix(line, []byte(byteOrderMark)) {
		at, line = at+len(byteOrderMark), line[len(byteOrderMark):]
	}
	first := skipTo(&delimiters, line, 0)
	switch {
	case first == len(line):
		if opensBlock && isPlainName(line, firstNameWords) {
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
	for _, delimiter := range []byte("\t|;,") {
		if bytes.IndexByte(line[first:], delimiter) >= 0 {
			if t := p.readHeader(text, at, delimiter, 2); t != nil {
				return t
			}
		}
	}
	return nil
}

var delimiters = byteSet{'\t': 1, '|': 1, ';': 1, ',': 1}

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
	if !ok {
		return nil
	}
	h, line := judgeHeading(text, cells, delimiter), bytes.TrimSpace(text[at:reader.Offset])
	// Forms have questions for names and pivot tables have years, so odd cells only raise doubt.
	// Bars with no frame around them are as likely a union type or a grammar.
	doubtful := h.odd+h.gaps > 0 || delimiter == '|' && !bytes.HasPrefix(line, []byte("|"))
	isUnion := delimiter == '|' && doubtful && bytes.Contains(line, []byte(": "))
	if h.names == 0 || h.names+h.odd < leastNames || doubtful && isCode(line) || isUnion || isStatement(line) {
		return nil
	}
	var columns []field
	for i, cell := range cells {
		if title := bytes.TrimSpace(text[cell.Start:cell.End]); isColumnName(title) {
			if found := p.classify(title); found != (field{}) {
				columns = append(append(columns, make([]field, i-len(columns))...), found)
			}
		}
	}
	if columns == nil {
		return nil
	}
	columns = append(columns, make([]field, len(cells)-len(columns))...)
	t := &table{reader: reader, header: line, columns: columns, spaced: h.spaced}
	if !t.hasRecords(doubtful) {
		return nil
	}
	return t
}

// hasRecords reports whether what follows the header bears it out.
func (t *table) hasRecords(doubtful bool) bool {
	const mostBlank = 8
	reader, width := t.reader, len(t.columns)
	for range mostBlank {
		start := reader.Offset
		cells, ok := reader.Next(nil)
		line := bytes.TrimSpace(reader.Data[start:reader.Offset])
		switch {
		case !ok, len(line) == 0 && width == 1:
			return false
		case isRule(line), width > 1 && tabular.Width(cells) == 0:
		case width == 1:
			return reader.Data[start] > ' ' && !isCode(line)
		case t.spaced:
			return len(cells) == width && !isCode(line) && t.header[len(t.header)-1] != reader.Delimiter
		case doubtful:
			return len(cells) == width
		default:
			return len(cells) > 1 || t.columns[0].kind != 0 && !t.isRemark(line, 1) && !isCode(line)
		}
	}
	return false
}
