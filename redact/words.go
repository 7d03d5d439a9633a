package redact

import (
	"encoding/binary"
	"math/bits"
	"slices"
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
	// Most other words are ruled out by two sets of bits: pairs has one for each short stem,
	// and stems two for the hash of each long stem.
	pairs *[1 << 16 / 64]uint64
	stems []uint64
	slots []uint64
	used  int
	// hasShort says that some value is shorter than longStem.
	hasShort bool
}

// add indexes a value. The others are needed in case the index has to grow.
func (w *wordIndex) add(value []byte, values *valueTable) {
	const smallest, slotsPerStem = 256, 4
	if slotsPerStem*w.used >= len(w.slots) {
		w.rebuild(values, max(4*len(w.slots), smallest))
	}
	w.insert(value)
}

func (w *wordIndex) rebuild(values *valueTable, slots int) {
	*w = wordIndex{starts: newStartFilter(), pairs: new([1 << 16 / 64]uint64), stems: make([]uint64, max(slots/16, 1024)), slots: make([]uint64, slots)}
	for _, escape := range [...]string{`\n`, `\r`, `\t`} {
		w.starts.add([]byte(escape))
		w.addStem(headAt([]byte(escape), 0), shortStem)
	}
	for i := range values.entries {
		if e := &values.entries[i]; e.recurs {
			w.insert(values.value(e))
		}
	}
}

func (w *wordIndex) insert(value []byte) {
	head, stem := headAt(value, 0), longStem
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
	if short := uint16(head); stem == shortStem {
		w.pairs[short/64] |= 1 << (short % 64)
		return
	}
	word, first, second := stemBits(head)
	w.stems[word&uint64(len(w.stems)-1)] |= 1<<first | 1<<second
}

// stemBits places a long stem in its set. The first half of the stem chooses the cache line, so
// that prose touches few lines of a large set.
func stemBits(head uint64) (word, first, second uint64) {
	const lineWords = 8
	hash := stemHash(head, longStem)
	return stemHash(head, longStem/2)>>16*lineWords + hash>>29, hash >> 23 % 64, hash >> 17 % 64
}

// stemHash hashes the first bytes of head into 32 bits.
func stemHash(head uint64, stem int) uint64 {
	return head & (1<<(8*stem) - 1) * 0x9e3779b97f4a7c15 >> 32
}

func (w *wordIndex) slot(head uint64, stem int) *uint64 {
	return &w.slots[stemHash(head, stem)*uint64(len(w.slots))>>32]
}

// find calls found for the longest value at each place of text where one starts.
func (w *wordIndex) find(text []byte, room *offsets, values *valueTable, found func(start, end int, id int32)) {
	var padded block
	for at := 0; w.used > 0 && at+1 < len(text); {
		stretch, size := text[at:], min((len(text)-at-stemRoom)/blockSize, stretchBlocks)*blockSize
		if size == 0 {
			// What is left of an earlier block costs at most a false candidate.
			stretch, size = padded[:], min(copy(padded[:], stretch)-1, blockSize)
		}
		for starts := range slices.Chunk(w.starts.list(room, stretch, size), 64) {
			for passed := w.sift(starts, stretch); passed != 0; passed &= passed - 1 {
				w.confirm(text, at+int(starts[bits.TrailingZeros64(passed)]), values, found)
			}
		}
		at += size
	}
}

// sift sets a bit for each of up to 64 starts whose first bytes may be the stem of a value. With
// no branch and no store, its reads of a large set wait for memory together.
func (w *wordIndex) sift(starts []uint16, text []byte) (passed uint64) {
	pairs, stems := w.pairs, w.stems
	for _, start := range slices.Backward(starts) {
		head := binary.LittleEndian.Uint64(text[start:])
		word, first, second := stemBits(head)
		set, short := stems[word&uint64(len(stems)-1)], uint16(head)
		passed = passed<<1 | (set>>first&(set>>second)|pairs[short/64]>>(short%64))&1
	}
	return passed
}

func (w *wordIndex) confirm(text []byte, start int, values *valueTable, found func(start, end int, id int32)) {
	if text[start] == '\\' && isOneOf(text[start+1], "nrt") && start+2 < len(text) {
		start += 2 // The n of a logged "\n" is no part of the word after it.
	} else if !isBoundary(text, start) {
		return
	}
	if end, id := longestAt(text, start, w.lengths(headAt(text, start)), values); id >= 0 {
		found(start, end, id)
	}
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
