package detectors

import (
	"math"
	"math/bits"
	"slices"
	"strings"
)

// nibbleSet admits every byte whose low and high nibbles are both in it.
type nibbleSet struct{ low, high uint16 }

// bucket admits the windows whose bytes its sets admit.
type bucket [windowSize]nibbleSet

// shareOut groups the anchors so that few windows of ordinary text are admitted. It starts with a
// bucket for each, and merges the pair that adds the fewest false candidates until eight are left.
func shareOut(anchors []anchor) []bucket {
	var buckets []bucket
	for i := range anchors {
		// Far more anchors than any table has would make the search slow, and help little.
		const most = 96
		b := bucketOf(&anchors[i])
		// The search is part of every start, so what would end up together anyway starts so.
		kin := slices.IndexFunc(buckets, func(other bucket) bool { return other == b || other[0] == b[0] && !isLetter(anchors[i].text[0]) })
		switch {
		case kin >= 0:
			buckets[kin] = buckets[kin].merged(b)
		case len(buckets) < most:
			buckets = append(buckets, b)
		default:
			buckets[i%most] = buckets[i%most].merged(b)
		}
	}
	weights := newWeights()
	rates := make([]float64, len(buckets))
	costs := make([][]float64, len(buckets))
	cost := func(i, j int) float64 { return buckets[i].merged(buckets[j]).passRate(&weights) - rates[i] - rates[j] }
	for i := range buckets {
		rates[i], costs[i] = buckets[i].passRate(&weights), make([]float64, i)
		for j := range i {
			costs[i][j] = cost(i, j)
		}
	}
	for left := len(buckets); left > bucketCount; left-- {
		gone, kept, least := 0, 0, math.Inf(1)
		for i, row := range costs {
			for j, c := range row {
				if c < least {
					gone, kept, least = i, j, c
				}
			}
		}
		buckets[kept], buckets[gone], costs[gone] = buckets[kept].merged(buckets[gone]), bucket{}, nil
		rates[kept] = buckets[kept].passRate(&weights)
		for i, b := range buckets {
			if b == (bucket{}) {
				continue
			}
			if i > gone {
				costs[i][gone] = math.Inf(1)
			}
			if i != kept {
				costs[max(i, kept)][min(i, kept)] = cost(i, kept)
			}
		}
	}
	return slices.DeleteFunc(buckets, func(b bucket) bool { return b == bucket{} })
}

func bucketOf(a *anchor) (b bucket) {
	for i := range b {
		if i >= len(a.text) {
			b[i] = nibbleSet{0xffff, 0xffff}
			continue
		}
		c := a.text[i]
		b[i] = nibbleSet{1 << (c & 15), 1 << (c >> 4)}
		if a.foldsAt(i) {
			b[i].high |= 1 << ((c ^ caseBit) >> 4)
		}
	}
	return b
}

func (b bucket) merged(other bucket) bucket {
	for i := range b {
		b[i] = nibbleSet{b[i].low | other[i].low, b[i].high | other[i].high}
	}
	return b
}

// weights has, for each high nibble, the summed frequency of any choice among four low nibbles.
type weights [16][4][16]float32

func newWeights() (w weights) {
	for c, weight := range byteWeights() {
		sums, own := &w[c>>4][c>>2&3], 1<<(c&3)
		for others := range own {
			sums[own|others] = sums[others] + float32(weight)
		}
	}
	return w
}

// passRate estimates the share of a text's windows that the bucket admits.
func (b bucket) passRate(w *weights) float64 {
	rate := 1.0
	for _, set := range b {
		if set.high == 0xffff {
			continue
		}
		var sum float32
		for high := set.high; high != 0; high &= high - 1 {
			sums := &w[bits.TrailingZeros16(high)&15]
			sum += sums[0][set.low&15] + sums[1][set.low>>4&15] + sums[2][set.low>>8&15] + sums[3][set.low>>12]
		}
		rate *= float64(sum)
	}
	return rate
}

// byteWeights is a rough frequency of each byte in multilingual prose and JSON. It affects only speed.
func byteWeights() (weights [256]float64) {
	const byFrequency = " etaoinsrhldcumfpgwyb.,vk"
	for c := range weights {
		switch rank := strings.IndexByte(byFrequency, byte(c)); {
		case rank >= 0:
			weights[c] = 0.6 / float64(4+rank+rank*rank/8)
		case c == 0xd0, c == 0xd1, c == 0xe3, 0x81 <= c && c <= 0x83:
			weights[c] = 0.03
		case '0' <= c && c <= ':', c == '"', c == '\n':
			weights[c] = 0.02
		default:
			weights[c] = 0.002
		}
	}
	return weights
}
