package loose

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

const (
	shortestPassword = 4
	longestPassword  = 128
	// longestValue is above the longest session tokens.
	longestValue = 4 << 10
)

// writing says how a value was written, which decides how much it must look like a secret.
type writing uint8

const (
	// bare values stand where code could have a variable or a type.
	bare writing = iota
	// literal values have no quotes and need none: in an environment, a flag or a connection string.
	literal
	quoted
)

// value is a candidate for a credential.
type value struct {
	detectors.Span
	writing writing
}

// quoteAt returns the sizes of the quotation mark at an offset, and the mark that closes it.
// Backslashes before it, as JSON inside JSON has, belong to the mark.
func quoteAt(text []byte, at int) (size int, closing string) {
	escapes := lex.Backslash.SkipUpTo(text, at, 63) - at
	switch c := lex.Byte(text, at+escapes); {
	case c == '"':
		return escapes + 1, `"`
	case c == '\'':
		return escapes + 1, "'"
	case c == '`':
		return escapes + 1, "`"
	case c == '&' && lex.Is(text, at, "&quot;"):
		return len("&quot;"), "&quot;"
	case lex.Wide.Has(c):
		for _, pair := range [...][2]string{{"“", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}, {"「", "」"}, {"『", "』"}, {"【", "】"}} {
			if lex.Is(text, at, pair[0]) {
				return len(pair[0]), pair[1]
			}
		}
	}
	return 0, ""
}

// quotedAt reads a value in quotation marks. The value is empty if the marks do not close on the line.
func quotedAt(text []byte, at int) (v value, isQuoted bool) {
	size, closing := quoteAt(text, at)
	if size == 0 {
		return v, false
	}
	start := at + size
	escapes := lex.Backslash.Count(text[at:start])
	for end := start; end < min(len(text), start+longestValue) && !lex.Break.Has(text[end]); end++ {
		if text[end] != closing[0] || !lex.Is(text, end, closing) {
			continue
		}
		// Each level of quoting doubles the backslashes, and an odd number of them escapes the mark.
		before := end - max(start, lex.Backslash.SkipBack(text, end, longestValue))
		if before%(2*escapes+2) == escapes || before == 0 {
			return value{detectors.Span{Start: start, End: end - min(escapes, before)}, quoted}, true
		}
	}
	return value{detectors.Span{Start: start, End: start}, quoted}, true
}

// valueAt reads the value at an offset. An unquoted one ends at white space or at one of stops.
func valueAt(text []byte, at int, stops string) value {
	if v, isQuoted := quotedAt(text, at); isQuoted {
		if v.Start < v.End {
			return v
		}
		if size, _ := quoteAt(text, v.Start); size > 0 {
			return v
		}
		at = v.Start // The text was cut before the closing mark.
	}
	end := at
	for end < min(len(text), at+longestValue) && !lex.OneOf(text, end, stops) {
		size := unquotedChar(text, end)
		if size == 0 {
			break
		}
		end += size
	}
	return value{Span: detectors.Span{Start: at, End: at + len(trimPunctuation(text[at:end]))}}
}

// unquotedChar returns the size of the character at an offset, or 0 if no unquoted value holds it.
func unquotedChar(text []byte, at int) int {
	switch c := text[at]; {
	case c == '"' || c == '`' || c == '<' && lex.Byte(text, at+1) == '/':
		return 0
	case c == '\\' && lex.OneOf(text, lex.Backslash.SkipUpTo(text, at, 64), `nrt"'`), c == '\\' && lex.Is(text, lex.Backslash.SkipUpTo(text, at, 64), "u00"):
		return 0
	case lex.Is(text, at, "…"):
		return len("…")
	case 0xc3 <= c && c <= 0xd1 && !utf8.RuneStart(lex.Byte(text, at+1)):
		return 2 // Accented Latin, Greek and Cyrillic letters.
	case lex.Graphic.Has(c):
		return 1
	}
	return 0
}

// trimPunctuation drops what ends the sentence or statement around a value.
func trimPunctuation(v []byte) []byte {
	for len(v) > 0 && !bytes.HasSuffix(v, []byte("...")) {
		last := v[len(v)-1]
		opener := strings.IndexByte(")]}>", last)
		unopened := opener >= 0 && bytes.IndexByte(v[:min(len(v), longestPassword)], "([{<"[opener]) < 0
		if !unopened && !lex.OneOf(v, len(v)-1, ".,;:'|") {
			break
		}
		v = v[:len(v)-1]
	}
	return v
}

// isAmidText reports whether the bytes around an offset are text. In binary data, such as an
// embedding, a label of two or three letters turns up by chance.
func isAmidText(text []byte, at int) bool {
	const reach = 16
	start := max(0, at-reach)
	for skipped := 1; skipped < utf8.UTFMax && !utf8.RuneStart(text[start]); skipped++ {
		start++
	}
	for start < min(len(text), at+reach) {
		r, size := utf8.DecodeRune(text[start:])
		if r == utf8.RuneError && size == 1 || r < '\t' {
			return false
		}
		start += size
	}
	return true
}

// skipBlanks passes spaces, also those that are written out or wide.
func skipBlanks(text []byte, at int) int {
	for limit := at + 64; at < limit; {
		size := 0
		switch c := lex.Byte(text, at); {
		case lex.Blank.Has(c):
			size = 1
		case c == '\\':
			if end := lex.Backslash.SkipUpTo(text, at, 16); lex.Byte(text, end) == 't' {
				size = end + 1 - at
			}
		case lex.Wide.Has(c):
			size = lex.Prefix(text, at, "\u00a0", "\u202f", "\u3000")
		}
		if size == 0 {
			break
		}
		at += size
	}
	return at
}

// lineBreakAt returns the size of the line break at an offset, real or written out, or 0.
func lineBreakAt(text []byte, at int) int {
	end := at
	for _, pair := range [...]string{"\rr", "\nn"} {
		if escaped := lex.Backslash.SkipUpTo(text, end, 16); escaped > end && lex.Byte(text, escaped) == pair[1] {
			end = escaped + 1
		} else if lex.Byte(text, end) == pair[0] {
			end++
		}
	}
	return end - at
}

// endsLine reports whether only blanks or a comment follow an offset. The end of a JSON string counts.
func endsLine(text []byte, at int) bool {
	at = skipBlanks(text, at)
	return at == len(text) || lineBreakAt(text, at) > 0 || lex.OneOf(text, lex.Backslash.SkipUpTo(text, at, 16), `#"`)
}

// startsLine reports whether only indentation or a list's mark comes before an offset.
func startsLine(text []byte, at int) bool {
	at = (lex.Blank | lex.Hyphen).SkipBack(text, at, 64)
	return at == 0 || lex.OneOf(text, at-1, "\n\r\"") || lex.Suffix(text, at, `\n`, `\t`) > 0
}
