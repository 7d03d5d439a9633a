// Package lex holds the byte-level reading that the rule tables share.
package lex

// Class is a set of bytes, made of the groups below.
type Class uint32

// The groups, and the alphabets that credentials use.
const (
	Digit Class = 1 << iota
	lowerHexLetter
	lowerRest
	upperHexLetter
	upperRest
	Hyphen
	Underscore
	Dot
	Plus
	Slash
	Equals
	Percent
	Comma
	// Blank is a space or a tab.
	Blank
	// Break is a carriage return or a line feed.
	Break
	// Quote is a single, double or back quote.
	Quote
	Backslash
	// Symbol is the rest of ASCII's punctuation.
	Symbol
	// Wide is a byte of a character outside ASCII.
	Wide

	Lower     = lowerHexLetter | lowerRest
	Upper     = upperHexLetter | upperRest
	Letter    = Lower | Upper
	Alnum     = Letter | Digit
	Hex       = Digit | lowerHexLetter
	UpperHex  = Digit | upperHexLetter
	Word      = Alnum | Underscore
	Base64    = Alnum | Plus | Slash
	Base64URL = Alnum | Hyphen | Underscore
	// Graphic is every visible ASCII character.
	Graphic = Base64 | Base64URL | Dot | Equals | Percent | Comma | Quote | Backslash | Symbol
)

var classes = func() (table [256]Class) {
	for c := '!'; c <= '~'; c++ {
		table[c] = Symbol
	}
	for c := 0x80; c <= 0xff; c++ {
		table[c] = Wide
	}
	for group, members := range []string{
		"0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ",
		"-", "_", ".", "+", "/", "=", "%", ",", " \t", "\r\n", "'\"`", `\`,
	} {
		for _, c := range members {
			table[c] = 1 << group
		}
	}
	return table
}()

// Has reports whether b is in the class.
func (c Class) Has(b byte) bool { return classes[b]&c != 0 }

// At reports whether text has a byte of the class at an offset, which may lie outside it.
func (c Class) At(text []byte, at int) bool { return uint(at) < uint(len(text)) && c.Has(text[at]) }

// Skip returns the end of the run of the class that starts at an offset.
func (c Class) Skip(text []byte, at int) int {
	for at < len(text) && c.Has(text[at]) {
		at++
	}
	return at
}

// SkipUpTo is Skip over at most limit bytes.
func (c Class) SkipUpTo(text []byte, at, limit int) int {
	return c.Skip(text[:min(len(text), at+limit)], at)
}

// SkipBack returns the start of the run of the class that ends at an offset, at most limit bytes back.
func (c Class) SkipBack(text []byte, at, limit int) int {
	for stop := max(at-limit, 0); at > stop && c.Has(text[at-1]); {
		at--
	}
	return at
}

// Count returns the number of bytes of text that are in the class.
func (c Class) Count(text []byte) (n int) {
	for _, b := range text {
		if c.Has(b) {
			n++
		}
	}
	return n
}

// All reports whether text has only bytes of the class.
func (c Class) All(text []byte) bool { return c.Skip(text, 0) == len(text) }

// Any reports whether text has a byte of the class.
func (c Class) Any(text []byte) bool { return Groups(text)&c != 0 }

// Groups returns the groups that occur in text.
func Groups(text []byte) (groups Class) {
	for _, b := range text {
		groups |= classes[b]
	}
	return groups
}
