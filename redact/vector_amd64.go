//go:build !purego

package redact

import "golang.org/x/sys/cpu"

// mark sets a bit of dst for each byte of as many blocks at which a value may start.
func (f *startFilter) mark(dst []uint64, text []byte) {
	if !cpu.X86.HasAVX2 {
		markPortable(dst, text)
		return
	}
	_ = text[len(dst)*blockSize+headSize-2] // The assembly checks no bounds.
	markStartsAVX2(f, &dst[0], &text[0], len(dst))
}

//go:noescape
func markStartsAVX2(f *startFilter, dst *uint64, text *byte, blocks int)

func (t *classTable) markBlocks(dst []uint64, text []byte) {
	if !cpu.X86.HasAVX2 {
		t.markPortable(dst, text)
		return
	}
	markClassesAVX2(t.columns, &dst[0], text)
}

//go:noescape
func markClassesAVX2(columns [][16]byte, dst *uint64, text []byte)
