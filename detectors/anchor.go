package detectors

import "encoding/binary"

// anchor is a literal that makes a candidate for a probe.
type anchor struct {
	text       string
	probe      int
	ignoreCase bool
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
	return true
}

func (a *anchor) foldsAt(i int) bool { return a.ignoreCase && a.text[i]|caseBit-'a' < 26 }

// runKeySize is the number of leading bytes by which the anchors inside runs are looked up.
const runKeySize = 3

// runIndex finds the anchors that count only inside runs. There are too many of them for the
// prefilter's buckets, but runs are a small part of most texts, so a table can be asked byte by byte.
type runIndex struct {
	taken   [1 << runSlotBits]byte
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
	x.taken[runSlot(key)] = 1
	x.anchors[key] = append(x.anchors[key], anchor{text: text, probe: probe})
}

// next returns the first offset from at on where an anchor may start. The offset is beyond the last
// that leaves MinRun bytes of text if there is none.
func (x *runIndex) next(text []byte, at int) int {
	for last := len(text) - MinRun; at <= last; at += 8 {
		word := (*[12]byte)(text[at:])
		a, b := binary.LittleEndian.Uint64(word[:]), binary.LittleEndian.Uint64(word[4:])
		if x.at(a)|x.at(a>>8)|x.at(a>>16)|x.at(a>>24)|x.at(b)|x.at(b>>8)|x.at(b>>16)|x.at(b>>24) == 0 {
			continue
		}
		for x.at(uint64(runKey(text[at:]))) == 0 {
			at++
		}
		break
	}
	return at
}

func (x *runIndex) at(window uint64) byte { return x.taken[runSlot(uint32(window))] }
