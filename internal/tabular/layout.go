package tabular

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

const (
	sampleRecords = 40
	longestName   = 64
	byteOrderMark = "\xef\xbb\xbf"
)

// Layout is how a table is written.
type Layout struct {
	// Delimiter is a comma, a semicolon or a tab.
	Delimiter byte
	// Start is the offset of the first record: it skips a UTF-8 byte order mark.
	Start int
	// Body is the offset of the first record of data. Titles and the header lie before it.
	Body int
	// Names has one entry for each column. They are empty where the table has no header.
	Names []string
	// Evident says that the text is a table whatever its file is called: the header is made of
	// identifiers, and most records are as wide as the header.
	Evident bool
}

// Detect works out the layout from the first records. Partial is as in [Reader].
func Detect(text []byte, partial bool) Layout {
	var (
		best  Layout
		score = -1
		start = len(text) - len(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	)
	for _, delimiter := range []byte{',', '\t', ';'} {
		reader := Reader{Data: text, Delimiter: delimiter, Offset: start, Partial: partial}
		if layout, fit := sample(&reader); fit > score {
			best, score = layout, fit
		}
	}
	return best
}

// Width counts the cells of a record up to its last one that is not empty.
func Width(cells []Cell) int {
	n := len(cells)
	for n > 0 && cells[n-1].Start == cells[n-1].End {
		n--
	}
	return n
}

type record struct {
	cells      []Cell
	start, end int
}

// sample returns the layout under the reader's delimiter, and a score for how well it fits.
func sample(reader *Reader) (layout Layout, score int) {
	layout = Layout{Delimiter: reader.Delimiter, Start: reader.Offset, Body: reader.Offset, Names: []string{""}}
	var records []record
	for len(records) < sampleRecords {
		start := reader.Offset
		cells, ok := reader.Next(nil)
		if !ok {
			break
		}
		if Width(cells) > 0 {
			records = append(records, record{cells, start, reader.Offset})
		}
	}
	split := 0
	for _, record := range records {
		if len(record.cells) > 1 {
			split++
		}
	}
	switch {
	case len(records) == 0:
		return layout, 0
	case split == 1 && len(records) > 1 && len(records[0].cells) == 1:
		return layout, 0 // One line happens to hold the character.
	}
	records = records[titleCount(reader.Data, records):]
	first := records[0]
	names, isHeader := headerNames(reader.Data, first.cells)
	layout.Names, layout.Body = names, first.start
	if isHeader {
		layout.Body = first.end
	}
	if len(names) == 1 {
		return layout, 1
	}
	if endInDelimiter(records[1:], len(names)) {
		layout.Names = append(layout.Names, "")
	}
	for _, record := range records {
		if len(record.cells) >= Width(first.cells) && Width(record.cells) <= len(names) {
			score++
		}
	}
	layout.Evident = isHeader && score > 1 && score*4 >= len(records)*3 && !slices.ContainsFunc(names, isPhrase)
	if isHeader && score*2 >= len(records) {
		score *= 4
	}
	return layout, (score + split) * min(len(names), 4)
}

// endInDelimiter reports whether most rows have one empty cell more than the header.
func endInDelimiter(rows []record, columns int) bool {
	n := 0
	for _, row := range rows {
		if len(row.cells) == columns+1 && Width(row.cells) <= columns {
			n++
		}
	}
	return n > 1 && n*2 > len(rows)
}

// titleCount counts the records above the table, which are narrower than most of its rows.
func titleCount(text []byte, records []record) int {
	var widths []int
	for _, record := range records {
		if width := Width(record.cells); width > 1 {
			widths = append(widths, width)
		}
	}
	if len(widths) == 0 {
		return 0
	}
	slices.Sort(widths)
	usual := widths[len(widths)/2]
	full := slices.IndexFunc(records, func(r record) bool { return Width(r.cells) >= usual })
	if _, isHeader := headerNames(text, records[full].cells); isHeader || full == 0 {
		return full
	}
	// The rows have surplus cells, so the header is narrower than they are.
	above := records[full-1].cells
	if _, isHeader := headerNames(text, above); isHeader && Width(above) > 1 {
		return full - 1
	}
	return full
}

// headerNames returns the cells as names, or as many empty names if they look like data.
// Names end up in reports, so a row of data must not pass for a header.
func headerNames(text []byte, cells []Cell) (names []string, isHeader bool) {
	names = make([]string, len(cells))
	odd := 0
	for i, cell := range cells {
		if cell.End-cell.Start > 4*longestName {
			odd++
			continue
		}
		name := strings.Join(strings.Fields(string(cell.AppendValue(nil, text))), " ")
		if name != "" && !isName(name) {
			odd++
			continue
		}
		names[i] = name
	}
	// Wide tables do have the odd column that is named by a year or a question.
	if odd*4 >= len(cells) && (odd*2 > len(cells) || !slices.ContainsFunc(names, isCommonName)) {
		return make([]string, len(cells)), false
	}
	return names, true
}

func isName(text string) bool {
	letters, digits := 0, 0
	for _, r := range text {
		switch {
		case unicode.IsLetter(r):
			letters++
		case unicode.IsDigit(r):
			digits++
		case strings.ContainsRune("@=:{\";,", r):
			return false
		}
	}
	return letters > 0 && letters <= longestName && digits <= 3 && strings.Count(text, " ") < 6
}

func isCommonName(name string) bool {
	return slices.Contains([]string{"id", "name", "key", "value", "content", "text", "email", "password"}, strings.ToLower(name))
}

func isPhrase(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	})
}
