package redact

import (
	"unicode"
	"unicode/utf8"
)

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
