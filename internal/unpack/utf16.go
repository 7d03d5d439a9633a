package unpack

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// opensUTF16 recognises a byte order mark, or the little-endian ASCII in which browsers and the
// editors built on them store strings.
func opensUTF16(blob []byte) bool {
	if mark := string(blob[:2]); mark == "\xff\xfe" || mark == "\xfe\xff" {
		return true
	}
	for i := 0; i < minString; i += 2 {
		if blob[i+1] != 0 || !isTextByte(blob[i]) {
			return false
		}
	}
	return true
}

// utf16 inspects the text of a blob that opens as UTF-16.
func (u *Unpacker) utf16(field string, blob []byte) bool {
	if !opensUTF16(blob) {
		return false
	}
	decoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	text, _, _ := transform.Append(decoder, u.buffer(), blob) // It replaces what it cannot decode.
	first := len(u.hits)
	u.withBuffer(text, func() { u.inspect(field, text) })
	u.addMissed(field, blob, first) // Other data can open the same way.
	return true
}
