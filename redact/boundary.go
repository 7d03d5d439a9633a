package redact

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// blockSize is the number of bytes whose word starts are found at once.
const blockSize = 64

// wordStarts has a bit for each of the first bytes of a block at which a word may start: not a
// space, nor inside a character or a run of ASCII letters and digits, nor, without withLower, one
// of a to z. It has no branch on the text, which at every word would be mispredicted.
func wordStarts(block *[blockSize + 8]byte, size int, withLower bool) uint64 {
	const each, high = 0x0101010101010101, 0x8080808080808080
	var starts, previous, dropped uint64
	if !withLower {
		dropped = high
	}
	for at := 0; at < size; at += 8 {
		// Each test leaves its answer in the high bit of each byte.
		w := binary.LittleEndian.Uint64(block[at&(blockSize-1):])
		low := w &^ high
		folded := low | each*0x20
		letter := (folded + each*(0x80-'a')) &^ (folded + each*(0x7f-'z'))
		digit := (low + each*(0x80-'0')) &^ (low + each*(0x7f-'9'))
		word := (letter | digit) &^ w
		visible := (low^each*' '+each*0x7f)&^w | w&(w<<1)
		found := visible &^ (word&(word<<8|previous>>56) | letter&^w&(w<<2)&dropped) & high
		starts |= found * 0x0002040810204081 >> 56 << (at & (blockSize - 1))
		previous = word
	}
	return starts & (1<<size - 1)
}

func isBoundary(text []byte, at int) bool {
	if at == 0 || at == len(text) {
		return true
	}
	if text[at]|text[at-1] < utf8.RuneSelf {
		return !isWordByte(text[at]) || !isWordByte(text[at-1])
	}
	previous, _ := utf8.DecodeLastRune(text[:at])
	own, _ := utf8.DecodeRune(text[at:])
	return utf8.RuneStart(text[at]) && (classOf(own) == alone || classOf(previous) != classOf(own))
}

// runeClass says which characters join into one word.
type runeClass uint8

const (
	// alone is for punctuation, and for the scripts that put no space between words.
	alone runeClass = iota
	alphabetic
	katakana
)

func classOf(r rune) runeClass {
	switch {
	case r < utf8.RuneSelf:
		if isWordByte(byte(r)) {
			return alphabetic
		}
	case 'ァ' <= r && r <= 'ヺ', r == 'ー', 'ｦ' <= r && r <= 'ﾟ':
		return katakana
	case r >= '\u0e00' && (r < 'Ḁ' || r > 'ῼ'):
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return alphabetic
	}
	return alone
}
