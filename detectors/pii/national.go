package pii

import (
	"bytes"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
)

// endsInMod11 checks the last digit. The weights rise from 2 at its left, and start again after
// the heaviest. A letter is worth its distance from '0'.
func endsInMod11(chars []byte, heaviest int) bool {
	last := len(chars) - 1
	sum, weight := 0, 2
	for i := last - 1; i >= 0; i-- {
		sum += int(chars[i]-'0') * weight
		if weight++; weight > heaviest {
			weight = 2
		}
	}
	return int(chars[last]-'0') == (11-sum%11)%11%10
}

func findMyNumber(n number) detectors.Span {
	groups, form := 1, bare
	if n.shaped("444") && n.joinedBy(3, " -") {
		groups, form = 3, likely
	}
	digits := n.digits(groups)
	if len(digits) != 12 || !endsInMod11(digits, 7) || allEqual(digits) {
		return detectors.Span{}
	}
	doubtful := isTimestamp(digits) || isInARN(&n) || groups == 1 && value(digits[:3]) == 0 || value(digits[:4]) == 0 ||
		groups == 3 && (n.shaped("4444") || followsGroupOfFour(&n) || isYear(n.group(0)) && isYear(n.group(1)))
	if doubtful && labelBefore(n.text, n.start) != myNumberLabel {
		return detectors.Span{}
	}
	return accept(n.text, n.span(groups), form, myNumberLabel)
}

// isInARN reports whether the number is the account of an AWS resource name, which has twelve digits too.
func isInARN(n *number) bool {
	lead := n.text[max(n.start-64, 0):n.start]
	return bytes.HasSuffix(lead, []byte(":")) && bytes.Contains(lead[bytes.LastIndexAny(lead, ` "`)+1:], []byte("arn:"))
}

// followsGroupOfFour reports whether the number is the tail of a longer one, such as a voucher's.
func followsGroupOfFour(n *number) bool {
	c, at := before(n.text, n.start)
	if c != ' ' {
		return false
	}
	for range 4 {
		if c, at = before(n.text, at); !isDigit(c) {
			return false
		}
	}
	c, _ = before(n.text, at)
	return !isAlnum(c) && !isOneOf(c, "-/.")
}

func findCPF(n number) detectors.Span {
	groups, form := 1, bare
	switch {
	case n.shaped("3332") && n.joinedBy(4, " "):
		groups, form = 4, likely
	case n.shaped("3332") && n.joinedBy(4, " .-/"):
		groups, form = 4, distinct
	case n.shaped("92") && n.joinedBy(2, "-/"):
		groups, form = 2, likely
	}
	digits := n.digits(groups)
	if len(digits) != 11 || !endsInMod11(digits[:10], 11) || !endsInMod11(digits, 11) || allEqual(digits) {
		return detectors.Span{}
	}
	return accept(n.text, n.span(groups), form, taxLabel)
}

const cnpjLength = 14

// findCNPJ reads backwards, since only a CNPJ's last two places are sure to be digits.
func findCNPJ(text []byte, end int) detectors.Span {
	// Most numbers have a space where its first characters would be.
	if end < cnpjLength || bytes.IndexByte(text[end-cnpjLength:end], ' ') >= 0 {
		return detectors.Span{}
	}
	chars, start, form := readCNPJ(text, end)
	if start < 0 {
		return detectors.Span{}
	}
	lowerCase := false
	for i, c := range chars {
		if c >= 'a' {
			chars[i], lowerCase = c&^0x20, true
		}
	}
	if !endsInMod11(chars[:13], 9) || !endsInMod11(chars[:], 9) || allEqual(chars[:]) ||
		form == bare && (lowerCase || isTimestamp(chars[:])) && labelBefore(text, start) != taxLabel {
		return detectors.Span{}
	}
	return accept(text, detectors.Span{Start: start, End: end}, form, taxLabel)
}

// readCNPJ returns the characters that end at an offset, and their start or -1.
func readCNPJ(text []byte, end int) (chars [cnpjLength]byte, start int, form certainty) {
	const separatorsBefore = "  .  .  /   - "
	c, previous := before(text, end)
	for i := len(chars) - 1; i >= 0; i-- {
		if !isAlnum(c) || i >= 12 && !isDigit(c) {
			return chars, -1, bare
		}
		chars[i], start = c, previous
		if c, previous = before(text, start); c == separatorsBefore[i] && c != ' ' && (c != '.' || form == distinct) {
			if c == '/' {
				form = distinct
			}
			c, previous = before(text, previous)
		}
	}
	return chars, start, form
}

func findPostal(n number) detectors.Span {
	groups := 1
	if n.shaped("34") {
		groups = 2
	}
	if len(n.digits(groups)) != 7 || !n.joinedBy(groups, " -") {
		return detectors.Span{}
	}
	if labelBefore(n.text, n.start) != postalLabel && (groups == 1 || !looksPostal(&n)) {
		return detectors.Span{}
	}
	return accept(n.text, n.span(groups), likely, postalLabel)
}

// looksPostal tells 153-0387, which has no check digit, from a range such as 500-1000 or 512-4096.
func looksPostal(n *number) bool {
	dash, next := after(n.text, n.ends[0])
	if digit, _ := after(n.text, next); dash != '-' || !isDigit(digit) {
		return false
	}
	low, high := value(n.group(0)), value(n.group(1))
	if low < 100 || high < 1000 {
		return low > 0
	}
	return (low%10 != 0 || high%50 != 0) && (high+1)%256 > 1 || opensJapaneseAddress(n.text[n.ends[1]:])
}

// opensJapaneseAddress reports whether text starts with a prefecture, a city or the country.
func opensJapaneseAddress(text []byte) bool {
	const longest = len(" 神奈川県 ")
	text = bytes.TrimLeft(text[:min(len(text), longest)], " ,")
	if ascii := bytes.IndexFunc(text, func(r rune) bool { return r < utf8.RuneSelf }); ascii > 0 {
		text = text[:ascii]
	}
	return bytes.HasPrefix(text, []byte("Japan")) || len(text) > 0 && text[0] >= utf8.RuneSelf && bytes.ContainsAny(text, "都道府県市区")
}

func findIP(n number) detectors.Span {
	if n.count < 4 || !n.joinedBy(4, ".") || n.count > 4 && n.joints[4] == '.' {
		return detectors.Span{}
	}
	for i := range 4 {
		if len(n.group(i)) > 3 || value(n.group(i)) > 255 {
			return detectors.Span{}
		}
	}
	// A dash may touch an address, as it does in a range.
	c, at := before(n.text, n.start)
	previous, _ := before(n.text, at)
	next, _ := after(n.text, n.ends[3])
	if isLetter(c) && !followsEscape(n.text, n.start) || c == '.' && isDigit(previous) || isLetter(next) ||
		labelBefore(n.text, n.start) == referenceLabel {
		return detectors.Span{}
	}
	return n.span(4)
}
