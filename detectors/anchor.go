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

func (a *anchor) foldsAt(i int) bool { return a.ignoreCase && isLetter(a.text[i]) }

func isLetter(c byte) bool { return c|caseBit-'a' < 26 }

// runKeySize is the number of leading bytes by which the anchors inside runs are looked up.
const runKeySize = 3

// runIndex finds the anchors that count only inside runs. There are too many of them for the
// prefilter's buckets, but runs are a small part of most texts, so a table can be asked byte by byte.
type runIndex struct {
	// slots has, by the hash of a key, the number of a list. List 0 is empty.
	slots [1 << runSlotBits]byte
	lists [256][]anchor
	used  int
}

const runSlotBits = 14

func runKey(text []byte) uint32 { return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 }

// runSlot hashes the low runKeySize bytes of key: the multiplier's zero byte drops the fourth.
func runSlot(key uint32) uint32 { return key * 0x9e377900 >> (32 - runSlotBits) }

func (x *runIndex) add(text string, probe int) {
	list := &x.slots[runSlot(runKey([]byte(text)))]
	if *list == 0 {
		*list = byte(1 + x.used%(len(x.lists)-1))
		x.used++
	}
	x.lists[*list] = append(x.lists[*list], anchor{text: text, probe: probe})
}

func (x *runIndex) anchorsAt(text []byte) []anchor { return x.lists[x.at(uint64(runKey(text)))] }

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

func (x *runIndex) at(window uint64) byte { return x.slots[runSlot(uint32(window))] }

// isHex reports whether a run of eight or more token bytes is all lower-case hex.
func isHex(run []byte) bool {
	const each = 0x0101010101010101
	for at := 0; ; at += 8 {
		w := binary.LittleEndian.Uint64(run[min(at, len(run)-8):])
		afterF, capital, sign := (w+each*(0x7f-'f'))&(each*0x80), ^w&(each*0x20), ^(w|w>>2)&(each*0x10)
		if other := afterF|capital|sign != 0; other || at+8 >= len(run) {
			return !other
		}
	}
}
