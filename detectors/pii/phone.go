package pii

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
)

const phoneJoints = " -.()"

func findPhone(n number) detectors.Span {
	if span := findInternational(&n); span.End > 0 {
		return span
	}
	groups, form := japaneseGroups(&n)
	if groups == 0 {
		groups, form = brazilianGroups(&n)
	}
	if groups == 0 {
		groups, form = northAmericanGroups(&n)
	}
	if groups == 0 {
		groups, form = labelledGroups(&n), distinct
	}
	if groups == 0 || !n.joinedBy(groups, phoneJoints) {
		return detectors.Span{}
	}
	span := n.span(groups)
	// In Brazil this stands for whichever carrier the caller chooses.
	if anyCarrier := span.Start - len("0xx"); anyCarrier >= 0 && bytes.EqualFold(n.text[anyCarrier:span.Start], []byte("0xx")) {
		span.Start = anyCarrier
	}
	return accept(n.text, withBracket(&n, span, groups), form, phoneLabel)
}

// withBracket adds the bracket that opens before the span and closes inside it.
func withBracket(n *number, span detectors.Span, groups int) detectors.Span {
	if c, at := before(n.text, span.Start); c == '(' && bytes.IndexByte(n.joints[:groups], ')') >= 0 && bytes.IndexByte(n.joints[:groups], '(') < 0 {
		span.Start = at
	}
	return span
}

func findInternational(n *number) detectors.Span {
	c, start := before(n.text, n.start)
	if c == ' ' && len(n.group(0)) <= 3 && n.count > 2 || c == '(' {
		c, start = before(n.text, start)
	}
	if c != '+' {
		if start = n.start - len("%2B"); start < 0 || !bytes.EqualFold(n.text[start:n.start], []byte("%2B")) {
			return detectors.Span{}
		}
	}
	code, shortest, longest := callingCode(n.group(0))
	if code == 0 {
		return detectors.Span{}
	}
	// Dots after more than the code make an amount or a coordinate.
	joints := phoneJoints + "/"
	if code < len(n.group(0)) {
		joints = " -()"
	}
	for groups := n.count; groups > 0; groups-- {
		national := bytes.TrimPrefix(n.digits(groups)[code:], []byte("0"))
		if len(national) < shortest || len(national) > longest || !n.joinedBy(groups, joints) {
			continue
		}
		// After groups that dashes join, a space starts another number if it can.
		if groups > 2 && n.joints[groups-1] == ' ' && n.joints[groups-2] == '-' && len(national)-len(n.group(groups-1)) >= shortest {
			continue
		}
		if span := accept(n.text, withBracket(n, detectors.Span{Start: start, End: n.ends[groups-1]}, groups), distinct, phoneLabel); span.End > 0 {
			return span
		}
	}
	return detectors.Span{}
}

var (
	japaneseLandlines = []string{"244", "334", "424", "514", "433", "4222", "28", "37", "46"}
	japaneseMobiles   = []string{"344", "434", "443", "335", "38", "47"}
)

func japaneseGroups(n *number) (groups int, form certainty) {
	digits := n.digits(n.count)
	if len(digits) < 10 || digits[0] != '0' || digits[1] == '0' {
		return 0, bare
	}
	isMobile := digits[2] == '0' && digits[1] >= '5'
	isService := string(digits[:4]) == "0120" || string(digits[:4]) == "0570"
	switch size := len(n.group(0)); {
	case size == 11 && isMobile:
		return 1, bare
	case size == 10 && (!isMobile || isService) && (amidJapanese(n.text, n.span(1)) || followsCall(n)):
		return 1, bare
	}
	shapes := japaneseLandlines
	if isMobile {
		shapes = japaneseMobiles
	}
	for _, shape := range shapes {
		switch groups = len(shape); {
		case !n.shaped(shape), !isService && (shape == "433" || shape == "4222"):
		case shape == "244" && n.joints[1] == ' ' && isYear(n.group(1)):
		case groups == 2 && !n.joinedBy(2, "-)"), !isMobile && n.joinedBy(groups, " ") && n.count > groups && n.joints[groups] == ' ':
			// A fraction, or a row of figures.
		case groups == 2:
			return groups, likely
		default:
			return groups, distinct
		}
	}
	return 0, bare
}

