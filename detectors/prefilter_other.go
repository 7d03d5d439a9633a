//go:build !amd64 || purego

package detectors

// mark fills m for the first words of text, which must hold a further window.
func (f *prefilter) mark(m *marks, text []byte, words int) { f.markPortable(m, text, words) }
