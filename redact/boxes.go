package redact

import (
	"bytes"
	"unicode/utf8"
)

// withPlainTables returns the text or, if it has a table that is drawn with box characters, a copy
// in which the same offsets hold a table of bars and hyphens.
func withPlainTables(text []byte) []byte {
	const boxSize = len("│")
	if !bytes.Contains(text, []byte("│")) {
		return text
	}
	plain := bytes.Clone(text)
	for line := range bytes.Lines(plain) {
		if first, _ := utf8.DecodeRune(bytes.TrimLeft(line, " ")); !isBoxRune(first) {
			continue
		}
		isRule := !bytes.ContainsFunc(line, func(r rune) bool { return r > ' ' && !isBoxRune(r) })
		for at, r := range string(line) {
			switch {
			case isRule && isBoxRune(r):
				copy(line[at:at+boxSize], "---")
			case r == '│' || r == '┃' || r == '┆':
				copy(line[at:at+boxSize], " | ")
			}
		}
	}
	return plain
}

func isBoxRune(r rune) bool { return '─' <= r && r <= '╿' }
