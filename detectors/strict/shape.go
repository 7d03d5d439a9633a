package strict

import (
	"bytes"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// shape is one form of a token: a public prefix, then the parts of its body.
type shape struct {
	// prefixes are separated by spaces.
	prefixes string
	body     []part
	// weak marks a prefix that ordinary names have too, so that a body of words is no token.
	weak bool
	// whole is the least length of a real body. A shorter one before an ellipsis was cut short.
	whole int
	// infix marks a prefix that stands inside the token, so that check has to find the start.
	infix bool
	// anywhere marks a token that need not lie in one run of token bytes.
	anywhere bool
	check    verdict
}

// verdict has the last word on a match: it may move its ends, or reject it.
type verdict func(m detectors.Match, text []byte) (detectors.Match, bool)

// part is a literal, or a run of a class. Runs are greedy and never give back.
type part struct {
	literal     string
	class       lex.Class
	least, most int
	// optional parts are taken if all of them are there.
	optional []part
}

// unbounded is longer than any token in use, and bounds the work for one candidate.
const unbounded = 16 << 10

func token(prefixes string, body ...part) shape { return shape{prefixes: prefixes, body: body} }
func weak(prefixes string, body ...part) shape {
	return shape{prefixes: prefixes, body: body, weak: true}
}

func (s shape) cutBelow(whole int) shape      { s.whole = whole; return s }
func (s shape) checkedBy(check verdict) shape { s.check = check; return s }
func (s shape) outsideRuns() shape            { s.anywhere = true; return s }

// after puts a run of the token before the prefix.
func (s shape) after(head part) shape {
	s.infix = true
	return s.checkedBy(func(m detectors.Match, text []byte) (detectors.Match, bool) {
		end := m.Start
		m.Start, m.Shown = head.class.SkipBack(text, end, head.most), sampleSize
		return m, end-m.Start >= head.least && (!head.class.At(text, m.Start-1) || lex.EndsEscape(text, m.Start))
	})
}

func lit(literal string) part                   { return part{literal: literal} }
func run(class lex.Class, least, most int) part { return part{class: class, least: least, most: most} }
func maybe(parts ...part) part                  { return part{optional: parts} }
func alnum(least, most int) part                { return run(lex.Alnum, least, most) }
func url64(least, most int) part                { return run(lex.Base64URL, least, most) }
func digits(least, most int) part               { return run(lex.Digit, least, most) }
func hex(length int) part                       { return run(lex.Hex, length, length) }

func padded(least int) []part {
	return []part{run(lex.Base64, least, unbounded), run(lex.Equals, 0, 2)}
}

func uuid() []part {
	return []part{hex(8), lit("-"), hex(4), lit("-"), hex(4), lit("-"), hex(4), lit("-"), hex(12)}
}

// follow returns the end of the parts that start at an offset or, if they are not there, how far it read.
func follow(parts []part, text []byte, at int) (end int, ok bool) {
	for i := range parts {
		switch p := &parts[i]; {
		case p.optional != nil:
			if end, ok := follow(p.optional, text, at); ok {
				at = end
			}
		case p.class == 0:
			if !lex.Is(text, at, p.literal) {
				return at, false
			}
			at += len(p.literal)
		default:
			end := p.class.SkipUpTo(text, at, p.most)
			if end-at < p.least {
				return end, false
			}
			at = end
		}
	}
	return at, true
}

// probe finds the shape. With embedded set it also finds it inside longer names.
func (s shape) probe(embedded bool) detectors.Probe {
	prefixes := strings.Fields(s.prefixes)
	check := func(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
		if !s.infix && !lex.StartsWord(text, at) && (!embedded || s.weak && lex.Alnum.At(text, at-1)) {
			return dst, at
		}
		for _, prefix := range prefixes {
			if lex.Is(text, at, prefix) {
				return s.match(dst, text, detectors.Span{Start: at, End: at + len(prefix)}, embedded)
			}
		}
		return dst, at
	}
	return detectors.Probe{Anchors: prefixes, InRun: !s.anywhere, Check: check}
}

// sampleSize is the number of characters after the public prefix that a sample shows.
const sampleSize = 2

func (s *shape) match(dst []detectors.Match, text []byte, prefix detectors.Span, embedded bool) ([]detectors.Match, int) {
	end, ok := follow(s.body, text, prefix.End)
	// A token can follow a false start in the same run, but only so many are tried.
	resume := end - retryWithin
	if !ok {
		return dst, resume
	}
	body := text[prefix.End:end]
	switch {
	case embedded && s.weak && lex.Alnum.At(text, end), !embedded && !endsWord(text, end):
		return dst, resume
	case lex.IsFiller(body), lex.IsJoinedWords(body), s.weak && lex.IsCamelCase(body):
		return dst, resume
	case len(body) < s.whole && lex.IsCut(text, end):
		return dst, resume
	}
	m := detectors.Match{
		Span:     detectors.Span{Start: prefix.Start, End: end},
		Shown:    prefix.End - prefix.Start + sampleSize,
		Example:  isDocumented(body),
		TestMode: lex.Suffix(text, prefix.End, "_test_", "-dev-") > 0,
	}
	if s.check != nil {
		if m, ok = s.check(m, text); !ok {
			return dst, resume
		}
	}
	if embedded {
		m.End = lex.Word.Skip(text, m.End) // The rest of the name may be more of the secret.
	} else if insideBase64(text, m.Span) {
		return dst, resume
	}
	return append(dst, m), m.End
}

// retryWithin is how far before the end of a failed candidate the next one may start.
const retryWithin = 256

// isDocumented reports whether a body says that it is an example, or starts as the test key in
// Stripe's documentation does.
func isDocumented(body []byte) bool {
	return bytes.Contains(body, []byte("EXAMPLE")) || bytes.Contains(body, []byte("example")) || lex.Is(body, 0, "4eC39HqL")
}

// endsWord reports whether no identifier goes on at an offset.
func endsWord(text []byte, at int) bool {
	return !lex.Alnum.At(text, lex.Underscore.SkipUpTo(text, at, 3))
}

// insideBase64 reports whether a span is a chance part of encoded data, such as an image, in which
// + and / or - and _ are digits like any other and so no boundary.
func insideBase64(text []byte, span detectors.Span) bool {
	// A shorter neighbour may be an id in a path, or the secret key that goes with an access key.
	const leastAround, reach = 44, 128
	for _, alphabet := range [...]lex.Class{lex.Base64, lex.Base64URL} {
		before := lex.RunBefore(alphabet, text, span.Start, reach)
		after := text[span.End:alphabet.SkipUpTo(text, span.End, reach)]
		around := len(before) + len(after)
		if around == 0 || !alphabet.All(span.Of(text)) {
			continue
		}
		if lex.Is(text, span.Start-len(before)-len(";base64,"), ";base64,") {
			return true
		}
		if around >= leastAround && (lex.Upper.Count(before)+lex.Upper.Count(after))*5 >= around &&
			(lex.Lower.Count(before)+lex.Lower.Count(after))*5 >= around && !repeatsPrefix(before, after, span.Of(text)) {
			return true
		}
	}
	return false
}

// repeatsPrefix reports whether the neighbours of a token are more tokens of its kind.
func repeatsPrefix(before, after, token []byte) bool {
	prefix := token[:4]
	return bytes.Contains(before, prefix) || bytes.Contains(after, prefix)
}
