package pii

import (
	"slices"

	"github.com/memsweep/memsweep/detectors"
)

// issuer is a range of a card's first four digits, and the lengths that are issued in it.
type issuer struct {
	first, last int
	lengths     []int
}

var issuers = []issuer{
	{4000, 4999, []int{16, 18, 19}},             // Visa, Elo
	{5100, 5599, []int{16}},                     // Mastercard
	{2221, 2720, []int{16}},                     // Mastercard
	{3400, 3499, []int{15}},                     // American Express
	{3700, 3799, []int{15}},                     // American Express
	{3000, 3059, []int{14, 16, 19}},             // Diners Club
	{3600, 3699, []int{14, 16, 19}},             // Diners Club
	{3800, 3999, []int{14, 16, 19}},             // Diners Club
	{3528, 3589, []int{16, 17, 18, 19}},         // JCB
	{2200, 2204, []int{16, 17, 18, 19}},         // Mir
	{6200, 6299, []int{14, 15, 16, 17, 18, 19}}, // UnionPay
	{8100, 8199, []int{14, 15, 16, 17, 18, 19}}, // UnionPay
	// Maestro also has shorter numbers, but in so wide a range that those need a label.
	{5000, 5099, []int{16, 17, 18, 19}}, // Maestro, Elo
	{5600, 6999, []int{16, 17, 18, 19}}, // Maestro, Discover, Elo, Hipercard
}

// cardShapes has sixteen digits before nineteen, since a security code often follows a card.
var cardShapes = []string{"4444", "465", "464", "44443", "44442", "44441", "4443", "4442", "4441", "4564", "88"}

func findCard(n number) detectors.Span {
	if isCard(&n, 1) {
		return accept(n.text, n.span(1), bare, cardLabel)
	}
	for _, shape := range cardShapes {
		groups := len(shape)
		if n.shaped(shape) && n.joinedBy(groups, " -.") && isCard(&n, groups) {
			if span := accept(n.text, n.span(groups), distinct, cardLabel); span.End > 0 {
				return span
			}
		}
	}
	return detectors.Span{}
}

func isCard(n *number, groups int) bool {
	digits := n.digits(groups)
	if len(digits) < 12 || len(digits) > 19 || !passesLuhn(digits) {
		return false
	}
	prefix := value(digits[:4])
	for _, issuer := range issuers {
		if issuer.first <= prefix && prefix <= issuer.last && slices.Contains(issuer.lengths, len(digits)) {
			return true
		}
	}
	return '3' <= digits[0] && digits[0] <= '6' && labelBefore(n.text, n.start) == cardLabel
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, digit := range digits {
		worth := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			worth = 2*worth - 9*(worth/5)
		}
		sum += worth
	}
	return sum%10 == 0
}
