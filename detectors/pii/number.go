package pii

import (
	"github.com/memsweep/memsweep/detectors"
)

const (
	maxGroups = 8
	maxDigits = 24
)

// number is the groups of digits that follow one another from a place in a text. A rule decides
// how many of them belong to its match.
type number struct {
	text  []byte
	start int
	count int
	// For each group: the digits so far, its end in the text, and the separator that precedes it.
	totals [maxGroups]uint8
	ends   [maxGroups]int
	joints [maxGroups]byte
	buffer [maxDigits]byte
}

// read fills in the groups that fit.
func (n *number) read() {
	total, joint := 0, byte(0)
	for at := n.start; n.count < maxGroups; n.count++ {
		for c, end := after(n.text, at); isDigit(c); c, end = after(n.text, at) {
			if total < maxDigits {
				n.buffer[total] = c
			}
			total, at = total+1, end
		}
		if total > maxDigits {
			break
		}
		n.totals[n.count], n.ends[n.count], n.joints[n.count] = uint8(total), at, joint
		if joint, at = readJoint(n.text, at); joint == 0 {
			n.count++
			break
		}
	}
}

// readJoint reads a separator that a digit follows. Of its up to three characters it returns the
// most telling: a bracket, else what is not a space.
func readJoint(text []byte, at int) (joint byte, next int) {
	next = at
	for length := 0; ; length++ {
		c, end := after(text, next)
		switch {
		case isDigit(c) && length == 2 && text[at] == ' ' && joint == '-':
			return 0, at // A sign, as in "2026 -0700".
		case isDigit(c) && (length == 1 || joint != '.' && joint != ' '):
			return joint, next
		case length == 3:
			return 0, at
		case c == '(' || c == ')':
			joint = c
		case c == ' ' || c == '-' || c == '.' || c == '/':
			if joint == 0 || joint == ' ' {
				joint = c
			}
		default:
			return 0, at
		}
		next = end
	}
}

// digits returns the digits of the first groups.
func (n *number) digits(groups int) []byte { return n.buffer[:n.totals[groups-1]] }

// group returns the digits of one group.
func (n *number) group(i int) []byte {
	if i == 0 {
		return n.digits(1)
	}
	return n.buffer[n.totals[i-1]:n.totals[i]]
}

// shaped reports whether the first groups have the sizes that shape spells, as "344" does.
func (n *number) shaped(shape string) bool { return n.shapedFrom(0, shape) }

func (n *number) shapedFrom(first int, shape string) bool {
	if n.count < first+len(shape) {
		return false
	}
	for i := range len(shape) {
		if len(n.group(first+i)) != int(shape[i]-'0') {
			return false
		}
	}
	return true
}

// joinedBy reports whether only the given separators stand between the first groups.
func (n *number) joinedBy(groups int, separators string) bool {
	for _, joint := range n.joints[1:groups] {
		if !isOneOf(joint, separators) {
			return false
		}
	}
	return true
}

func (n *number) span(groups int) detectors.Span {
	return detectors.Span{Start: n.start, End: n.ends[groups-1]}
}

func isOneOf(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

func value(digits []byte) (total int) {
	for _, digit := range digits {
		total = 10*total + int(digit-'0')
	}
	return total
}

func isYear(digits []byte) bool {
	return len(digits) == 4 && 1900 <= value(digits) && value(digits) < 2100
}

// isDate reports whether digits open like 20261103.
func isDate(digits []byte) bool {
	if len(digits) < 8 || !isYear(digits[:4]) {
		return false
	}
	month, day := value(digits[4:6]), value(digits[6:8])
	return 1 <= month && month <= 12 && 1 <= day && day <= 31
}

// isTimestamp reports whether digits open like 202611030815.
func isTimestamp(digits []byte) bool {
	return len(digits) >= 12 && isDate(digits) && value(digits[8:10]) < 24 && value(digits[10:12]) < 60
}

func allEqual(digits []byte) bool {
	for _, digit := range digits {
		if digit != digits[0] {
			return false
		}
	}
	return true
}
