//go:build !purego

package detectors

import "golang.org/x/sys/cpu"

// mark fills m for the first words of text, which must hold a further window.
func (f *prefilter) mark(m *marks, text []byte, words int) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasPOPCNT {
		f.markPortable(m, text, words)
		return
	}
	_ = text[words*wordSize+windowSize-2] // The assembly checks no bounds.
	markAVX2(&f.shuffles, m, &text[0], words)
}

//go:noescape
func markAVX2(tables *[windowSize + 1]nibbleTables, m *marks, text *byte, words int)
