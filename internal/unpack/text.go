package unpack

import (
	"encoding/binary"
	"unicode/utf8"
)

// minString is the length of the shortest string that is looked for in a blob.
const minString = 8

// isTextByte reports whether c is ASCII that text can hold. Terminal output has escapes in it.
func isTextByte(c byte) bool {
	return ' ' <= c && c < 0x7f || c == '\n' || c == '\t' || c == '\r' || c == 0x1b
}

// isPrintableWord tests the first eight bytes at once for ASCII without control characters.
func isPrintableWord(data []byte) bool {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64(data)
	return (word|(word-' '*ones)|(word+ones))&(0x80*ones) == 0
}

// textLength returns the number of leading bytes that are UTF-8 text.
func textLength(data []byte) int {
	at := 0
	for at < len(data) {
		switch {
		case data[at] >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(data[at:])
			if size == 1 {
				return at
			}
			at += size
		case at+8 <= len(data) && isPrintableWord(data[at:]):
			at += 8
		case isTextByte(data[at]):
			at++
		default:
			return at
		}
	}
	return at
}

func isText(data []byte) bool { return textLength(data) == len(data) }

func isASCIIText(data []byte) bool {
	for _, c := range data {
		if !isTextByte(c) {
			return false
		}
	}
	return true
}
