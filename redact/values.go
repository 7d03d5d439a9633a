package redact

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// valueTable numbers the distinct values of a vault. It does the job of a map in a third of the
// memory, and cache misses are what rows full of new values cost.
type valueTable struct {
	entries []entry
	seed    maphash.Seed
	// A slot is 0, or has a value's hash in its upper half and its id plus one in its lower half.
	slots []uint64
	// warmed only keeps the compiler from dropping the reads of [valueTable.warm].
	warmed uint64
}

// find returns the id of a value, or -1.
func (t *valueTable) find(value []byte) int32 {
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
		if id = int32(slot) - 1; uint32(slot>>32) == hash && t.entries[id].value == string(value) {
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
func (t *valueTable) add(e entry, hash uint32) int32 {
	t.reserve(1)
	t.entries = append(t.entries, e)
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

// truncate keeps the first entries.
func (t *valueTable) truncate(count int) {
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
