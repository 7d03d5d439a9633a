package redact

import (
	"encoding/binary"
	"math/bits"
)

const (
	// stemRoom is what a stem is read from.
	stemRoom = 8
	// headSize is the number of a value's first bytes that a [startFilter] looks at.
	headSize = 4
	// The first unbrokenBuckets hold the values whose first unbrokenSize bytes have no white space.
	// That alone rules out most words of prose.
	unbrokenBuckets, unbrokenSize = 3, 8
)

// block has room to read a stem at its last byte.
type block [blockSize + stemRoom]byte

// startFilter marks the places in a block at which a value may start. It may over-report but never misses.
// The values are shared out among eight buckets, a bit each. The assembly reads it.
type startFilter struct {
	// heads has the buckets that admit a byte at each place of a value.
	heads [headSize]nibbleTables
	// words admits exactly the ASCII letters and digits.
	words nibbleTables
}

// nibbleTables admit a byte to the buckets that both its low and its high four bits name.
type nibbleTables struct{ low, high [16]byte }

func (t *nibbleTables) admit(c, bucket byte) {
	t.low[c&15] |= 1 << bucket
	t.high[c>>4] |= 1 << bucket
}

func newStartFilter() (f startFilter) {
	for c := range byte(0x80) {
		if isWordByte(c) {
			f.words.admit(c, c>>4)
		}
	}
	return f
}

func (f *startFilter) add(value []byte) {
	bucket := bucketOf(value)
	for i := range f.heads {
		if i < len(value) {
			f.heads[i].admit(value[i], bucket)
			continue
		}
		for nibble := range byte(16) {
			f.heads[i].admit(nibble<<4|nibble, bucket)
		}
	}
}

// bucketOf keeps apart the values that soon fill a bucket, addresses and names, from the few that
// look like a word of prose.
func bucketOf(value []byte) byte {
	const wordBuckets, nameBuckets = 2, 3
	switch first := value[0]; {
	case len(value) >= unbrokenSize && visibleBytes(binary.LittleEndian.Uint64(value)) == highBits:
		return first % unbrokenBuckets
	case first-'a' < 26:
		return unbrokenBuckets + first%wordBuckets
	default:
		return unbrokenBuckets + wordBuckets + first%nameBuckets
	}
}

// each has a 1 in each of eight bytes.
const each, highBits = 0x0101010101010101, 0x8080808080808080

// visibleBytes keeps the high bit of each byte that is above the space.
func visibleBytes(w uint64) uint64 { return (w&^highBits + each*(0x7f-' ') | w) & highBits }

// offsets is room for the starts in a stretch. The assembly writes a little past the last.
type offsets [stretchBlocks*blockSize + 4]uint16

// listPortable is [startFilter.list] for any processor.
func listPortable(room *offsets, text []byte, size int) []uint16 {
	found := room[:0]
	for at := 0; at < size; at += blockSize {
		for starts := wordStarts((*block)(text[at:]), min(size-at, blockSize)); starts != 0; starts &= starts - 1 {
			found = append(found, uint16(at+bits.TrailingZeros64(starts)))
		}
	}
	return found
}

// wordStarts marks all that is not a space, nor inside a character or a run of ASCII letters and
// digits. It has no branch on the text, which at every word would be mispredicted.
func wordStarts(b *block, size int) (starts uint64) {
	var previous uint64
	for at := 0; at < size; at += 8 {
		// Each test leaves its answer in the high bit of each byte.
		w := binary.LittleEndian.Uint64(b[at&(blockSize-1):])
		low := w &^ highBits
		folded := low | each*0x20
		letter := (folded + each*(0x80-'a')) &^ (folded + each*(0x7f-'z'))
		digit := (low + each*(0x80-'0')) &^ (low + each*(0x7f-'9'))
		word := (letter | digit) &^ w
		visible := (low^each*' '+each*0x7f)&^w | w&(w<<1)
		found := visible &^ (word & (word<<8 | previous>>56)) & highBits
		starts |= found * 0x0002040810204081 >> 56 << (at & (blockSize - 1))
		previous = word
	}
	return starts & (1<<size - 1)
}
