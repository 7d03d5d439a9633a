// Package printable keeps other people's text from acting on a terminal or a CI log.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String returns text as one inert line. Control and invisible characters are written as in Go
// source, and so is one character of each marker by which a CI runner recognises a command.
func String(text string) string {
	text = Visible(text)
	if strings.Contains(text, "##") {
		text = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`).Replace(text)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, ":", `\x3a`, 1)
	}
	return text
}

// Visible writes control and invisible characters, line breaks included, as in Go source.
func Visible(text string) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if Hidden(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isPlain(text string) bool {
	for _, r := range text {
		if (r < ' ' || r > '~') && (r == utf8.RuneError || Hidden(r)) {
			return false
		}
	}
	return true
}

// Hidden reports whether a character controls the display instead of showing on it.
func Hidden(r rune) bool {
	switch r {
	case '\u2028', '\u2029':
		return true
	case '\u200c', '\u200d': // Persian, Indic scripts and emoji are spelled with these joiners.
		return false
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Cf, r)
}
