package redact

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// isTelling reports whether a value says enough to be masked wherever it recurs. A floor's "3" or
// an "N/A" does not, nor does the "home" of {"address": {"type": "home"}}.
func isTelling(value []byte, isDetail bool) bool {
	const leastDigits, longestStandIn = 6, len("undefined")
	if len(value) > longestRecurring {
		return false
	}
	letters, digits, lower := 0, 0, 0
	for at, size := 0, 0; at < len(value); at += size {
		var r rune
		switch r, size = utf8.DecodeRune(value[at:]); {
		case digits >= leastDigits, letters > longestStandIn && lower < letters:
			return true
		case 'a' <= r && r <= 'z':
			letters, lower = letters+1, lower+1
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLower(r):
			letters, lower = letters+1, lower+1
		case unicode.IsLetter(r):
			letters++
		}
	}
	switch {
	case letters < 2:
		return digits >= leastDigits
	case digits == 0 && lower == letters && (isDetail || letters < 3), isDetail && len(value) <= len("USA") && lower == 0:
		return false
	}
	var room [longestStandIn]byte
	if len(value) > len(room) {
		return true
	}
	switch string(toLower(room[:0], value)) {
	case "n/a", "na", "nan", "null", "nil", "none", "true", "false", "yes", "no", "unknown", "undefined", "tbd",
		"なし", "不明", "未登録", "nenhum":
		return false
	}
	return true
}

func toLower(dst, text []byte) []byte {
	for _, c := range text {
		if 'A' <= c && c <= 'Z' {
			c |= 0x20
		}
		dst = append(dst, c)
	}
	return dst
}

// otherSpellings returns the forms, if any, in which running text would repeat a value: with plain
// single spaces and, for a Japanese name, with none. The others are nil.
func otherSpellings(value []byte) (spellings [2][]byte) {
	isPlain := value[0] != ' ' && value[len(value)-1] != ' '
	for i := 1; i < len(value) && isPlain; i++ {
		isPlain = ' ' <= value[i] && value[i] < utf8.RuneSelf && (value[i] != ' ' || value[i-1] != ' ')
	}
	if isPlain || len(value) > longestRecurring {
		return spellings
	}
	words := bytes.Fields(value)
	if spaced := bytes.Join(words, []byte(" ")); !bytes.Equal(spaced, value) {
		spellings[0] = spaced
	}
	if first, _ := utf8.DecodeRune(words[0]); len(words) == 2 && first >= 'ぁ' && unicode.IsLetter(first) {
		spellings[1] = bytes.Join(words, nil)
	}
	return spellings
}
