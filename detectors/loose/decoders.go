package loose

import (
	"bytes"
	"encoding/hex"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

func decoders() []detectors.Rule {
	decoder := func(name string, step detectors.Step, probe detectors.Probe) detectors.Rule {
		return detectors.Rule{Name: name, Tier: detectors.Loose, Decode: step, Probes: []detectors.Probe{probe}}
	}
	return []detectors.Rule{
		decoder("base64", decodeBase64, detectors.Probe{AtRun: true, Check: findBase64}),
		decoder("percent", decodePercent, detectors.Probe{Anchors: []string{"%2", "%3", "%4", "%5", "%6", "%7"}, Check: findPercent}),
		decoder("escapes", decodeEscapes, detectors.Probe{Anchors: []string{`\u`}, Check: findEscapes}),
		// These are the leading bytes of the full-width forms of ASCII.
		decoder("full-width", decodeUnicode, detectors.Probe{Anchors: []string{"\xef\xbc", "\xef\xbd"}, Check: findFullWidth}),
		decoder("zero-width", decodeUnicode, detectors.Probe{Anchors: invisibles(), Check: findZeroWidth}),
	}
}

// region appends a stretch to decode, unless it is too short to hold a credential.
func region(dst []detectors.Match, start, end int) ([]detectors.Match, int) {
	const shortest = 12
	if end-start >= shortest {
		dst = append(dst, detectors.Match{Span: detectors.Span{Start: start, End: end}})
	}
	return dst, end
}

// lookBack bounds how far before its first encoded character a credential can start.
const lookBack = longestValue

func findPercent(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	const word = lex.Graphic &^ lex.Quote &^ lex.Backslash
	if !(lex.Hex | lex.UpperHex).At(text, at+2) {
		return dst, at
	}
	start := word.SkipBack(text, at, lookBack)
	return region(dst, lex.Backslash.SkipBack(text, start, 1), word.Skip(text, at))
}

func decodePercent(dst, src []byte) ([]byte, int) {
	if len(src) >= 3 && src[0] == '%' {
		if decoded, err := hex.AppendDecode(dst, src[1:3]); err == nil {
			return decoded, 3
		}
	}
	return copyUntil(dst, src, '%')
}

// copyUntil copies the first byte of src, and those up to the next stop.
func copyUntil(dst, src []byte, stop byte) ([]byte, int) {
	size := bytes.IndexByte(src[1:], stop) + 1
	if size == 0 {
		size = len(src)
	}
	return append(dst, src[:size]...), size
}

// findEscapes takes a cluster of JSON's escapes, with the reach of a sentence on either side.
func findEscapes(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	const reach, word = mentionReach, lex.Graphic &^ lex.Backslash &^ lex.Quote
	if _, size := jsonwalk.DecodeEscape(text[at:]); size == 1 {
		return dst, at
	}
	end := at
	for {
		ahead := min(len(text), end+reach)
		last := bytes.LastIndexByte(text[end:ahead], '\\')
		if last < 0 || !bytes.Contains(text[end:min(len(text), ahead+1)], []byte(`\u`)) {
			end = word.SkipUpTo(text, ahead, lookBack)
			if !lex.Is(text, lex.Backslash.SkipUpTo(text, end, 64)-1, `\u`) {
				break
			}
			end++
			continue
		}
		end += last + 1
	}
	start := word.SkipBack(text, max(0, at-reach), lookBack)
	return region(dst, lex.Backslash.SkipBack(text, start, 64), end)
}

func decodeEscapes(dst, src []byte) ([]byte, int) {
	if src[0] != '\\' {
		return copyUntil(dst, src, '\\')
	}
	r, size := jsonwalk.DecodeEscape(src)
	return utf8.AppendRune(dst, r), size
}

// invisibles are the characters without width that editors and web pages put inside long words.
func invisibles() []string {
	return []string{"\u00ad", "\u200b", "\u200c", "\u200d", "\u200e", "\u200f", "\u2060", "\u2062", "\u2063", "\ufeff"}
}

func findFullWidth(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	// Chinese and Japanese are full of wide punctuation, which hides nothing.
	if c, _ := narrow(text[at:]); !lex.Word.Has(c) && !lex.OneOf([]byte{c}, 0, "-@=/.") {
		return dst, at
	}
	return findDisguised(dst, text, at)
}

func findZeroWidth(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	if !lex.Graphic.At(text, at-1) {
		return dst, at
	}
	return findDisguised(dst, text, at)
}

// findDisguised takes the stretch of ASCII, in whatever disguise, around an offset, and the words before it.
func findDisguised(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	const shortest, labelReach = 6, 60
	start := (lex.Graphic | lex.Blank).SkipBack(text, at, lookBack)
	end, count := at, at-start
	for end < len(text) {
		c, size := narrow(text[end:])
		if c >= utf8.RuneSelf {
			break
		}
		end, count = end+size, count+1
	}
	if count < shortest {
		return dst, end
	}
	return region(dst, max(0, start-labelReach), end)
}

// narrow returns the ASCII character that src starts with in plain or wide form, 0 for an
// invisible one, or else src's first byte.
func narrow(src []byte) (c byte, size int) {
	if src[0] < utf8.RuneSelf {
		return src[0], 1
	}
	r, size := utf8.DecodeRune(src)
	if folded := width.LookupRune(r).Folded(); 0 < folded && folded < utf8.RuneSelf {
		return byte(folded), size
	}
	if unicode.Is(unicode.Cf, r) {
		return 0, size
	}
	return src[0], size
}

func decodeUnicode(dst, src []byte) ([]byte, int) {
	switch c, size := narrow(src); {
	case c >= utf8.RuneSelf || size == 1:
		return append(dst, src[:size]...), size
	case c == 0:
		return dst, size
	default:
		return append(dst, c), size
	}
}
