package redact

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync"
)

// maxKinds bounds the kinds of a vault, which a server could otherwise mint by inventing keys.
const maxKinds = 256

// Numbers hands out the numbers of placeholders. Vaults that share one never share a placeholder,
// so one from an old transcript cannot come to stand for another person.
type Numbers interface {
	// Next returns a number above all that it has returned for the kind, and above 0.
	// It must be safe for concurrent use.
	Next(kind string) (uint64, error)
}

// Vault holds the values behind one session's placeholders, in memory only. It is safe for
// concurrent use. Never share one between sessions.
type Vault struct {
	redactor *Redactor
	numbers  Numbers

	mu sync.Mutex
	valueTable
	kinds map[string]*kind
	// kindList is in the order of [kind.id].
	kindList []*kind
	words    wordIndex
	// offsets is scratch space, too large to make for each call.
	offsets offsets
	// maxValues is [MaxValues], except in tests.
	maxValues int
}

type kind struct {
	name string
	id   uint16
	// issued lists the entries by ascending number, and last is the highest number ever given.
	issued []int32
	last   uint64
	// masked counts the placeholders written in the present call.
	masked int
}

// NewVault returns an empty vault. With nil numbers, each kind counts from 1.
func (r *Redactor) NewVault(numbers Numbers) *Vault {
	return &Vault{
		redactor: r, numbers: numbers, valueTable: valueTable{seed: maphash.MakeSeed()}, kinds: map[string]*kind{},
		maxValues: MaxValues,
	}
}

func (v *Vault) kind(name string) *kind {
	if v.kinds[name] == nil && len(v.kinds) >= maxKinds {
		name = otherKind
	}
	found := v.kinds[name]
	if found == nil {
		found = &kind{name: name, id: uint16(len(v.kindList))}
		v.kinds[name], v.kindList = found, append(v.kindList, found)
	}
	return found
}

func (v *Vault) kindOfEntry(id int32) *kind { return v.kindList[v.entries[id].kind] }

func (v *Vault) valueRoom() int { return v.maxValues - len(v.entries) }

// keep returns the entry of a value, and adds one of the kind if the value is new.
func (v *Vault) keep(value []byte, of *kind) (int32, error) {
	id, hash := v.probe(value)
	if id >= 0 {
		return id, nil
	}
	if v.valueRoom() == 0 || len(v.text)+len(value) > MaxValueBytes {
		return 0, ErrVaultFull
	}
	return v.add(value, of.id, hash), nil
}

// issue gives an entry its placeholder, unless it has one.
func (v *Vault) issue(id int32, isNumber bool) (err error) {
	e := &v.entries[id]
	if e.number != 0 {
		return nil
	}
	of := v.kindOfEntry(id)
	number := of.last + 1
	if v.numbers != nil {
		if number, err = v.numbers.Next(of.name); err != nil {
			return err
		}
	}
	e.number, e.isNumber = number, isNumber
	of.last, of.issued = number, append(of.issued, id)
	return nil
}

// lookUp returns the entry behind a placeholder, or nil.
func (v *Vault) lookUp(kindName []byte, number uint64) *entry {
	of := v.kinds[string(kindName)]
	if of == nil {
		return nil
	}
	at, found := slices.BinarySearchFunc(of.issued, number, func(id int32, number uint64) int { return cmp.Compare(v.entries[id].number, number) })
	if !found {
		return nil
	}
	return &v.entries[of.issued[at]]
}

// forget drops the entries that a failed call added, so that a smaller call can still succeed.
func (v *Vault) forget(from int) {
	if from == len(v.entries) {
		return
	}
	v.truncate(from)
	for _, of := range v.kinds {
		of.issued = slices.DeleteFunc(of.issued, func(id int32) bool { return int(id) >= from })
	}
	v.words.rebuild(&v.valueTable, len(v.words.slots))
}
