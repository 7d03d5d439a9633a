//go:build !purego

package detectors

import "golang.org/x/sys/cpu"

// mark fills dst for the first len(dst) words of text, which must hold a further window.
func (f *prefilter) mark(dst []marks, text []byte) {
	if !cpu.X86.HasAVX2 {
		f.markPortable(dst, text)
		return
	}
	_ = text[len(dst)*wordSize+windowSize-2] // The assembly checks no bounds.
	markAVX2(&f.shuffles, &dst[0], len(dst), &text[0])
}

//go:noescape
func markAVX2(tables *[windowSize + 1]nibbleTables, dst *marks, words int, text *byte)
