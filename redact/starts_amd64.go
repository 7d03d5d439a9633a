//go:build !purego

package redact

import "golang.org/x/sys/cpu"

// mark has a bit for each of the first bytes of a block at which a value may start.
func (f *startFilter) mark(b *block, size int) uint64 {
	// A short text was just copied into the block, and vector loads would wait for that.
	if size < blockSize/2 || !cpu.X86.HasAVX2 {
		return wordStarts(b, size)
	}
	heads, words := markAVX2(f, b)
	return heads &^ (words & (words << 1)) & (1<<size - 1)
}

//go:noescape
func markAVX2(f *startFilter, b *block) (heads, words uint64)
