package redact

import (
	"bytes"
	"math/bits"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// longestRecurring bounds the work at each word of a text. A longer value is masked again only
// where it is a whole string or cell.
const longestRecurring = 256

// wordIndex finds the values of a vault where they stand as whole words, at a cost that does not
// grow with their number. A value is read as tokens: a word, or any other character. A Bloom
// filter holds the hash of each run of tokens that opens a value, so a search gives up on most
// words after one look, and only the vault's own map confirms a match.
type wordIndex struct {
	opens  [256]bool
	filter []uint64
	marks  int
}

const (
	hashSeed, hashFactor = 0xcbf29ce484222325, 0x9e3779b97f4a7c15
	// wholeValue tells the hash of a value from that of the same text as the start of a longer one.
	wholeValue = 0x5555555555555555
	// marksPerWord keeps false hits near one in a hundred.
	marksPerWord = 3
)

// add indexes a value. The entries are needed in case the filter has to grow.
func (w *wordIndex) add(value string, entries []entry) {
	if w.marks >= marksPerWord*len(w.filter) {
		w.rebuild(entries)
	}
	w.insert(value)
}

func (w *wordIndex) rebuild(entries []entry) {
	const smallest = 256
	*w = wordIndex{filter: make([]uint64, 1<<bits.Len(uint(max(w.marks, smallest))))}
	for i := range entries {
		if entries[i].recurs {
			w.insert(entries[i].value)
		}
	}
}

func (w *wordIndex) insert(value string) {
	text := unsafe.Slice(unsafe.StringData(value), len(value))
	w.opens[text[0]] = true
	hash := uint64(hashSeed)
	for at := 0; at < len(text); w.marks++ {
		hash, at = hashToken(hash, text, at)
		slot, mask := w.slot(hash)
		if at == len(text) {
			mask |= maskOf(hash ^ wholeValue)
		}
		*slot |= mask
	}
}

func (w *wordIndex) slot(hash uint64) (*uint64, uint64) {
	return &w.filter[int(hash>>32)&(len(w.filter)-1)], maskOf(hash)
}

func maskOf(hash uint64) uint64 { return 1<<(hash>>58) | 1<<(hash>>26&63) }

// next returns the first and longest value in text from an offset on, or an id of -1.
func (w *wordIndex) next(text []byte, at int, values map[string]int32) (start, end int, id int32) {
	for w.marks > 0 {
		for at < len(text) && !w.opens[text[at]] {
			at++
		}
		if at == len(text) {
			break
		}
		hash, first := hashToken(hashSeed, text, at)
		if slot, mask := w.slot(hash); *slot&mask == mask && startsToken(text, at) {
			if end, id = w.longest(text[:min(at+longestRecurring+utf8.UTFMax, len(text))], at, first, hash, values); id >= 0 {
				return at, end, id
			}
		}
		if at+1 < first && at > 0 && text[at-1] == '\\' {
			first = at + 1 // The n of \n is no part of the word after it.
		}
		at = first
	}
	return 0, 0, -1
}

// longest follows the tokens from start, of which the first ends at an offset and has a hash.
func (w *wordIndex) longest(text []byte, start, at int, hash uint64, values map[string]int32) (end int, id int32) {
	for id = -1; at-start <= longestRecurring; hash, at = hashToken(hash, text, at) {
		slot, mask := w.slot(hash)
		if *slot&mask != mask {
			break
		}
		if whole := maskOf(hash ^ wholeValue); *slot&whole == whole {
			if found, known := values[string(text[start:at])]; known {
				end, id = at, found
			}
		}
		if at == len(text) {
			break
		}
	}
	return end, id
}

// hashToken extends a hash by the token at an offset, and returns the token's end.
func hashToken(hash uint64, text []byte, at int) (uint64, int) {
	class := alone
	for end := at; ; {
		for ; end < len(text) && isWordByte(text[end]) && (end == at || class == alphabetic); end++ {
			hash, class = hash*33+uint64(text[end]), alphabetic
		}
		if end == len(text) || end > at && text[end] < utf8.RuneSelf {
			return hash * hashFactor, end
		}
		r, size := utf8.DecodeRune(text[end:])
		own := classOf(r)
		if end > at && (own != class || own == alone) {
			return hash * hashFactor, end
		}
		hash, class, end = hash*33+uint64(r), own, end+size
	}
}

func startsToken(text []byte, at int) bool {
	previous, _ := utf8.DecodeLastRune(text[:at])
	own, _ := utf8.DecodeRune(text[at:])
	escaped := at > 1 && text[at-2] == '\\' && isOneOf(text[at-1], "nrt")
	return classOf(own) == alone || classOf(previous) != classOf(own) || escaped
}

// runeClass says which characters join into one word.
type runeClass uint8

const (
	// alone is for punctuation, and for the scripts that put no space between words.
	alone runeClass = iota
	alphabetic
	katakana
)

func classOf(r rune) runeClass {
	switch {
	case r < utf8.RuneSelf:
		if isWordByte(byte(r)) {
			return alphabetic
		}
	case 'ァ' <= r && r <= 'ヺ', r == 'ー', 'ｦ' <= r && r <= 'ﾟ':
		return katakana
	case r >= '\u0e00' && (r < 'Ḁ' || r > 'ῼ'):
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return alphabetic
	}
	return alone
}

func isWordByte(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }

// isTelling reports whether a value says enough to be masked wherever it recurs. A floor's "3" or
// an "N/A" does not, nor does the "home" of {"address": {"type": "home"}}.
func isTelling(value []byte, isDetail bool) bool {
	const leastDigits, longestStandIn = 6, len("not applicable")
	letters, digits, lower := 0, 0, 0
	for _, r := range string(value) {
		switch {
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLower(r):
			lower++
			fallthrough
		case unicode.IsLetter(r):
			letters++
		}
	}
	switch {
	case len(value) > longestRecurring:
		return false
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
	case "n/a", "na", "nan", "null", "nil", "none", "true", "false", "yes", "no", "unknown", "undefined", "not applicable", "tbd",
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

// unspaced returns a Japanese name as running text spells it, or nil: 山田 花子 gives 山田花子.
func unspaced(value []byte) []byte {
	first, _ := utf8.DecodeRune(value)
	if first < 'ぁ' || !unicode.IsLetter(first) {
		return nil
	}
	if parts := bytes.Fields(value); len(parts) == 2 {
		return bytes.Join(parts, nil)
	}
	return nil
}
