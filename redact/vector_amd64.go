//go:build !purego

package redact

import "golang.org/x/sys/cpu"

// list returns the offsets below size at which a value may start. size is at most a stretch, and
// text has [stemRoom] after the block in which it ends.
func (f *startFilter) list(room *offsets, text []byte, size int) []uint16 {
	// A short text was just copied into its block, and vector loads would wait for that.
	if size < blockSize/2 || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasPOPCNT {
		return listPortable(room, text, size)
	}
	blocks := (size + blockSize - 1) / blockSize
	_, _ = text[blocks*blockSize+headSize-2], room[blocks*blockSize] // The assembly checks no bounds.
	count := listStartsAVX2(f, room, &text[0], blocks)
	for count > 0 && int(room[count-1]) >= size {
		count--
	}
	return room[:count]
}

//go:noescape
func listStartsAVX2(f *startFilter, room *offsets, text *byte, blocks int) (count int)

func (t *classTable) markBlocks(dst []uint64, text []byte) {
	if !cpu.X86.HasAVX2 {
		t.markPortable(dst, text)
		return
	}
	markClassesAVX2(t.columns, &dst[0], text)
}

//go:noescape
func markClassesAVX2(columns [][16]byte, dst *uint64, text []byte)
