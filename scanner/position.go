package scanner

import (
	"bytes"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/sources"
)

// cursor turns offsets into lines and columns. Ascending offsets in one text take linear time in all.
type cursor struct {
	text                 []byte
	offset, line, column int
}

// at returns the position of an offset in a text that starts at the given place.
func (c *cursor) at(text []byte, offset int, start *sources.Place) (line, column int) {
	if !sameText(c.text, text) || offset < c.offset {
		*c = cursor{text: text, line: start.Line, column: start.Column}
	}
	passed := text[c.offset:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		c.line, c.column = c.line+bytes.Count(passed, []byte{'\n'}), 1
		passed = passed[last+1:]
	}
	c.offset, c.column = offset, c.column+utf8.RuneCount(passed)
	if start.Quoted {
		c.column += bytes.Count(passed, []byte{'"'})
	}
	return c.line, c.column
}

func sameText(a, b []byte) bool { return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] }

// AllowComment accepts the loose leads that start on its line of a file.
// It cannot accept a write-path hit, which the guard would reject all the same.
const AllowComment = "memsweep:allow"

// comments looks for [AllowComment], once in each line.
type comments struct {
	text  []byte
	line  detectors.Span
	found bool
}

func (c *comments) silences(hit *inspect.Hit) bool {
	if hit.Match.Tier != detectors.Loose {
		return false
	}
	text, at := hit.Text, hit.Match.Start
	if !sameText(c.text, text) || at < c.line.Start || at > c.line.End {
		rest, _, _ := bytes.Cut(text[at:], []byte{'\n'})
		c.text, c.line = text, detectors.Span{Start: bytes.LastIndexByte(text[:at], '\n') + 1, End: at + len(rest)}
		c.found = bytes.Contains(c.line.Of(text), []byte(AllowComment))
	}
	return c.found
}
