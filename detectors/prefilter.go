package detectors

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

const (
	// wordSize is the number of bytes that one word of marks stands for.
	wordSize = 64
	// windowSize is the number of an anchor's leading bytes that the prefilter looks at.
	windowSize = 4
	// bucketCount is the number of bits in a byte.
	bucketCount = 8
)

// marks has a bit for each of wordSize bytes: may an anchor start here, and is it a token byte?
type marks struct{ anchors, tokens uint64 }

// prefilter marks the places where an anchor may start. It may over-report but never misses.
//
// The anchors are shared out among eight buckets. For each byte of the window, two tables say
// which buckets admit its low and its high four bits, since that is the look-up that a vector
// shuffle does for 32 bytes at once. A place is marked when one bucket admits the whole window.
type prefilter struct {
	// nibbles is read by the assembly: the tables of the window's bytes, then those of token bytes.
	nibbles [windowSize + 1]nibbleTables
	// admits holds the same tables for whole bytes, with one byte for each position of the window.
	admits  [256]uint32
	buckets [bucketCount][]anchor
}

type nibbleTables struct{ low, high [16]byte }

func (t *nibbleTables) admit(c, buckets byte) {
	t.low[c&15] |= buckets
	t.high[c>>4] |= buckets
}

func (f *prefilter) build(anchors []anchor) {
	for i := range anchors {
		anchors[i].setWindow()
	}
	for b, group := range shareOut(anchors) {
		f.buckets[b] = group.anchors
		for i, set := range group.sets {
			for nibble := range 16 {
				f.nibbles[i].low[nibble] |= byte(set.low>>nibble&1) << b
				f.nibbles[i].high[nibble] |= byte(set.high>>nibble&1) << b
			}
		}
	}
	for c := range 256 {
		for i := range windowSize {
			f.admits[c] |= uint32(f.nibbles[i].low[c&15]&f.nibbles[i].high[c>>4]) << (8 * i)
		}
		if IsRunByte(byte(c)) {
			// With a bit for each high nibble of ASCII, the pair of tables is exact.
			f.nibbles[windowSize].admit(byte(c), 1<<(c>>4))
		}
	}
}

// bucketsOf returns the buckets that admit a window.
func (f *prefilter) bucketsOf(window uint32) uint8 {
	return uint8(f.admits[byte(window)] & (f.admits[byte(window>>8)] >> 8) &
		(f.admits[byte(window>>16)] >> 16) & (f.admits[window>>24] >> 24))
}

// markPortable is [prefilter.mark] for any processor.
func (f *prefilter) markPortable(dst []marks, text []byte) {
	for w := range dst {
		word := (*[wordSize + windowSize - 1]byte)(text[w*wordSize:])
		var m marks
		// Going backwards, byte i of state holds the buckets that admit the window from its byte i on.
		var state uint32
		for i := len(word) - 1; i >= 0; i-- {
			state = (state>>8 | 0xff<<24) & f.admits[word[i]]
			m.anchors = m.anchors<<1 | bit(byte(state) != 0)
			m.tokens = m.tokens<<1 | bit(runBytes[word[i]])
		}
		dst[w] = m
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// nibbleSet admits every byte whose low and high nibbles are both in it.
type nibbleSet struct{ low, high uint16 }

// bucket is a group of anchors and the windows that it admits.
type bucket struct {
	sets    [windowSize]nibbleSet
	anchors []anchor
}

// shareOut puts each anchor in the bucket where it adds the fewest false candidates.
func shareOut(anchors []anchor) (buckets [bucketCount]bucket) {
	// Short anchors admit the most, so they choose first.
	slices.SortStableFunc(anchors, func(a, b anchor) int {
		return cmp.Compare(bits.OnesCount32(a.mask), bits.OnesCount32(b.mask))
	})
	weights := byteWeights()
	var rates [bucketCount]float64
	for _, a := range anchors {
		best, bestRate, least := 0, 0.0, math.Inf(1)
		for b := range buckets {
			if rate := passRate(buckets[b].with(&a), &weights); rate-rates[b] < least {
				best, bestRate, least = b, rate, rate-rates[b]
			}
		}
		buckets[best] = bucket{buckets[best].with(&a), append(buckets[best].anchors, a)}
		rates[best] = bestRate
	}
	return buckets
}

func (b *bucket) with(a *anchor) [windowSize]nibbleSet {
	sets := b.sets
	for i := range sets {
		if i >= len(a.text) {
			sets[i] = nibbleSet{0xffff, 0xffff}
			continue
		}
		c := a.text[i]
		sets[i].low |= 1 << (c & 15)
		sets[i].high |= 1 << (c >> 4)
		if a.foldsAt(i) {
			sets[i].high |= 1 << ((c ^ caseBit) >> 4)
		}
	}
	return sets
}

// passRate estimates the share of a text's windows that the sets admit.
func passRate(sets [windowSize]nibbleSet, weights *[256]float64) float64 {
	rate := 1.0
	for _, set := range sets {
		if set.high == 0xffff {
			continue
		}
		sum := 0.0
		for high := set.high; high != 0; high &= high - 1 {
			for low := set.low; low != 0; low &= low - 1 {
				sum += weights[byte(bits.TrailingZeros16(high)<<4|bits.TrailingZeros16(low))]
			}
		}
		rate *= sum
	}
	return rate
}

// byteWeights is a rough frequency of each byte in multilingual prose. It affects only speed.
func byteWeights() (weights [256]float64) {
	const byFrequency = " etaoinsrhldcumfpgwyb.,vk"
	for c := range weights {
		switch rank := strings.IndexByte(byFrequency, byte(c)); {
		case rank >= 0:
			weights[c] = 0.6 / float64(4+rank+rank*rank/8)
		case c == 0xd0, c == 0xd1, c == 0xe3, 0x81 <= c && c <= 0x83:
			weights[c] = 0.04
		default:
			weights[c] = 0.002
		}
	}
	return weights
}
