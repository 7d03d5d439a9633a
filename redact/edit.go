package redact

import (
	"bufio"
	"io"
	"slices"

	"github.com/memsweep/memsweep/detectors"
)

// edit replaces a range with an entry's placeholder or, where id is -1, with a hyphen.
type edit struct {
	start, end, id int32
	// quote is set where a number gives way to the placeholder, which then needs quotation marks.
	quote int32
}

func (m *masker) replace(span detectors.Span, id int32, p *piece, quote string) {
	replacement := edit{start: int32(span.Start), end: int32(span.End), id: id}
	if p.is(jsonNumber) {
		if !slices.Contains(m.quotes, quote) {
			m.quotes = append(m.quotes, quote)
		}
		replacement.quote = int32(slices.Index(m.quotes, quote))
	}
	m.kindOfEntry(id).masked++
	m.edits = append(m.edits, replacement)
}

func (m *masker) defuse(text []byte, offset int) {
	if len(text) < len("[[PII:A:1]]") {
		return
	}
	for found := range placeholders(text) {
		colon := int32(offset + found.Start + len(placeholderOpen) - 1)
		m.edits = append(m.edits, edit{start: colon, end: colon + 1, id: -1})
	}
}

func (m *masker) apply(text []byte, edits []edit) []byte {
	const usualGrowth = 12
	if len(edits) == 0 {
		return text
	}
	out, done := make([]byte, 0, len(text)+usualGrowth*len(edits)), int32(0)
	for _, e := range edits {
		out, done = m.appendReplacement(append(out, text[done:e.start]...), e), e.end
	}
	return append(out, text[done:]...)
}

func (m *masker) write(w io.Writer, text []byte, edits []edit) error {
	// The writer keeps its first error for Flush.
	out, done := bufio.NewWriterSize(w, 64<<10), int32(0)
	for _, e := range edits {
		_, _ = out.Write(text[done:e.start])
		_, _ = out.Write(m.appendReplacement(out.AvailableBuffer(), e))
		done = e.end
	}
	_, _ = out.Write(text[done:])
	return out.Flush()
}

func (m *masker) appendReplacement(dst []byte, e edit) []byte {
	if e.id < 0 {
		return append(dst, '-')
	}
	quote, number := m.quotes[e.quote], m.entries[e.id].number
	if m.lender != nil {
		number = 0
	}
	return append(appendPlaceholder(append(dst, quote...), m.kindOfEntry(e.id).name, number), quote...)
}
