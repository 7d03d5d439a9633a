//go:build !amd64 || purego

package redact

// mark sets a bit of dst for each byte of as many blocks at which a value may start.
func (*startFilter) mark(dst []uint64, text []byte) { markPortable(dst, text) }

func (t *classTable) markBlocks(dst []uint64, text []byte) { t.markPortable(dst, text) }
