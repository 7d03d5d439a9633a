package strict

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

const (
	keyLabel = "PRIVATE KEY"
	// SSH2's armour has four hyphens where the others have five.
	armour = "----"
	// longestKey is above the size of a PGP key with several subkeys.
	longestKey = 64 << 10
	// bodyLine is the length from which a base64 word is taken for a line of the key.
	bodyLine = 32
)

func pemProbe(bool) detectors.Probe {
	return detectors.Probe{Anchors: []string{keyLabel}, Check: matchPEM}
}

func matchPEM(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	header, ok := armourLine(text, at, "BEGIN ")
	if !ok {
		return dst, at
	}
	// The sample stops short of the label, which other scanners would take for a key.
	shown := bytes.IndexByte(header.Of(text), 'N') + 1
	m := detectors.Match{Span: header, Shown: shown, Example: true}

	limit, footer := min(len(text), header.End+longestKey), detectors.Span{}
	if next := bytes.Index(text[header.End:limit], []byte(keyLabel)); next >= 0 {
		limit = header.End + next
		footer, _ = armourLine(text, limit, "END ")
	}
	end := keyBodyEnd(text[:limit], header.End)
	switch {
	case footer.End > 0 && (end > header.End || hasShortBody(text[header.End:max(footer.Start, header.End)])):
		m.End, m.Example = footer.End, false
	case end > header.End:
		m.End, m.Example = end, false
	}
	return append(dst, m), m.End
}

// armourLine returns the BEGIN or END line around the label at an offset.
func armourLine(text []byte, at int, word string) (detectors.Span, bool) {
	start := (lex.Upper | lex.Digit | lex.Blank).SkipBack(text, at, 40)
	end := at + len(keyLabel)
	end = lex.Blank.SkipUpTo(text, end+lex.Prefix(text, end, " block"), 1)
	if !lex.Is(text, start-len(armour), armour) || !lex.Is(text, lex.Blank.Skip(text, start), word) || !lex.Is(text, end, armour) {
		return detectors.Span{}, false
	}
	return detectors.Span{Start: lex.Hyphen.SkipBack(text, start, 5), End: lex.Hyphen.SkipUpTo(text, end, 5)}, true
}

// keyBodyEnd follows the lines of a key from an offset, whatever joins them: line breaks, escapes,
// quotes, indentation or a log's prefixes. It returns the offset itself if there is no line.
func keyBodyEnd(text []byte, at int) int {
	// Header fields, such as those of an encrypted key, may come before the first line.
	end, reach, gap, full := at, 256, 0, false
	for at < len(text) && at-end <= reach {
		if lex.Backslash.At(text, at) {
			at += 2
			continue
		}
		wordEnd := lex.Base64.Skip(text, at)
		word, padEnd := text[at:wordEnd], lex.Equals.SkipUpTo(text, wordEnd, 2)
		switch {
		case len(word) >= bodyLine && !lex.IsFiller(word):
			end, reach, gap, full = padEnd, 64, at-end, len(word) >= 64 && padEnd == wordEnd
		case full && len(word) > 0 && isLastLine(text[end:at], gap, text[at:padEnd]):
			end, full = padEnd, false
		}
		at = max(wordEnd, at+1)
	}
	return end
}

// isLastLine reports whether a short word ends a key, given what parts it from the last full line
// and the size of what parted the lines before.
func isLastLine(gap []byte, usualGap int, word []byte) bool {
	onNextLine := len(gap) == usualGap || len(bytes.Trim(gap, " \t\r\n\\rn")) == 0
	return onNextLine && (lex.Equals.Any(word) || len(word) >= 8 && !lex.IsCamelCase(word))
}

// hasShortBody reports whether what stands between BEGIN and END is a key in lines of unusual length.
func hasShortBody(between []byte) bool {
	return lex.Base64.Count(between) >= bodyLine && lex.Upper.Count(between)*5 >= len(between) &&
		lex.Lower.Count(between)*5 >= len(between) && !lex.IsFiller(between)
}
