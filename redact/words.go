package redact

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

const (
	// longestRecurring bounds the work at each word of a text. A longer value is masked again only
	// where it is a whole string or cell.
	longestRecurring = 4 * lengthBits
	// A value is filed under its first longStem bytes, which are two kanji, or else under shortStem.
	longStem, shortStem = 6, 2
	// A slot has a bit for each length modulo lengthBits, and hasLong if one is above that.
	lengthBits, hasLong = 63, 1 << 63
)

// wordIndex finds the values of a vault where they stand as whole words, at a cost that does not
// grow with their number. It maps the first bytes of a word to the lengths of the values that may
// start so, which leaves the vault's own table very few candidates to confirm.
type wordIndex struct {
	opens byteSet
	slots []uint64
	used  int
	// hasShort says that some value is shorter than longStem.
	hasShort bool
}

// add indexes a value. The entries are needed in case the index has to grow.
func (w *wordIndex) add(value string, entries []entry) {
	const smallest, slotsPerStem = 256, 4
	if slotsPerStem*w.used >= len(w.slots) {
		w.rebuild(entries, max(4*len(w.slots), smallest))
	}
	w.insert(value)
}

func (w *wordIndex) rebuild(entries []entry, slots int) {
	*w = wordIndex{slots: make([]uint64, slots)}
	for i := range entries {
		if entries[i].recurs {
			w.insert(entries[i].value)
		}
	}
}

func (w *wordIndex) insert(value string) {
	var head [8]byte
	stem := longStem
	if copy(head[:], value) < longStem {
		stem, w.hasShort = shortStem, true
	}
	slot := w.slot(binary.LittleEndian.Uint64(head[:]), stem)
	if *slot == 0 {
		w.used++
	}
	*slot |= 1 << ((len(value) - 1) % lengthBits)
	if len(value) > lengthBits {
		*slot |= hasLong
	}
	w.opens[value[0]] = 1
}

func (w *wordIndex) slot(head uint64, stem int) *uint64 {
	hash := head << (64 - 8*stem) >> (64 - 8*stem) * 0x9e3779b97f4a7c15
	return &w.slots[hash>>bits.LeadingZeros64(uint64(len(w.slots)-1))]
}

// next returns the first and longest value in text from an offset on, or an id of -1.
func (w *wordIndex) next(text []byte, at int, values *valueTable) (start, end int, id int32) {
	for ; w.used > 0; at++ {
		if at = skipTo(&w.opens, text, at); at == len(text) {
			break
		}
		if at > 0 && isWordByte(text[at]) && isWordByte(text[at-1]) && (at == 1 || text[at-2] != '\\') {
			continue
		}
		head := headAt(text, at)
		lengths := *w.slot(head, longStem)
		if w.hasShort {
			lengths |= *w.slot(head, shortStem) & (1<<(longStem-1) - 1)
		}
		if lengths != 0 && startsWord(text, at) {
			if end, id = longestAt(text, at, lengths, values); id >= 0 {
				return at, end, id
			}
		}
	}
	return 0, 0, -1
}

func headAt(text []byte, at int) uint64 {
	if at+8 <= len(text) {
		return binary.LittleEndian.Uint64(text[at:])
	}
	var padded [8]byte
	copy(padded[:], text[at:])
	return binary.LittleEndian.Uint64(padded[:])
}

func longestAt(text []byte, start int, lengths uint64, values *valueTable) (end int, id int32) {
	base := 0
	if lengths&hasLong != 0 {
		base = longestRecurring - lengthBits
	}
	for ; base >= 0; base -= lengthBits {
		for rest := lengths &^ hasLong; rest != 0; rest &^= 1 << (bits.Len64(rest) - 1) {
			if end = start + base + bits.Len64(rest); end <= len(text) && isBoundary(text, end) {
				if id = values.find(text[start:end]); id >= 0 && values.entries[id].recurs {
					return end, id
				}
			}
		}
	}
	return 0, -1
}

// startsWord also sees a word start after the n of a logged "\n".
func startsWord(text []byte, at int) bool {
	return isBoundary(text, at) || at > 1 && text[at-2] == '\\' && isOneOf(text[at-1], "nrt")
}

func isBoundary(text []byte, at int) bool {
	if at == 0 || at == len(text) {
		return true
	}
	if text[at]|text[at-1] < utf8.RuneSelf {
		return !isWordByte(text[at]) || !isWordByte(text[at-1])
	}
	previous, _ := utf8.DecodeLastRune(text[:at])
	own, _ := utf8.DecodeRune(text[at:])
	return utf8.RuneStart(text[at]) && (classOf(own) == alone || classOf(previous) != classOf(own))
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
