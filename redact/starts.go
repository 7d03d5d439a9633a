package redact

import "encoding/binary"

const (
	// stemRoom is what a stem is read from.
	stemRoom = 8
	// headSize is the number of a value's first bytes that a [startFilter] looks at.
	headSize = 4
)

// block has room to read a stem at its last byte.
type block [blockSize + stemRoom]byte

// startFilter marks the places in a block at which a value may start. It may over-report but never misses.
// The values are shared out among eight buckets, a bit each, by their first byte. The assembly reads it.
type startFilter struct {
	// heads has the buckets that admit a byte at each place of a value.
	heads [headSize]nibbleTables
	// words admits exactly the ASCII letters and digits.
	words nibbleTables
}

// nibbleTables admit a byte to the buckets that both its low and its high four bits name.
type nibbleTables struct{ low, high [16]byte }

func (t *nibbleTables) admit(c, bucket byte) {
	t.low[c&15] |= 1 << (bucket & 7)
	t.high[c>>4] |= 1 << (bucket & 7)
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
	for i := range f.heads {
		if i < len(value) {
			f.heads[i].admit(value[i], value[0])
			continue
		}
		for nibble := range byte(16) {
			f.heads[i].admit(nibble<<4|nibble, value[0])
		}
	}
}

// markPortable is [startFilter.mark] for any processor.
func markPortable(dst []uint64, text []byte) {
	for i := range dst {
		dst[i] = wordStarts((*block)(text[i*blockSize:]), blockSize)
	}
}

// wordStarts marks all that is not a space, nor inside
// a character or a run of ASCII letters and digits. It has no branch on the text, which at every
// word would be mispredicted.
func wordStarts(b *block, size int) (starts uint64) {
	const each = 0x0101010101010101
	var previous uint64
	for at := 0; at < size; at += 8 {
		// Each test leaves its answer in the high bit of each byte.
		w := binary.LittleEndian.Uint64(b[at&(blockSize-1):])
		low := w &^ (each * 0x80)
		folded := low | each*0x20
		letter := (folded + each*(0x80-'a')) &^ (folded + each*(0x7f-'z'))
		digit := (low + each*(0x80-'0')) &^ (low + each*(0x7f-'9'))
		word := (letter | digit) &^ w
		visible := (low^each*' '+each*0x7f)&^w | w&(w<<1)
		found := visible &^ (word & (word<<8 | previous>>56))
		starts |= gather(found) << (at & (blockSize - 1))
		previous = word
	}
	return starts & (1<<size - 1)
}
