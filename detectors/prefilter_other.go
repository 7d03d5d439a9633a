//go:build !amd64 || purego

package detectors

// mark fills dst for the first len(dst) words of text, which must hold a further window.
func (f *prefilter) mark(dst []marks, text []byte) { f.markPortable(dst, text) }
