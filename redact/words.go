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
	pairs *[1 << 16]uint8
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
	*w = wordIndex{pairs: new([1 << 16]uint8), slots: make([]uint64, slots)}
	for _, escape := range [...]string{`\n`, `\r`, `\t`} {
		w.pairs[binary.LittleEndian.Uint16([]byte(escape))] = opensAnywhere
	}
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
	pair := &w.pairs[binary.LittleEndian.Uint16(head[:])]
	if *pair = opensAnywhere; isWordByte(value[0]) {
		*pair = opensWord
	}
}

func (w *wordIndex) slot(head uint64, stem int) *uint64 {
	hash := head << (64 - 8*stem) >> (64 - 8*stem) * 0x9e3779b97f4a7c15
	return &w.slots[hash>>bits.LeadingZeros64(uint64(len(w.slots)-1))]
}

// next returns the first and longest value in text from an offset on, or an id of -1.
func (w *wordIndex) next(text []byte, at int, values *valueTable) (start, end int, id int32) {
	for ; w.used > 0; at++ {
		if at = w.skip(text, at); at+1 >= len(text) {
			break
		}
		if text[at] == '\\' && isOneOf(text[at+1], "nrt") && at+2 < len(text) {
			at += 2 // The n of a logged "\n" is no part of the word after it.
		} else if !isBoundary(text, at) {
			continue
		}
		head := headAt(text, at)
		lengths := *w.slot(head, longStem)
		if w.hasShort {
			lengths |= *w.slot(head, shortStem) & (1<<(longStem-1) - 1)
		}
		if lengths != 0 {
			if end, id = longestAt(text, at, lengths, values); id >= 0 {
				return at, end, id
			}
		}
	}
	return 0, 0, -1
}

// skip passes over the places whose two bytes open no value, or that lie inside a word. It decides
// for eight at a time without branches, which at every word would mostly be mispredicted.
func (w *wordIndex) skip(text []byte, at int) int {
	pairs, after := w.pairs, &opensAfter
	if at == 0 && len(text) > 1 && pairs[binary.LittleEndian.Uint16(text)] != 0 {
		return 0
	}
	for at = max(at, 1); at+9 <= len(text); at += 8 {
		t := (*[10]byte)(text[at-1:])
		opens := func(i int) uint8 { return after[t[i]] & pairs[binary.LittleEndian.Uint16(t[i+1:])] }
		if opens(0)|opens(1)|opens(2)|opens(3)|opens(4)|opens(5)|opens(6)|opens(7) != 0 {
			break
		}
	}
	for at+1 < len(text) && after[text[at-1]]&pairs[binary.LittleEndian.Uint16(text[at:])] == 0 {
		at++
	}
	return at
}

// A pair of bytes opens a value either only at the start of a word, or anywhere.
const opensWord, opensAnywhere = 1, 2

// opensAfter says which of the two may follow a byte.
var opensAfter = func() (table [256]uint8) {
	for c := range table {
		if table[c] = opensAnywhere; !isWordByte(byte(c)) {
			table[c] |= opensWord
		}
	}
	return table
}()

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
