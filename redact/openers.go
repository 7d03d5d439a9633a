package redact

import "math/bits"

// The classes of byte that an [openerFinder] tells apart.
const (
	quotesAndBraces = iota
	apostrophes
	brackets
	wordBytes
	openerClassCount
)

var openerClasses = newClassTable([]string{quotesAndBraces: `"{`, apostrophes: "'", brackets: "[", wordBytes: asciiWhere(isWordByte)})

// openerFinder finds the bytes at which a fragment may start amid prose. It passes over most
// apostrophes and links.
type openerFinder struct {
	text []byte
	// marks is for text[start:end].
	marks      [stretchBlocks]uint64
	start, end int
}

// from returns the offset of the first opener from at on, or the length of the text. at must not
// lie before the last result.
func (f *openerFinder) from(at int) int {
	for at < len(f.text) {
		if at >= f.end {
			f.markFrom(at)
		}
		offset := uint(at - f.start)
		if ahead := f.marks[offset/blockSize] >> (offset % blockSize); ahead != 0 {
			return at + bits.TrailingZeros64(ahead)
		}
		at += blockSize - int(offset%blockSize)
	}
	return len(f.text)
}

func (f *openerFinder) markFrom(at int) {
	var room [stretchBlocks * openerClassCount]uint64
	marks := openerClasses.mark(room[:], f.text[at:])
	blocks := len(marks) / openerClassCount
	for i := range blocks {
		m := (*[openerClassCount]uint64)(marks[i*openerClassCount:])
		f.marks[i] = m[quotesAndBraces] | m[apostrophes]&^(m[wordBytes]<<1) | m[brackets]&^(m[wordBytes]>>1)
	}
	f.start, f.end = at, at+blocks*blockSize
}
