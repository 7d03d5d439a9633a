package detectors

import "encoding/binary"

// anchor is a literal that makes a candidate for a probe.
type anchor struct {
	// window and mask compare the anchor's first bytes in one step. They may admit too much.
	window, mask uint32
	text         string
	probe        int
	ignoreCase   bool
	startsNumber bool
}

const caseBit = 0x20

func (a *anchor) standsAt(text []byte, at int) bool {
	if len(text)-at < len(a.text) {
		return false
	}
	for i := range len(a.text) {
		if c := text[at+i]; c != a.text[i] && (!a.foldsAt(i) || c != a.text[i]^caseBit) {
			return false
		}
	}
	return !a.startsNumber || at == 0 || text[at-1]-'0' > 9
}

func (a *anchor) foldsAt(i int) bool { return a.ignoreCase && a.text[i]|caseBit-'a' < 26 }

func (a *anchor) setWindow() {
	for i := range min(len(a.text), windowSize) {
		mask := byte(0xff)
		if a.foldsAt(i) {
			mask &^= caseBit
		}
		a.mask |= uint32(mask) << (8 * i)
		a.window |= uint32(a.text[i]&mask) << (8 * i)
	}
}

// windowAt returns the windowSize bytes at an offset, padded with zeros.
func windowAt(data []byte, at int) uint32 {
	if at+windowSize <= len(data) {
		return binary.LittleEndian.Uint32(data[at:])
	}
	var padded [windowSize]byte
	copy(padded[:], data[at:])
	return binary.LittleEndian.Uint32(padded[:])
}

// runKeySize is the number of leading bytes by which the anchors inside runs are looked up.
const runKeySize = 3

// runIndex finds the anchors that count only inside runs. There are too many of them for the
// prefilter's buckets, but runs are a small part of most texts, so a table can be asked byte by byte.
type runIndex struct {
	taken   [1 << runSlotBits]bool
	anchors map[uint32][]anchor
}

const runSlotBits = 15

func runKey(text []byte) uint32 { return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 }

// runSlot hashes the low runKeySize bytes of key: the multiplier's zero byte drops the fourth.
func runSlot(key uint32) uint32 { return key * 0x9e377900 >> (32 - runSlotBits) }

func (x *runIndex) add(text string, probe int) {
	if x.anchors == nil {
		x.anchors = map[uint32][]anchor{}
	}
	key := runKey([]byte(text))
	x.taken[runSlot(key)] = true
	x.anchors[key] = append(x.anchors[key], anchor{text: text, probe: probe})
}

// next returns the first offset from at on where an anchor may start, or -1.
func (x *runIndex) next(text []byte, at int) int {
	if x.anchors == nil {
		return -1
	}
	for ; at+8 <= len(text); at += 6 {
		w := binary.LittleEndian.Uint64(text[at:])
		if x.has(w) || x.has(w>>8) || x.has(w>>16) || x.has(w>>24) || x.has(w>>32) || x.has(w>>40) {
			break
		}
	}
	for ; at+runKeySize <= len(text); at++ {
		if x.taken[runSlot(runKey(text[at:]))] {
			return at
		}
	}
	return -1
}

func (x *runIndex) has(window uint64) bool { return x.taken[runSlot(uint32(window))] }
