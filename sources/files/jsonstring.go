package files

import (
	"bytes"
	"io"
	"slices"

	"github.com/memsweep/memsweep/sources"
)

// longString returns the reader of a JSON string that is too large to be one cell. The window is
// just past its opening quotation mark. Each piece is delivered as a JSON string of its own.
func longString(in *window, path string) filler {
	pieces := textSplitter{in: &window{from: &stringReader{in: in}, at: in.at}, aside: true, escaped: true}
	return func(batch *sources.Batch) error {
		err := pieces.fill(batch)
		batch.Data = append(slices.Insert(batch.Data, 0, '"'), '"')
		batch.Cells[0].End += 2
		place := &batch.Places[0]
		place.Column, place.Lead, place.Trail, place.Path = place.Column-1, place.Lead+1, place.Trail+1, path
		return err
	}
}

// stringReader consumes a window up to and including the quotation mark that ends a JSON string.
type stringReader struct {
	in *window
	// escaping is set after an odd number of backslashes.
	escaping bool
}

func (r *stringReader) Read(p []byte) (int, error) {
	text := r.in.peek(len(p))
	for i, c := range text {
		if c == '"' && !r.escaping {
			r.in.skip(i + 1)
			return copy(p, text[:i]), io.EOF
		}
		r.escaping = c == '\\' && !r.escaping
	}
	r.in.skip(len(text))
	return copy(p, text), r.in.drained()
}

// escapeStart moves an offset in the inside of a JSON string back, to where it splits no escape.
func escapeStart(text []byte, at int) int {
	const longestEscape = len(`\u0000`)
	from := max(at-longestEscape+1, 0)
	last := bytes.LastIndexByte(text[from:at], '\\')
	if last < 0 {
		return at
	}
	at = from + last
	return at - (at-len(bytes.TrimRight(text[:at], `\`)))%2
}
