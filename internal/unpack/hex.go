package unpack

import (
	"encoding/hex"

	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// isHexJSON reports whether the cell starts like a JSON object or array written in hex,
// as Cursor stores some of its values.
func isHexJSON(cell []byte) bool {
	if len(cell) < minString || cell[0] != '7' && cell[0] != '5' || cell[1]|0x20 != 'b' || len(cell)%2 != 0 {
		return false
	}
	var head [minString / 2]byte
	_, err := hex.Decode(head[:], cell[:minString])
	return err == nil && jsonwalk.Looks(head[:])
}

// hex inspects the text that the blob spells in hex, if it does. A digest does not.
func (u *Unpacker) hex(field string, blob []byte, layers int) bool {
	if !isHexJSON(blob) {
		return false
	}
	text, err := hex.AppendDecode(u.buffer(), blob)
	if err != nil || !isText(text) {
		return false
	}
	u.withBuffer(text, func() { u.unpack(field, text, layers+1) })
	return true
}
