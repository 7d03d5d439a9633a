//go:build !amd64 || purego

package redact

// list returns the offsets below size at which a value may start. size is at most a stretch, and
// text has [stemRoom] after the block in which it ends.
func (*startFilter) list(room *offsets, text []byte, size int) []uint16 {
	return listPortable(room, text, size)
}

func (t *classTable) markBlocks(dst []uint64, text []byte) { t.markPortable(dst, text) }
