package unpack

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
)

// maxGap is the number of bytes of framing at either end of a run that may look like text.
const maxGap = 6

// The wire types of protobuf.
const varint, fixed64, delimited, fixed32 = 0, 1, 2, 5

// minRun is the length of the shortest run that is looked into. Every credential format is longer,
// and vectors of numbers seldom have such a run.
const minRun = 16

// nextRun finds the next stretch of text, from at on, that can hold a token.
func nextRun(blob []byte, at int) (run detectors.Span, ok bool) {
	// Eight printable bytes at one of these steps are part of any run of ASCII that is long enough.
	for word := at; word+8 <= len(blob); word += 8 {
		if !isPrintableWord(blob[word:]) {
			continue
		}
		run = detectors.Span{Start: word, End: word + textLength(blob[word:])}
		for run.Start > at {
			_, size := utf8.DecodeLastRune(blob[at:run.Start])
			if !isText(blob[run.Start-size : run.Start]) {
				break
			}
			run.Start -= size
		}
		if run.End-run.Start >= minRun {
			return run, true
		}
	}
	return run, false
}

// appendFramed appends the parts of a run whose length is written before them, the likeliest first.
// They must account for the run to its end, which text hardly ever does by chance.
func appendFramed(dst []detectors.Span, blob []byte, run detectors.Span) []detectors.Span {
	// Only CBOR and protobuf put strings side by side with nothing unprintable between them.
	if blob[0] > 0x80 {
		dst = appendCBOR(dst, blob, run)
	}
	for start := run.Start; start <= run.Start+maxGap; start++ {
		for _, length := range declaredLengths(blob[:start]) {
			first := detectors.Span{Start: start, End: start + length}
			if length == 0 || first.End > run.End {
				continue
			}
			if run.End-first.End <= maxGap {
				dst = appendMessage(dst, blob, first, 0)
			} else if tag := start - varintWidth(length) - 1; tag >= 0 && blob[tag]&7 == delimited {
				dst = appendProtobuf(dst, blob, detectors.Span{Start: tag, End: run.End}, maxGap, 0)
			}
		}
	}
	return dst
}

func varintWidth(n int) int { return (bits.Len(uint(n)) + 6) / 7 }

// declaredLengths reads the last bytes of before in each usual way of writing a length.
func declaredLengths(before []byte) (lengths [7]int) {
	var tail [4]byte
	copy(tail[max(4-len(before), 0):], before[max(len(before)-4, 0):])
	b, c, d := int(tail[1]), int(tail[2]), int(tail[3])
	lengths = [...]int{d, c<<8 | d, d<<8 | c, int(binary.BigEndian.Uint32(tail[:])), int(binary.LittleEndian.Uint32(tail[:])), 0, 0}
	if d&0xe0 == 0xa0 { // Part of the type byte in MessagePack.
		lengths[5] = d & 0x1f
	}
	switch {
	case d >= 0x80 || c < 0x80:
	case b < 0x80: // A varint.
		lengths[6] = d<<7 | c&0x7f
	default:
		lengths[6] = d<<14 | (c&0x7f)<<7 | b&0x7f
	}
	for i, length := range lengths {
		if slices.Contains(lengths[:i], length) {
			lengths[i] = 0
		}
	}
	return lengths
}

// appendMessage appends a string and, before it, its fields if it is a protobuf message.
func appendMessage(dst []detectors.Span, blob []byte, span detectors.Span, depth int) []detectors.Span {
	if depth < MaxLayers {
		dst = appendProtobuf(dst, blob, span, 0, depth+1)
	}
	return append(dst, span)
}

// appendProtobuf appends the strings of the fields that fill the span but for slack bytes, if any do.
func appendProtobuf(dst []detectors.Span, blob []byte, span detectors.Span, slack, depth int) []detectors.Span {
	found := dst
	for at := span.Start; span.End-at > slack; {
		tag := blob[at]
		number, width := binary.Uvarint(blob[at+1 : span.End])
		switch {
		case tag&7 == varint && width > 0:
			at += 1 + width
		case tag&7 == fixed64 && at+9 <= span.End:
			at += 9
		case tag&7 == fixed32 && at+5 <= span.End:
			at += 5
		case tag&7 == delimited && width > 0 && number <= uint64(span.End-at-1-width):
			start := at + 1 + width
			at = start + int(number)
			found = appendMessage(found, blob, detectors.Span{Start: start, End: at}, depth)
		default:
			return dst
		}
	}
	return found
}

// appendCBOR appends the strings that fill the span, if any do.
func appendCBOR(dst []detectors.Span, blob []byte, span detectors.Span) []detectors.Span {
	const emptyText, oneByteLength, twoByteLength = 0x60, 0x78, 0x79
	found, at := dst, span.Start
	// The run starts after the last byte of a header that is not printable.
	for back := 3; back > 0 && at == span.Start; back-- {
		if at >= back && (blob[at-back] == twoByteLength && back > 1 || blob[at-back] == oneByteLength && back == 2) {
			at -= back
		}
	}
	for span.End-at > maxGap {
		width := max(int(blob[at])-oneByteLength+1, 0)
		if blob[at] < emptyText || blob[at] > twoByteLength {
			return dst
		}
		start, length := at+1+width, int(blob[at]-emptyText)
		if width > 0 {
			length = int(bigEndian(blob[at+1 : start]))
		}
		if at = start + length; at > span.End {
			return dst
		}
		found = append(found, detectors.Span{Start: start, End: at})
	}
	return found
}
