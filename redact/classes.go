package redact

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
	// ofByte has a byte for each class, which is 1 for a member.
	ofByte [256]uint64
}

func newClassTable(classes []string) (t classTable) {
	t.columns = make([][16]byte, len(classes))
	for class, members := range classes {
		for _, c := range []byte(members) {
			t.columns[class][c&15] |= 1 << (c >> 4)
			t.ofByte[c] |= 1 << (8 * class)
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
	of := &t.ofByte
	for ; len(text) > 0; dst, text = dst[len(t.columns):], text[blockSize:] {
		// Word i has the marks of the block's i-th eight bytes, a byte for each class.
		var words [8]uint64
		for i := range words {
			b := (*[8]byte)(text[8*i:])
			words[i] = of[b[0]] | of[b[1]]<<1 | of[b[2]]<<2 | of[b[3]]<<3 | of[b[4]]<<4 | of[b[5]]<<5 | of[b[6]]<<6 | of[b[7]]<<7
		}
		transpose(&words)
		copy(dst[:len(t.columns)], words[:])
	}
}

// transpose mirrors a square of bytes in its diagonal, by swapping corners of ever larger squares.
func transpose(w *[8]uint64) {
	const ones, twos, fours = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	swap := func(a, b, mask uint64, shift int) (uint64, uint64) {
		moved := (a>>shift ^ b) & mask
		return a ^ moved<<shift, b ^ moved
	}
	for i := 0; i < 8; i += 4 {
		a, b := swap(w[i], w[i+1], ones, 8)
		c, d := swap(w[i+2], w[i+3], ones, 8)
		w[i], w[i+2] = swap(a, c, twos, 16)
		w[i+1], w[i+3] = swap(b, d, twos, 16)
	}
	for i := range 4 {
		w[i], w[i+4] = swap(w[i], w[i+4], fours, 32)
	}
}
