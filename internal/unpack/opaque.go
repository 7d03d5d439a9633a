package unpack

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
)

// maxGap is the number of bytes of framing that may stand between two strings and look like text.
const maxGap = 6

// mayHoldStrings reports whether the blob has text in it and is not simply text.
func mayHoldStrings(blob []byte) bool {
	if isText(blob) {
		// A protobuf message whose first field is a string can be printable throughout.
		return blob[0] == '\n' && int(blob[1]) <= len(blob)-2 || isTextPickle(blob)
	}
	return nextPrintableWord(blob) >= 0
}

// isTextPickle recognises protocol 0, which writes a string as V, the text and a line break.
func isTextPickle(blob []byte) bool {
	return blob[len(blob)-1] == '.' && bytes.Contains(blob, []byte("p0\n"))
}

// opaque inspects a blob of unknown format. Pickle, protobuf, CBOR and their like frame a string
// with bytes that can be letters or digits, and so fuse with a token. Every stretch that such
// framing points at is inspected alone, then the blob as a whole, and one place gives one hit.
func (u *Unpacker) opaque(field string, blob []byte) {
	first, readings := len(u.hits), 0
	read := func(span detectors.Span) {
		found := len(u.hits)
		u.inspect(field, span.Of(blob))
		for i := found; i < len(u.hits); i++ {
			shift(&u.hits[i].Span, span.Start)
			shift(&u.hits[i].Secret, span.Start)
		}
		readings += min(len(u.hits)-found, 1)
	}
	if isTextPickle(blob) {
		pickleLines(blob, read)
	}
	for at := 0; ; {
		run, ok := nextRun(blob, at)
		if !ok {
			break
		}
		framedStrings(blob, run, read)
		at = run.End
	}
	read(detectors.Span{End: len(blob)})
	if readings > 1 {
		u.hits = u.hits[:first+len(onePerPlace(u.hits[first:]))]
	}
}

func shift(span *detectors.Span, by int) { span.Start, span.End = span.Start+by, span.End+by }

func pickleLines(blob []byte, read func(detectors.Span)) {
	at := 0
	for line := range bytes.Lines(blob) {
		if opcodes := bytes.IndexByte(line[:min(len(line), maxGap)], 'V'); opcodes >= 0 {
			read(detectors.Span{Start: at + opcodes + 1, End: at + len(line)})
		}
		at += len(line)
	}
}

// nextRun finds the next stretch of text, from at on, that is long enough to hold a token.
func nextRun(blob []byte, at int) (run detectors.Span, ok bool) {
	word := nextPrintableWord(blob[at:])
	if word < 0 {
		return run, false
	}
	run.Start = at + word
	run.End = run.Start + textLength(blob[run.Start:])
	for run.Start > at {
		_, size := utf8.DecodeLastRune(blob[at:run.Start])
		if !isText(blob[run.Start-size : run.Start]) {
			break
		}
		run.Start -= size
	}
	return run, true
}

// framedStrings calls read for the parts of a run whose length is written before them, and that
// reach the run's end or are followed by another such part.
func framedStrings(blob []byte, run detectors.Span, read func(detectors.Span)) {
	frontiers := append(make([]int, 0, 8), run.Start)
	for start := run.Start; len(frontiers) > 0 && start < run.End; start++ {
		start = max(start, frontiers[0])
		for _, length := range declaredLengths(blob[:start]) {
			end := start + length
			if length == 0 || end > run.End {
				continue
			}
			if run.End-end > maxGap && (length != taggedLength(blob[:start]) || !startsTagged(blob, end, run.End)) {
				continue
			}
			if length >= minString {
				read(detectors.Span{Start: start, End: end})
			}
			if place, known := slices.BinarySearch(frontiers, end); !known {
				frontiers = slices.Insert(frontiers, place, end)
			}
		}
		for len(frontiers) > 0 && start >= frontiers[0]+maxGap {
			frontiers = slices.Delete(frontiers, 0, 1)
		}
	}
}

// declaredLengths reads the last bytes of before in each usual way of writing a length.
func declaredLengths(before []byte) (lengths [6]int) {
	var tail [8]byte
	copy(tail[max(8-len(before), 0):], before[max(len(before)-8, 0):])
	a, b, c, d := int(tail[4]), int(tail[5]), int(tail[6]), int(tail[7])
	lengths = [...]int{taggedLength(before), d, c<<8 | d, a<<24 | b<<16 | c<<8 | d, d<<24 | c<<16 | b<<8 | a, d<<8 | c}
	for i, length := range lengths {
		if slices.Contains(lengths[:i], length) {
			lengths[i] = 0
		}
	}
	return lengths
}

// taggedLength returns the length of the string that the last bytes of before announce with a mark
// of protobuf, CBOR, MessagePack or pickle, or 0. Such strings can follow each other within a run.
func taggedLength(before []byte) int {
	n := len(before)
	if n == 0 {
		return 0
	}
	last, mark := int(before[n-1]), before[max(n-2, 0)]
	switch {
	case n > 1 && (mark == 0xd9 || mark == 0x8c || mark == 'x'):
		return last
	case n > 2 && last < 0x80 && mark >= 0x80 && before[n-3]&7 == 2:
		return last<<7 | int(mark&0x7f)
	case n > 3 && last < 0x80 && mark >= 0x80 && before[n-3] >= 0x80 && before[n-4]&7 == 2:
		return last<<14 | int(mark&0x7f)<<7 | int(before[n-3]&0x7f)
	case n > 1 && last < 0x80 && mark&7 == 2:
		return last
	case last&0xe0 == 0xa0, 'a' <= last && last <= 'w':
		return last & 0x1f
	}
	return 0
}

// startsTagged reports whether a tagged string starts soon after at and ends by limit.
func startsTagged(blob []byte, at, limit int) bool {
	for start := at + 1; start <= at+maxGap; start++ {
		if length := taggedLength(blob[:start]); length > 0 && start+length <= limit {
			return true
		}
	}
	return false
}

// onePerPlace sorts hits by position and, of those that overlap, keeps a known format before a
// lead, and else the one that was found first.
func onePerPlace(hits []inspect.Hit) []inspect.Hit {
	type ranked struct {
		inspect.Hit
		rank int
	}
	all := make([]ranked, len(hits))
	for i, hit := range hits {
		all[i] = ranked{hit, i}
		if hit.Match.Tier != detectors.WritePath {
			all[i].rank += len(hits)
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.Secret.Start, b.Secret.Start) })
	kept, best := hits[:0], 0
	for _, hit := range all {
		switch last := len(kept) - 1; {
		case last < 0 || !kept[last].Secret.Overlaps(hit.Secret):
			kept, best = append(kept, hit.Hit), hit.rank
		case hit.rank < best:
			kept[last], best = hit.Hit, hit.rank
		}
	}
	return kept
}
