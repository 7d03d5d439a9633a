package pii

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A character is folded to the ASCII one that it stands for, or else to one of these classes.
const (
	edge byte = 0 // The text ends here.
	// japanese is kana or kanji. Such text puts no space around a number.
	japanese byte = utf8.RuneSelf + iota
	otherLetter
	postalMark
	symbol
)

// after folds the character that starts at text[i], and returns where it ends.
func after(text []byte, i int) (c byte, end int) {
	if i < len(text) && text[i] < utf8.RuneSelf {
		return text[i], i + 1
	}
	return afterWide(text, i)
}

func afterWide(text []byte, i int) (c byte, end int) {
	r, size := utf8.DecodeRune(text[i:])
	return fold(r, size), i + size
}

// before folds the character that ends at text[i], and returns where it starts. A written-out \n,
// \r or \t is the character that it stands for, so that JSON reads the same raw as decoded.
func before(text []byte, i int) (c byte, start int) {
	switch {
	case i == 0 || text[i-1] >= utf8.RuneSelf:
		return beforeWide(text, i)
	case i > 1 && text[i-2] == '\\':
		if at := strings.IndexByte("nrt", text[i-1]); at >= 0 {
			return "\n\r\t"[at], i - 2
		}
	}
	return text[i-1], i - 1
}

func beforeWide(text []byte, i int) (c byte, start int) {
	r, size := utf8.DecodeLastRune(text[:i])
	return fold(r, size), i - size
}

func fold(r rune, size int) byte {
	switch {
	case size == 0:
		return edge
	case '！' <= r && r <= '～':
		return byte(r - '！' + '!')
	case '\u2010' <= r && r <= '\u2015', r == '−', r == 'ー', r == 'ｰ':
		return '-'
	case r == '\u00a0', r == '\u3000', r == '\u2007', r == '\u2009', r == '\u202f':
		return ' '
	case r == '〒':
		return postalMark
	case 'ぁ' <= r && r <= 'ヺ', '一' <= r && r <= '\u9fff', 'ｦ' <= r && r <= 'ﾟ', r == '々':
		return japanese
	case r < '\u0e00' && (unicode.IsLetter(r) || unicode.IsMark(r)), 'Ḁ' <= r && r <= 'ỹ':
		return otherLetter
	}
	return symbol
}

// mayFoldToASCII rules out kanji and kana by their first bytes, without decoding them.
func mayFoldToASCII(text []byte) bool {
	return text[0] == 0xc2 || text[0] == 0xe2 || text[0] == 0xef ||
		text[0] == 0xe3 && len(text) > 2 && (text[2] == "　"[2] || text[2] == "ー"[2])
}

func followsDigit(text []byte, i int) bool {
	if i >= len("０") && text[i-len("０")] == "０"[0] {
		c, _ := beforeWide(text, i)
		return isDigit(c)
	}
	return i > 0 && isDigit(text[i-1])
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c &^ 0x20) }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

// longestColour bounds a terminal's colour code.
const longestColour = 16

// escapeLength measures the escape that text starts with, if it ends in a letter or a digit and
// yet parts words: the %3A of a URL, or a terminal's colour.
func escapeLength(text []byte) int {
	switch {
	case len(text) < 2:
	case text[0] == '%' && len(text) > 2 && '0' <= text[1] && text[1] <= '3' && isAlnum(text[2]):
		return 3
	case text[0] == '\x1b' && text[1] == '[':
		return bytes.IndexByte(text[:min(len(text), longestColour)], 'm') + 1
	}
	return 0
}

// followsEscape reports whether such an escape ends at text[i].
func followsEscape(text []byte, i int) bool {
	for start := i - 2; start >= max(i-longestColour, 0); start-- {
		if !isAlnum(text[start]) && escapeLength(text[start:]) == i-start {
			return true
		}
	}
	return false
}
