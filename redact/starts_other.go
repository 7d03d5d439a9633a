//go:build !amd64 || purego

package redact

// mark has a bit for each of the first bytes of a block at which a value may start.
func (*startFilter) mark(b *block, size int) uint64 { return wordStarts(b, size) }
