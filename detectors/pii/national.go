package pii

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
)

// endsInMod11 checks the last digit. The weights rise from 2 at its left, and start again after
// the heaviest. A letter is worth its distance from '0'.
func endsInMod11(chars []byte, heaviest int) bool {
	last := len(chars) - 1
	sum := 0
	for i, c := range chars[:last] {
		sum += int(c-'0') * (2 + (last-1-i)%(heaviest-1))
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
	doubtful := isTimestamp(digits) || isInARN(&n) || string(digits[:3]) == "000" ||
		groups == 3 && (n.shaped("4444") || followsGroupOfFour(&n) || isYear(n.group(0)) && isYear(n.group(1)))
	if doubtful && labelBefore(n.text, n.start) != myNumberLabel {
		return detectors.Span{}
	}
	return accept(n.text, n.span(groups), form, myNumberLabel)
}

// isInARN reports whether the number is the account of an AWS resource name, which has twelve digits too.
func isInARN(n *number) bool {
	lead := n.text[max(n.start-64, 0):n.start]
	return bytes.HasSuffix(lead, []byte(":")) && bytes.Contains(lead[bytes.LastIndexByte(lead, ' ')+1:], []byte("arn:"))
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

// checkCNPJ reads backwards from the end of a run of digits, since only a CNPJ's last two places
// are sure to be digits.
func checkCNPJ(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	const separatorsBefore = "  .  .  /   - "
	end := skipDigits(text, at)
	// Most numbers are too short to end one, or have a space where its first characters would be.
	if end > at && (end == len(text) || text[end] != "０"[0]) &&
		(end < len(separatorsBefore) || end == at+1 && !followsDigit(text, at) || bytes.IndexByte(text[end-len(separatorsBefore):end], ' ') >= 0) {
		return dst, end
	}
	for c, next := after(text, end); isDigit(c); c, next = after(text, end) {
		end = next
	}
	var chars [len(separatorsBefore)]byte
	start, form, lowerCase := end, bare, false
	for i := len(chars) - 1; i >= 0; i-- {
		c, previous := before(text, start)
		if !isAlnum(c) || i >= 12 && !isDigit(c) {
			return dst, end
		}
		if isLetter(c) && !isUpper(c) {
			c, lowerCase = c&^0x20, true
		}
		chars[i], start = c, previous
		if c, previous = before(text, start); c == separatorsBefore[i] && c != ' ' && (c != '.' || form == distinct) {
			start = previous
			if c == '/' {
				form = distinct
			}
		}
	}
	if !endsInMod11(chars[:13], 9) || !endsInMod11(chars[:], 9) || allEqual(chars[:]) {
		return dst, end
	}
	if form == bare && (lowerCase || isTimestamp(chars[:])) && labelBefore(text, start) != taxLabel {
		return dst, end
	}
	if span := accept(text, detectors.Span{Start: start, End: end}, form, taxLabel); span.End > 0 {
		dst = append(dst, detectors.Match{Span: span})
	}
	return dst, end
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
	return (low%10 != 0 || high%50 != 0) && (high+1)%256 > 1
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
