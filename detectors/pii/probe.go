package pii

import (
	"slices"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
)

// numberRule finds one kind of number. Its functions return an empty span for no match.
type numberRule struct {
	// rule has only the name, by which the engine knows whose match it is.
	rule detectors.Rule
	// fromStart takes the number by value, which keeps it off the heap. It is offered those that
	// have leastDigits, and whose first group has a size that fits.
	fromStart   func(number) detectors.Span
	leastDigits int
	fits        [maxDigits + 1]bool
	// fromEnd is for a number that has letters. It is offered the end of each run of two or more digits.
	fromEnd func(text []byte, end int) detectors.Span
}

// fromStart makes a rule for first groups of the given sizes or, given none, of any.
func fromStart(find func(number) detectors.Span, leastDigits int, firstSizes ...int) *numberRule {
	r := &numberRule{fromStart: find, leastDigits: leastDigits}
	for size := range r.fits {
		r.fits[size] = firstSizes == nil || slices.Contains(firstSizes, size)
	}
	return r
}

// numberSearch serves all rules for numbers, so that each number is read, or ruled out, only once.
type numberSearch struct {
	fromStart, fromEnd []*numberRule
	leastDigits        int
}

// numberProbe runs at the start of each run of digits, ASCII or full-width.
func numberProbe(rules []*numberRule) detectors.Probe {
	s := &numberSearch{leastDigits: maxDigits}
	for _, r := range rules {
		if r.fromEnd != nil {
			s.fromEnd = append(s.fromEnd, r)
		} else {
			s.fromStart, s.leastDigits = append(s.fromStart, r), min(s.leastDigits, r.leastDigits)
		}
	}
	return detectors.Probe{AtNumber: true, Anchors: []string{"０", "１", "２", "３", "４", "５", "６", "７", "８", "９"}, Check: s.check}
}

func (s *numberSearch) check(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	start, end := lastDigitsOfWord(text, at)
	if start == end && isDigit(text[at]) {
		return dst, end
	}
	for end < len(text) && (text[end] == "０"[0] || isDigit(text[end])) {
		c, next := after(text, end)
		if !isDigit(c) {
			break
		}
		end = next
	}
	matched := end
	if mayHaveDigits(text, start, s.leastDigits) && !followsDigit(text, start) {
		if found, span := s.longest(text, start); found != nil {
			dst, matched = append(dst, detectors.Match{Rule: &found.rule, Span: span}), span.End
		}
	}
	if end-start >= 2 {
		dst = s.appendEndingAt(dst, text, end)
	}
	if matched > end {
		dst = s.appendEndingAt(dst, text, matched)
	}
	return dst, matched
}

// lastDigitsOfWord returns the ASCII digits that end the word at an offset, which may be none. No
// match ends inside a word, so a hash or an id costs one look. A word ends before an extension,
// as in 555-0142x7 and 555-0142ext7.
func lastDigitsOfWord(text []byte, at int) (start, end int) {
	end = at
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if end == len(text) || !continuesWord[text[end]] {
		return at, end
	}
	for end < len(text) && continuesWord[text[end]] {
		end++
	}
	if end < len(text) && text[end] == 'x' && text[end-1] == 'e' {
		end--
	}
	for start = end; start > at && isDigit(text[start-1]); {
		start--
	}
	return start, end
}

var continuesWord = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = isAlnum(c) && c|0x20 != 'x'
	}
	return table
}()

// mayHaveDigits quickly rules out most numbers: those that plainly end with too few digits.
func mayHaveDigits(text []byte, at, least int) bool {
	for gap := 0; at < len(text) && least > 0; at++ {
		switch c := text[at]; {
		case isDigit(c):
			least, gap = least-1, 0
		case c >= utf8.RuneSelf:
			return mayFoldToASCII(text[at:])
		case gap < 3 && (c == ' ' || c == '-' || c == '.' || c == '(' || c == ')' || c == '/'):
			gap++
		default:
			return false
		}
	}
	return least == 0
}

// longest returns the rule that takes the most of the number at an offset, or nil.
func (s *numberSearch) longest(text []byte, at int) (found *numberRule, span detectors.Span) {
	n := number{text: text, start: at}
	if n.read(); n.count == 0 {
		return nil, span
	}
	for _, r := range s.fromStart {
		if !r.fits[n.totals[0]] || int(n.totals[n.count-1]) < r.leastDigits {
			continue
		}
		if own := r.fromStart(n); own.End > 0 && (found == nil || own.Start < span.Start || own.Start == span.Start && own.End > span.End) {
			found, span = r, own
		}
	}
	return found, span
}

func (s *numberSearch) appendEndingAt(dst []detectors.Match, text []byte, end int) []detectors.Match {
	for _, r := range s.fromEnd {
		if span := r.fromEnd(text, end); span.End > 0 {
			dst = append(dst, detectors.Match{Rule: &r.rule, Span: span})
		}
	}
	return dst
}
