package pii

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
)

// certainty is how much a match's own form says.
type certainty uint8

const (
	// bare digits could be any number, so whatever touches or announces them counts against them.
	bare certainty = iota
	// likely is a form that other numbers have now and then, such as 153-0387.
	likely
	// distinct is a form that little else has, such as 470.360.117-69.
	distinct
)

// accept returns the span, unless its neighbours make it a part of something else.
func accept(text []byte, span detectors.Span, form certainty, own label) detectors.Span {
	if runsOn(text, span.End, form) {
		return detectors.Span{}
	}
	said := labelBefore(text, span.Start)
	if said != own && (continues(text, span.Start, form) || said == referenceLabel && form != distinct) {
		return detectors.Span{}
	}
	return span
}

// continues reports whether text[start:] is the tail of a longer token: a hash, a UUID, a fraction.
func continues(text []byte, start int, form certainty) bool {
	c, at := before(text, start)
	previous, _ := before(text, at)
	switch {
	case isAlnum(c):
		return !followsEscape(text, start)
	case c == '.':
		return isDigit(previous) && form != distinct
	case c == '-' && text[at] != '-':
		return isDigit(previous) // After a word, a long dash is punctuation.
	case c == '-':
		return isDigit(previous) || isUpper(previous) || isLetter(previous) && (form != distinct || wordHasDigit(text, at, before))
	case c == '_':
		return isAlnum(previous) && form != distinct
	case c == '#', c == '$', c == '¥':
		return form != distinct
	case c == ':':
		return form != distinct && (previous == ':' || isDigit(previous) && form == likely)
	}
	return false
}

// runsOn reports whether text[:end] is the head of a longer token.
func runsOn(text []byte, end int, form certainty) bool {
	c, at := after(text, end)
	next, beyond := after(text, at)
	switch {
	case isAlnum(c):
		extension := c|0x20 == 'x' && isDigit(next) || bytes.HasPrefix(text[end:], []byte("ext"))
		return form != distinct || !extension
	case c == '.' && isDigit(next):
		last, _ := after(text, beyond)
		return next != '0' || isDigit(last) // A spreadsheet turns a number into 123.0.
	case c == '-' && isAlnum(next):
		return wordHasDigit(text, at, after)
	case c == '_':
		return form != distinct && wordHasDigit(text, at, after)
	}
	return false
}

// wordHasDigit looks through the word that starts at an offset, in the direction of step.
func wordHasDigit(text []byte, at int, step func([]byte, int) (byte, int)) bool {
	for range 16 {
		var c byte
		if c, at = step(text, at); !isLetter(c) {
			return isDigit(c)
		}
	}
	return false
}

// amidJapanese reports whether kana or kanji stand within a few characters of the span.
func amidJapanese(text []byte, span detectors.Span) bool {
	return reachesJapanese(text, span.Start, before) || reachesJapanese(text, span.End, after)
}

func reachesJapanese(text []byte, at int, step func([]byte, int) (byte, int)) bool {
	for room := 14; room > 0; {
		c, next := step(text, at)
		if c == japanese || c == edge {
			return c == japanese
		}
		room, at = room-unescapedLength(text[min(at, next):max(at, next)]), next
	}
	return false
}
