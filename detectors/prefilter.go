package detectors

import (
	"math/bits"
	"slices"
)

const (
	// wordSize is the number of bytes that are marked in one step.
	wordSize = 64
	// windowSize is the number of an anchor's leading bytes that the prefilter looks at.
	windowSize = 4
	// bucketCount is the number of bits in a byte.
	bucketCount = 8
)

// blockWords is the number of words that the prefilter marks in one call.
const blockWords = 64

// marks lists offsets in one block. The assembly reads and writes it, a little past either count.
type marks struct {
	// tokens has a bit for each token byte of the last word, and carries over to the next block.
	tokens                 uint64
	anchorCount, edgeCount int
	// anchors are the places where one may start.
	anchors [blockWords*wordSize + 4]uint16
	// edges are, by turns, the byte at which a run becomes MinRun long and the byte after the run.
	edges [blockWords*wordSize/MinRun*2 + 4]uint16
}

// prefilter finds the places where an anchor may start. It may over-report but never misses.
//
// It has two stages. The first marks 32 places at a time: the anchors are shared out among eight
// buckets, and for each byte of the window a vector shuffle looks up the buckets that admit it.
// The second sifts the marks with a table that has a bit for each different window.
type prefilter struct {
	// shuffles is read by the assembly: the tables of the window's bytes, then those of token bytes.
	shuffles [windowSize + 1]nibbleTables
	// admits holds the same tables for whole bytes, with one byte for each position of the window.
	admits [256]uint32
	// exact has, for each position and byte, the groups of anchors that have the byte there.
	exact  [windowSize][256]uint64
	groups [digitGroup][]anchor
}

// nibbleTables admit a byte to the buckets that both its low and its high four bits name.
type nibbleTables struct{ low, high [16]byte }

// digitGroup is the group that stands for all digits, and has no anchors of its own.
const digitGroup = 63

func (f *prefilter) build(anchors []anchor, digits bool) {
	windows := map[string]int{}
	for _, a := range anchors {
		window := a.text[:min(len(a.text), windowSize)]
		if _, known := windows[window]; !known {
			windows[window] = len(windows) % digitGroup
		}
		f.groups[windows[window]] = append(f.groups[windows[window]], a)
		f.admitExactly(a, windows[window])
	}
	for digit := '0'; digits && digit <= '9'; digit++ {
		anchors = append(anchors, anchor{text: string(digit)})
		f.admitExactly(anchors[len(anchors)-1], digitGroup)
	}
	for b, bucket := range shareOut(anchors) {
		for i, set := range bucket {
			for nibble := range 16 {
				f.shuffles[i].low[nibble] |= byte(set.low>>nibble&1) << b
				f.shuffles[i].high[nibble] |= byte(set.high>>nibble&1) << b
			}
		}
	}
	for c := range 256 {
		for i := range windowSize {
			f.admits[c] |= uint32(f.shuffles[i].low[c&15]&f.shuffles[i].high[c>>4]) << (8 * i)
		}
		if IsRunByte(byte(c)) {
			// With a bit for each high nibble of ASCII, the pair of tables is exact.
			f.shuffles[windowSize].low[c&15] |= 1 << (c >> 4)
			f.shuffles[windowSize].high[c>>4] |= 1 << (c >> 4)
		}
	}
}

func (f *prefilter) admitExactly(a anchor, group int) {
	for i := range f.exact {
		if i >= len(a.text) {
			for c := range f.exact[i] {
				f.exact[i][c] |= 1 << group
			}
			continue
		}
		f.exact[i][a.text[i]] |= 1 << group
		if a.foldsAt(i) {
			f.exact[i][a.text[i]^caseBit] |= 1 << group
		}
	}
}

// groupsAt returns the groups of anchors that may start at an offset.
func (f *prefilter) groupsAt(text []byte, at int) uint64 {
	w := (*[windowSize]byte)(text[at : at+windowSize])
	return f.exact[0][w[0]] & f.exact[1][w[1]] & f.exact[2][w[2]] & f.exact[3][w[3]]
}

// sift sets a bit for each of up to 64 marks that passes the second stage. It decides without
// a branch, which marks this irregular would mostly mispredict.
func (f *prefilter) sift(offsets []uint16, text []byte) (passed uint64) {
	for _, at := range slices.Backward(offsets) {
		groups := f.groupsAt(text, int(at))
		passed = passed<<1 | (groups|-groups)>>63
	}
	return passed
}

// markPortable is [prefilter.mark] for any processor.
func (f *prefilter) markPortable(m *marks, text []byte, words int) {
	anchors, edges := m.anchors[:0], m.edges[:0]
	for offset := 0; offset < words*wordSize; offset += wordSize {
		word := (*[wordSize + windowSize - 1]byte)(text[offset:])
		var starts, tokens uint64
		// Going backwards, byte i of state holds the buckets that admit the window from its byte i on.
		var state uint32
		for i := len(word) - 1; i >= 0; i-- {
			state = (state>>8 | 0xff<<24) & f.admits[word[i]]
			starts = starts<<1 | bit(byte(state) != 0)
			tokens = tokens<<1 | bit(runBytes[word[i]])
		}
		// The second term has the runs that come in from the word before.
		straddling := longRuns(tokens<<32 | m.tokens>>32)
		long := longRuns(tokens) | straddling>>32
		anchors = appendOffsets(anchors, starts, offset)
		edges = appendOffsets(edges, long^(long<<1|straddling>>31&1), offset)
		m.tokens = tokens
	}
	m.anchorCount, m.edgeCount = len(anchors), len(edges)
}

// longRuns marks each bit that ends MinRun ones.
func longRuns(ones uint64) uint64 {
	ones &= ones << 1
	ones &= ones << 2
	ones &= ones << 4
	ones &= ones << 8
	return ones & (ones << (MinRun - 16))
}

func appendOffsets(dst []uint16, word uint64, offset int) []uint16 {
	for ; word != 0; word &= word - 1 {
		dst = append(dst, uint16(offset+bits.TrailingZeros64(word)))
	}
	return dst
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
