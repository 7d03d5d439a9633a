package redact

import (
	"bytes"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// layer is a text, cut into the pieces that can be masked. What lies between them is syntax.
type layer struct {
	text   []byte
	pieces []piece
	inner  []*layer
	// fields counts the pieces that are under one.
	fields int
}

// piece is a range of a layer: a JSON leaf, a cell or a stretch of prose.
type piece struct {
	start, end int32
	// inner is set, as an index from 1, where the piece has escapes or a structure of its own.
	inner int32
	field
	role role
}

type role uint8

const (
	prose role = iota
	jsonString
	jsonNumber
	// name is a JSON key or a column's name.
	name
	plainCell
	quotedCell
	// singleQuoted is a string as Python and JavaScript print it.
	singleQuoted
	// detail marks a value that has a key of its own below the personal one.
	detail role = 1 << 7
)

func (p *piece) span() detectors.Span { return detectors.Span{Start: int(p.start), End: int(p.end)} }

func (p *piece) is(r role) bool { return p.role&^detail == r }

// value returns what a piece stands for.
func (l *layer) value(p *piece) []byte {
	if p.inner != 0 {
		return l.inner[p.inner-1].text
	}
	return l.text[p.start:p.end]
}

// parser cuts up the parts of one call.
type parser struct {
	classifier
	hasPatterns         bool
	leaves, fieldValues int
}

// parse cuts up a text and the layers inside it. With isJSON the text must be JSON.
func (p *parser) parse(l *layer, isJSON bool, depth int) error {
	if depth > MaxLayers {
		return ErrTooDeep
	}
	parsed, err := p.wholeJSON(l, isJSON)
	if err == nil && !parsed {
		err = p.mixedText(l)
	}
	p.fieldValues += l.fields
	if p.leaves += len(l.pieces); err == nil && p.leaves > MaxLeaves {
		err = ErrTooLarge
	}
	for i := 0; err == nil && len(l.inner) > 0 && i < len(l.pieces); i++ {
		if found := &l.pieces[i]; found.inner != 0 && found.kind == 0 {
			inner := l.inner[found.inner-1]
			if found.is(name) {
				inner.pieces = []piece{{end: int32(len(inner.text)), role: name}}
			} else {
				err = p.parse(inner, false, depth+1)
			}
		}
	}
	return err
}

// add appends the piece that starts at an offset. It is written as raw and stands for text.
func (l *layer) add(start int, raw, text []byte, as role, under field) {
	const sampleSize = 256
	if len(raw) == 0 || len(l.pieces) > MaxLeaves {
		return
	}
	if len(l.pieces) == cap(l.pieces) && len(l.pieces) >= sampleSize {
		// The rest of the text is probably as dense as its start.
		expected := len(l.pieces) * (len(l.text) - start) / max(start, 1)
		l.pieces = slices.Grow(l.pieces, min(expected+expected/8, 64*len(l.pieces), MaxLeaves))
	}
	if under.kind != 0 {
		l.fields++
	}
	added := piece{start: int32(start), end: int32(start + len(raw)), role: as, field: under}
	escaped := len(text) != len(raw)
	if escaped || under.kind == 0 && as != prose && as != name && mayHaveStructure(text) {
		inner := &layer{text: raw}
		if escaped {
			inner.text = bytes.Clone(text) // Callers reuse its memory.
		}
		l.inner = append(l.inner, inner)
		added.inner = int32(len(l.inner))
	}
	l.pieces = append(l.pieces, added)
}

// mayHaveStructure reports whether a text has the lines of a table or the quoted values of JSON.
func mayHaveStructure(text []byte) bool {
	if len(text) < len(`a:"b`) {
		return false
	}
	return bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '"') >= 0 ||
		bytes.IndexByte(text, '\'') >= 0 && bytes.IndexByte(text, ':') >= 0
}

// offsets returns a map from ascending offsets in a piece's value to offsets in the layer.
func (l *layer) offsets(p *piece) func(int) int {
	raw, start := l.text[p.start:p.end], int(p.start)
	switch {
	case len(l.value(p)) == len(raw):
		return func(i int) int { return start + i }
	case !p.is(quotedCell):
		inString := (&jsonwalk.Leaf{Raw: raw, Start: start}).Offsets()
		return inString.Raw
	}
	inRaw, inValue := 0, 0
	return func(i int) int {
		for ; inValue < i; inValue++ {
			if raw[inRaw] == '"' {
				inRaw++
			}
			inRaw++
		}
		return start + inRaw
	}
}

// quote returns how the top layer spells a quotation mark inside the piece, given how it spells
// one around it. That doubles with each layer, so deep down a masked number goes without.
func (p *piece) quote(around string) string {
	const longest = 32
	switch {
	case around == "" || len(around) > longest:
		return ""
	case p.is(quotedCell):
		return around + around
	case p.is(jsonString):
		return strings.Repeat(`\`, strings.IndexByte(around, '"')+1) + around
	}
	return around
}
