package redact

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
)

// valueTable numbers the distinct values of a vault. It does the job of a map in a third of the
// memory, and cache misses are what rows full of new values cost.
type valueTable struct {
	entries []entry
	// text holds the values end to end. With no pointers, a full vault gives the collector no work.
	text []byte
	seed maphash.Seed
	// A slot is 0, or has a value's hash in its upper half and its id plus one in its lower half.
	slots []uint64
	// longest spares [valueTable.find] from hashing a whole document.
	longest int
	// warmed only keeps the compiler from dropping the reads of [valueTable.warm].
	warmed uint64
}

type entry struct {
	// number is 0 until the value has been seen: it is then only another spelling of one.
	number     uint64
	start, end int32
	kind       uint16
	// isNumber says that the value was first seen as a JSON number.
	isNumber bool
	// recurs says that the value is masked wherever it stands as a whole word.
	recurs bool
}

func (t *valueTable) value(e *entry) []byte { return t.text[e.start:e.end] }

// find returns the id of a value, or -1.
func (t *valueTable) find(value []byte) int32 {
	if len(value) > t.longest {
		return -1
	}
	id, _ := t.probe(value)
	return id
}

func (t *valueTable) hash(value []byte) uint32 { return uint32(maphash.Bytes(t.seed, value)) }

func (t *valueTable) probe(value []byte) (id int32, hash uint32) {
	hash = t.hash(value)
	for i := int(hash); len(t.slots) > 0; i++ {
		slot := t.slots[i&(len(t.slots)-1)]
		if slot == 0 {
			break
		}
		if id = int32(slot) - 1; uint32(slot>>32) == hash && bytes.Equal(t.value(&t.entries[id]), value) {
			return id, hash
		}
	}
	return -1, hash
}

// warm reads the slots of values that are about to be probed. Reads that do not depend on one
// another wait for memory together, where each probe would wait on its own.
func (t *valueTable) warm(hashes []uint32) {
	for i := 0; i < len(hashes) && len(t.slots) > 0; i++ {
		t.warmed += t.slots[int(hashes[i])&(len(t.slots)-1)]
	}
}

// add appends the entry of a new value, whose hash [valueTable.probe] returned.
func (t *valueTable) add(value []byte, kind uint16, hash uint32) int32 {
	t.reserve(1)
	if len(value) > cap(t.text)-len(t.text) {
		t.text = slices.Grow(t.text, max(len(value), len(t.text)))
	}
	t.entries = append(t.entries, entry{start: int32(len(t.text)), end: int32(len(t.text) + len(value)), kind: kind})
	t.text, t.longest = append(t.text, value...), max(t.longest, len(value))
	t.place(uint64(hash)<<32 | uint64(len(t.entries)))
	return int32(len(t.entries) - 1)
}

// reserve makes room for more values.
func (t *valueTable) reserve(more int) {
	if wanted := len(t.entries) + more; 2*wanted > len(t.slots) {
		t.entries = slices.Grow(t.entries, max(more, len(t.entries)))
		t.refile(2 << bits.Len(uint(wanted)))
	}
}

// truncate drops the entries from one on.
func (t *valueTable) truncate(count int) {
	t.text = slices.Clone(t.text[:t.entries[count].start])
	t.entries = slices.Clone(t.entries[:count])
	t.refile(2 << bits.Len(uint(count)))
}

func (t *valueTable) refile(size int) {
	old := t.slots
	t.slots = make([]uint64, size)
	for _, slot := range old {
		if slot != 0 && int(int32(slot)) <= len(t.entries) {
			t.place(slot)
		}
	}
}

func (t *valueTable) place(slot uint64) {
	i := int(slot >> 32)
	for t.slots[i&(len(t.slots)-1)] != 0 {
		i++
	}
	t.slots[i&(len(t.slots)-1)] = slot
}