// followsCall reports whether the words before a number ask for it to be called. Without that, ten
// bare digits are as likely an ISBN or a padded id.
func followsCall(n *number) bool {
	const mostWords = 5
	at := n.start
	for range mostWords {
		c, previous := before(n.text, at)
		if c != ' ' {
			return false
		}
		var buffer [16]byte
		var word []byte
		switch word, at = wordBefore(&buffer, n.text, previous); string(word) {
		case "call", "called", "ring", "dial", "reach", "contact":
			return true
		}
	}
	return false
}

// brazilianShapes are those of a subscriber's number, which may set the leading 9 apart.
var brazilianShapes = []string{"54", "144", "44", "9", "18", "8"}

func brazilianGroups(n *number) (groups int, form certainty) {
	if digits := n.group(0); len(digits) >= 11 {
		if len(digits) == 13 {
			digits = bytes.TrimPrefix(digits, []byte("55"))
		}
		if len(digits) == 11 && isBrazilianArea(digits[:2]) && digits[2] == '9' && !allEqual(digits) {
			return 1, bare
		}
		return 0, bare
	}
	if n.shaped("74") && n.joints[1] == '-' && isBrazilianArea(n.buffer[:2]) && n.buffer[2] == '9' {
		return 2, likely
	}
	for lead := 1; lead <= 3 && lead < n.count; lead++ {
		if !isBrazilianLead(n.digits(lead)) {
			continue
		}
		for _, shape := range brazilianShapes {
			if groups = lead + len(shape); n.shapedFrom(lead, shape) && isBrazilianSubscriber(n, lead, groups) {
				if n.joints[lead] == ')' || len(shape) > 1 && n.group(lead)[0] == '9' {
					return groups, distinct
				}
				return groups, likely
			}
		}
	}
	return 0, bare
}

// isBrazilianLead accepts an area code, alone or after 55, 0, or 0 and a carrier's code.
func isBrazilianLead(digits []byte) bool {
	if len(digits) < 2 {
		return false
	}
	prefix := digits[:len(digits)-2]
	return isBrazilianArea(digits[len(prefix):]) &&
		(len(prefix) == 0 || string(prefix) == "55" || prefix[0] == '0' && (len(prefix) == 1 || len(prefix) == 3))
}

func isBrazilianArea(digits []byte) bool {
	secondDigits := [...]string{1: "123456789", 2: "12478", 3: "1234578", 4: "123456789", 5: "1345", 6: "123456789", 7: "134579", 8: "123456789", 9: "123456789"}
	return isOneOf(digits[1], secondDigits[digits[0]-'0'])
}

func isBrazilianSubscriber(n *number, lead, groups int) bool {
	digits := n.digits(groups)[n.totals[lead-1]:]
	switch bracketed := n.joints[lead] == ')'; {
	case n.joints[lead] == '.' && groups == lead+1:
		return false
	case len(digits) == 9:
		return digits[0] == '9'
	case bracketed:
		return digits[0] >= '2' // Old records have mobiles of eight digits.
	}
	return '2' <= digits[0] && digits[0] <= '5' && groups == lead+2 && n.joints[lead+1] == '-' && (!isYear(digits[:4]) || !isYear(digits[4:]))
}

// northAmericanGroups takes the two forms that are common without a country code.
func northAmericanGroups(n *number) (groups int, form certainty) {
	lead := 0
	if string(n.group(0)) == "1" {
		lead = 1
	}
	if !n.shapedFrom(lead, "334") || n.group(lead)[0] < '2' || n.group(lead + 1)[0] < '2' {
		return 0, bare
	}
	switch first, second := n.joints[lead+1], n.joints[lead+2]; {
	case first == ')':
		return lead + 3, distinct
	case first == second && first != ' ':
		return lead + 3, likely
	}
	return 0, bare
}

// labelledGroups takes any number of a phone's length that a word such as "Tel" announces.
func labelledGroups(n *number) int {
	const shortest, usual, longest = 8, 10, 15
	if n.shaped("422") && isDate(n.digits(3)) || n.shaped("224") && isYear(n.group(2)) || n.count == 2 && n.joints[1] == '.' {
		return 0
	}
	groups := 1
	for groups < n.count && len(n.digits(groups+1)) <= longest && n.joinedBy(groups+1, phoneJoints) &&
		(len(n.digits(groups)) < usual || n.joints[groups] == '-') {
		groups++
	}
	if size := len(n.digits(groups)); size < shortest || size > longest || labelBefore(n.text, n.start) != phoneLabel {
		return 0
	}
	return groups
}
