package jsonwalk

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape appends the text that the inside of a JSON string stands for. Unlike the library's
// function it keeps invalid UTF-8 as it is, which lets [Offsets] map every byte back.
func Unescape(dst, raw []byte) []byte {
	dst = slices.Grow(dst, len(raw))
	for {
		plain := bytes.IndexByte(raw, '\\')
		if plain < 0 {
			return append(dst, raw...)
		}
		r, size := DecodeEscape(raw[plain:])
		dst = utf8.AppendRune(append(dst, raw[:plain]...), r)
		raw = raw[plain+size:]
	}
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// DecodeEscape decodes the escape that raw starts with. A backslash that starts none stands for itself.
func DecodeEscape(raw []byte) (r rune, size int) {
	if len(raw) > 1 && shortEscapes[raw[1]] != 0 {
		return rune(shortEscapes[raw[1]]), 2
	}
	r, ok := codeUnit(raw)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if low, ok := codeUnit(raw[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return utf8.RuneError, 6
}

func codeUnit(raw []byte) (rune, bool) {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return 0, false
	}
	var unit rune
	for _, c := range raw[2:6] {
		switch {
		case c-'0' < 10:
			unit = unit<<4 | rune(c-'0')
		case c|0x20-'a' < 6:
			unit = unit<<4 | rune(c|0x20-'a'+10)
		default:
			return 0, false
		}
	}
	return unit, true
}

// Offsets maps positions in a leaf's text to positions in its document.
// Ascending queries take linear time in all.
type Offsets struct {
	raw                  []byte
	start, inRaw, inText int
}

// Offsets returns the map for this leaf. It stays valid after the visit.
func (l *Leaf) Offsets() Offsets { return Offsets{raw: l.Raw, start: l.Start} }

// Raw returns the offset in the document of the byte at offset i of the text, or of its end.
func (o *Offsets) Raw(i int) int {
	if i < o.inText {
		o.inRaw, o.inText = 0, 0
	}
	for o.inText < i {
		ahead := o.raw[o.inRaw:min(len(o.raw), o.inRaw+i-o.inText)]
		plain := bytes.IndexByte(ahead, '\\')
		if plain < 0 {
			o.inRaw, o.inText = o.inRaw+len(ahead), i
			break
		}
		r, size := DecodeEscape(o.raw[o.inRaw+plain:])
		o.inRaw += plain + size
		o.inText += plain + utf8.RuneLen(r)
	}
	return o.start + o.inRaw
}
