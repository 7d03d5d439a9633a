package loose

import (
	"encoding/binary"
	"math/bits"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// Four digits of base64, a group, stand for three bytes. Both alphabets are read.
const (
	group        = 4
	base64Digits = lex.Base64 | lex.Base64URL
	// sampleSize digits are looked at in every sampleStep, so any longer stretch of text is met.
	sampleSize, sampleStep = 16, 12
	// shortestText is the number of groups of ASCII that chance does not produce.
	shortestText = 5
	// margin is the number of other groups that are decoded on either side, for a label in another script.
	margin = 24
)

// digitValues has each digit's value, and notDigit for other bytes. fitsASCII has a bit for each
// place in a group at which the digit can stand when the three bytes are ASCII text.
var digitValues, fitsASCII = func() (values, fits [256]byte) {
	for c := range values {
		values[c] = notDigit
	}
	for value, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" {
		values[c] = byte(value)
	}
	values['-'], values['_'] = values['+'], values['/']
	for c, value := range values {
		for place, ok := range [group]bool{8 <= value && value < 32 || value == 2 || value == 3, value&8 == 0, value&2 == 0, true} {
			if ok && value != notDigit {
				fits[c] |= 1 << place
			}
		}
	}
	return values, fits
}()

const notDigit = 0xff

// findBase64 finds the stretches of a run that decode to text. Most runs are paths, ids or images,
// so it samples them instead of decoding them, and at every alignment: a stretch can start anywhere.
func findBase64(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	floor := at
	for ; at+sampleSize <= len(text) && detectors.IsRunByte(text[at+sampleSize-1]); at += sampleStep {
		sample := (*[sampleSize]byte)(text[at:])
		if !hasCapitals(sample) {
			continue
		}
		// Text can read as text at a wrong alignment too, so each is tried.
		end := 0
		for places := textAlignments(sample); places != 0; places &= places - 1 {
			// The sample's first digit stands at this place of its group.
			first := at + (group-bits.TrailingZeros8(places))%group
			if stretch, ok := textAround(text, first, floor); ok {
				dst, end = append(dst, detectors.Match{Span: stretch}), max(end, stretch.End)
			}
		}
		if end > 0 {
			floor, at = end, end-sampleStep
		}
	}
	return dst, max(floor, at-sampleStep)
}

// hasCapitals reports whether a sample has two capitals, as encoded text has and hex, paths and
// names mostly do not. The bits tested are those that capitals share with the underscore.
func hasCapitals(sample *[sampleSize]byte) bool {
	const capitalBits = 0x4040404040404040
	a, b := binary.LittleEndian.Uint64(sample[:]), binary.LittleEndian.Uint64(sample[8:])
	capitals := a&^(a<<1)&capitalBits | b&^(b<<1)&capitalBits>>1
	return capitals&(capitals-1) != 0
}

// textAlignments has a bit for each place in a group at which a sample of ASCII text could start.
func textAlignments(sample *[sampleSize]byte) byte {
	var places byte = 1<<group - 1
	for offset := range group {
		fits := fitsASCII[sample[offset]] & fitsASCII[sample[offset+4]] & fitsASCII[sample[offset+8]] & fitsASCII[sample[offset+12]]
		places &= (fits | fits<<group) >> offset
	}
	return places
}

// textAround returns the stretch to decode around the group at an offset.
// What lies before floor has been dealt with.
func textAround(text []byte, at, floor int) (detectors.Span, bool) {
	start, end := at, at
	for start-group >= floor && isTextGroup(text, start-group) {
		start -= group
	}
	for isTextGroup(text, end) {
		end += group
	}
	if end-start < shortestText*group && (end-start < (shortestText-1)*group || !lex.Equals.At(text, base64Digits.SkipUpTo(text, end, group))) {
		return detectors.Span{}, false
	}
	for left := margin; left > 0; left-- {
		previous := (lex.Blank | lex.Break).SkipBack(text, start, 64)
		previous -= lex.Suffix(text, previous, `\r\n`, `\n`)
		if previous < group || !base64Digits.All(text[previous-group:previous]) || previous+wrapAt(text, previous) < start {
			break
		}
		start = previous - group
	}

	for others := 0; others < margin; {
		next := base64Digits.SkipUpTo(text, end, group)
		if next-end < group {
			if wrap := wrapAt(text, end); wrap > 0 {
				end += wrap
				continue
			}
			return detectors.Span{Start: start, End: lex.Equals.SkipUpTo(text, next, 2)}, true
		}
		if others++; isTextGroup(text, end) {
			others = 0
		}
		end = next
	}
	return detectors.Span{Start: start, End: end}, true
}

// wrapAt returns the size of the line break and indentation at an offset, if they part two lines of base64.
func wrapAt(text []byte, at int) int {
	const shortestLine = 60
	size := lineBreakAt(text, at)
	if size == 0 || at-base64Digits.SkipBack(text, at, shortestLine) < shortestLine {
		return 0
	}
	next := skipBlanks(text, at+size)
	end := base64Digits.SkipUpTo(text, next, shortestLine)
	if end == next || end-next < shortestLine && !endsLine(text, lex.Equals.SkipUpTo(text, end, 2)) {
		return 0
	}
	return next - at
}

func isTextGroup(text []byte, at int) bool {
	if at+group > len(text) {
		return false
	}
	decoded, digits := decodeGroup(text[at : at+group])
	const visible = lex.Graphic | lex.Blank | lex.Break
	return digits == group && visible.Has(decoded[0]) && visible.Has(decoded[1]) && visible.Has(decoded[2])
}

// decodeGroup decodes up to four leading digits. The standard library takes one alphabet at a time
// and whole inputs, where this has to try a group anywhere.
func decodeGroup(src []byte) (decoded [3]byte, digits int) {
	var packed uint32
	for ; digits < min(len(src), group) && digitValues[src[digits]] != notDigit; digits++ {
		packed |= uint32(digitValues[src[digits]]) << (18 - 6*digits)
	}
	return [3]byte{byte(packed >> 16), byte(packed >> 8), byte(packed)}, digits
}

// decodeBase64 decodes a line's whole groups, or its last group with the padding, or passes a line break.
func decodeBase64(dst, src []byte) ([]byte, int) {
	used := 0
	for {
		decoded, digits := decodeGroup(src[used:])
		switch {
		case digits == group:
			dst, used = append(dst, decoded[:]...), used+group
		case used > 0:
			return dst, used
		case digits > 0:
			return append(dst, decoded[:digits-1]...), lex.Equals.Skip(src, digits)
		default:
			return dst, max(1, skipBlanks(src, lineBreakAt(src, 0)))
		}
	}
}
