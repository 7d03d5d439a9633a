package redact

import "encoding/binary"

const (
	// blockSize is the number of bytes that one word of marks stands for.
	blockSize = 64
	// stretchBlocks is the number of blocks that the vector code marks in one call.
	stretchBlocks = 16
)

// classTable sorts ASCII bytes into up to eight classes.
type classTable struct {
	// columns has, for each class and low nibble, a bit for each high nibble. The assembly reads it.
	columns [][16]byte
	ofByte  [256]byte
}

func newClassTable(classes []string) (t classTable) {
	t.columns = make([][16]byte, len(classes))
	for class, members := range classes {
		for _, c := range []byte(members) {
			t.columns[class][c&15] |= 1 << (c >> 4)
			t.ofByte[c] |= 1 << class
		}
	}
	return t
}

func asciiWhere(holds func(byte) bool) string {
	var members []byte
	for c := range byte(0x80) {
		if holds(c) {
			members = append(members, c)
		}
	}
	return string(members)
}

// mark fills the start of room for as many blocks of text as fit, and returns that part. Each
// block takes a word for each class, with a bit for each member. Zeros pad a last, short block.
func (t *classTable) mark(room []uint64, text []byte) []uint64 {
	blocks := min(len(text)/blockSize, len(room)/len(t.columns))
	if blocks == 0 {
		var padded [blockSize]byte
		copy(padded[:], text)
		blocks, text = 1, padded[:]
	}
	room = room[:blocks*len(t.columns)]
	t.markBlocks(room, text[:blocks*blockSize])
	return room
}

// markPortable is [classTable.markBlocks] for any processor.
func (t *classTable) markPortable(dst []uint64, text []byte) {
	for ; len(text) > 0; dst, text = dst[len(t.columns):], text[blockSize:] {
		var sorted [blockSize]byte
		for at, c := range (*[blockSize]byte)(text) {
			sorted[at] = t.ofByte[c]
		}
		for class := range t.columns {
			var marks uint64
			for at := 0; at < blockSize; at += 8 {
				marks = marks>>8 | gather(binary.LittleEndian.Uint64(sorted[at:])<<(7-class&7))<<56
			}
			dst[class] = marks
		}
	}
}

// each has a 1 in each of eight bytes.
const each, highBits = 0x0101010101010101, 0x8080808080808080

// gather packs the high bits of eight bytes into one.
func gather(word uint64) uint64 { return word & highBits * 0x0002040810204081 >> 56 }
