package unpack

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
)

// mayHoldStrings reports whether the blob has text in it and is not simply text.
func mayHoldStrings(blob []byte) bool {
	if blob[0] == '{' && blob[len(blob)-1] == '}' {
		return false // JSON stored as bytes, which is too common to check byte by byte.
	}
	if isText(blob) {
		// A protobuf message whose first field is a string can be printable throughout.
		return blob[0] == '\n' && int(blob[1]) <= len(blob)-2 || isTextPickle(blob)
	}
	_, ok := nextRun(blob, 0)
	return ok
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
	for run, ok := nextRun(blob, 0); ok; run, ok = nextRun(blob, run.End) {
		u.spans = appendFramed(u.spans[:0], blob, run)
		for _, span := range u.spans {
			if span.End-span.Start >= minString {
				read(span)
			}
		}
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
