package files

import (
	"bytes"
	"unicode/utf8"

	"github.com/memsweep/memsweep/sources"
)

const (
	// pieceSize is the amount of text that one piece owns, unless a single word is longer.
	pieceSize = 256 << 10
	// overlap is the context on either side of it. It exceeds the body of a private key.
	overlap = 16 << 10
)

// textSplitter cuts plain text into overlapping pieces. It cuts between lines or, in a long line,
// between words, so that a token or an encoded block of any length stays in one piece.
type textSplitter struct {
	in *window
	// aside is set where the text is a damaged part of a file of records.
	aside bool
	// escaped is set where the text is the inside of a JSON string.
	escaped bool
	// lead counts the bytes at the start of the window that the previous piece owned.
	lead int
}

func (s *textSplitter) fill(batch *sources.Batch) error {
	in := s.in
	text := in.load(s.lead + pieceSize + overlap)
	cut := s.cut(text[:min(len(text), s.lead+pieceSize+overlap)])
	for cut < 0 {
		widened := in.widen()
		text = in.bytes()
		if cut = s.cut(text); cut < 0 && !widened {
			cut = runeStart(text, len(text)-overlap)
		}
	}
	size, consumed := len(text), len(text)
	if cut < len(text) {
		size, consumed = cut+overlap, runeStart(text, cut-overlap)
		if s.escaped {
			size, consumed = escapeStart(text, size), escapeStart(text, consumed)
		}
	}
	place := in.at.place()
	place.Lead, place.Trail = s.lead, size-cut
	batch.Aside = s.aside
	batch.Places = append(batch.Places, place)
	batch.Cells = append(batch.Cells, sources.Cell{End: uint32(size), Kind: sources.TextCell})
	if s.lead = cut - consumed; cut < len(text) {
		in.at = in.at.after(text[:consumed])
	}
	in.give(batch, size, consumed)
	return in.drained()
}

// cut returns where the piece that starts text should end, or -1 if there is no good place.
func (s *textSplitter) cut(text []byte) int {
	if len(text) == len(s.in.bytes()) && !s.in.more() {
		return len(text)
	}
	from := s.lead + overlap
	middle := text[from : len(text)-overlap]
	end := bytes.LastIndexByte(middle, '\n')
	if end < 0 {
		end = bytes.LastIndexAny(middle, " \t\r\"\x00")
	}
	if end < 0 {
		return -1
	}
	return from + end + 1
}

// runeStart moves an offset back to the start of its character.
func runeStart(text []byte, at int) int {
	for start := at; start >= 0 && start > at-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) {
			return start
		}
	}
	return at
}
