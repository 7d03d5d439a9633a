package redact

import (
	"encoding/binary"
	"math/bits"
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
	starts startFilter
	// Most other words are ruled out by two sets of bits that stay in the cache: pairs has one for each
	// short stem, and stems one for the hash of each long stem.
	pairs *[1 << 16 / 64]uint64
	stems []uint64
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
	*w = wordIndex{starts: newStartFilter(), pairs: new([1 << 16 / 64]uint64), stems: make([]uint64, max(slots/8, 1024)), slots: make([]uint64, slots)}
	for _, escape := range [...]string{`\n`, `\r`, `\t`} {
		w.starts.add(escape)
		w.addStem(headAt([]byte(escape), 0), shortStem)
	}
	for i := range entries {
		if entries[i].recurs {
			w.insert(entries[i].value)
		}
	}
}

func (w *wordIndex) insert(value string) {
	head, stem := headAt([]byte(value), 0), longStem
	if len(value) < longStem {
		stem, w.hasShort = shortStem, true
	}
	w.starts.add(value)
	slot := w.slot(head, stem)
	w.used += int(^(*slot | -*slot) >> 63) // A branch here would wait for memory.
	*slot |= 1 << ((len(value) - 1) % lengthBits)
	if len(value) > lengthBits {
		*slot |= hasLong
	}
	w.addStem(head, stem)
}

func (w *wordIndex) addStem(head uint64, stem int) {
	set, bit := w.stems, stemHash(head, stem)
	if stem == shortStem {
		set, bit = w.pairs[:], uint64(uint16(head))
	}
	set[bit/64&uint64(len(set)-1)] |= 1 << (bit % 64)
}

// stemHash hashes the first bytes of head into 32 bits.
func stemHash(head uint64, stem int) uint64 {
	return head & (1<<(8*stem) - 1) * 0x9e3779b97f4a7c15 >> 32
}

func (w *wordIndex) slot(head uint64, stem int) *uint64 {
	return &w.slots[stemHash(head, stem)*uint64(len(w.slots))>>32]
}

// next returns the first and longest value in text from an offset on, or an id of -1.
func (w *wordIndex) next(text []byte, at int, values *valueTable) (start, end int, id int32) {
	var padded block
	for ; w.used > 0 && at+1 < len(text); at += blockSize {
		b := &padded
		if len(text)-at >= len(padded) {
			b = (*block)(text[at:])
		} else {
			copy(padded[:], text[at:]) // What is left of an earlier block costs at most a false candidate.
		}
		for starts := w.sift(b, w.starts.mark(b, min(len(text)-at-1, blockSize))); starts != 0; starts &= starts - 1 {
			start = at + bits.TrailingZeros64(starts)
			if text[start] == '\\' && isOneOf(text[start+1], "nrt") && start+2 < len(text) {
				start += 2 // The n of a logged "\n" is no part of the word after it.
			} else if !isBoundary(text, start) {
				continue
			}
			if end, id = longestAt(text, start, w.lengths(headAt(text, start)), values); id >= 0 {
				return start, end, id
			}
		}
	}
	return 0, 0, -1
}

// sift keeps the starts in a block whose first bytes may be the stem of a value.
func (w *wordIndex) sift(b *block, starts uint64) (kept uint64) {
	pairs, stems, mask := w.pairs, w.stems, uint64(len(w.stems)-1)
	for ; starts != 0; starts &= starts - 1 {
		at := bits.TrailingZeros64(starts) & (blockSize - 1)
		head := binary.LittleEndian.Uint64(b[at:])
		long, short := stemHash(head, longStem), uint16(head)
		if stems[long/64&mask]&(1<<(long%64)) != 0 || pairs[short/64]&(1<<(short%64)) != 0 {
			kept |= starts & -starts
		}
	}
	return kept
}

// lengths returns those of the values that may start with head.
func (w *wordIndex) lengths(head uint64) uint64 {
	lengths := *w.slot(head, longStem)
	if w.hasShort {
		lengths |= *w.slot(head, shortStem) & (1<<(longStem-1) - 1)
	}
	return lengths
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
