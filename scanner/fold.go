package scanner

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/report"
)

// trace ties an index's copy to its original. The hashes last for one scan and are never shown.
type trace struct {
	// value is the secret in lower case, as indexes keep it.
	value uint64
	// row is the first part of the row's key, and cell is the whole cell.
	row, cell uint32
}

func (f *finding) foldInto(original *finding) {
	f.folded = true
	if original.IndexCopies < math.MaxUint16 {
		original.IndexCopies++
	}
}

// foldDerived folds the hits in a record's derived fields into those that they repeat.
func foldDerived(hits []pending) {
	if !slices.ContainsFunc(hits, func(p pending) bool { return p.derived }) {
		return
	}
	originals := map[uint64]*finding{}
	for i := range hits {
		if p := &hits[i]; p.scanned && !p.derived && originals[p.trace.value] == nil {
			originals[p.trace.value] = &p.finding
		}
	}
	for i := range hits {
		p := &hits[i]
		if original := originals[p.trace.value]; original != nil && p.scanned && p.derived && p.Tier == original.Tier {
			p.foldInto(original)
		}
	}
}

// foldIndexes folds the findings in full-text tables into those of the rows that they copy.
func foldIndexes(streams []*stream) {
	type family struct{ source, name string }
	indexes := map[family][]*stream{}
	for _, s := range streams {
		if len(s.slabs) > 0 && stores.IsIndex(&s.table) {
			key := family{s.table.Source, stores.Family(&s.table)}
			indexes[key] = append(indexes[key], s)
		}
	}
	if len(indexes) == 0 {
		return
	}
	tables := map[family][]*stream{}
	for _, s := range streams {
		if s.table.Name != "" && !stores.IsIndex(&s.table) {
			key := family{s.table.Source, stores.Family(&s.table)}
			tables[key] = append(tables[key], s)
		}
	}
	for key, index := range indexes {
		foldFamily(index, tables[key])
	}
}

func foldFamily(indexes, tables []*stream) {
	originals := ordered(tables...)
	var kept []*finding
	var terms []*stream
	for _, index := range indexes {
		if holdsTerms(index) {
			terms = append(terms, index)
		} else {
			kept = append(kept, foldRows(ordered(index), originals)...)
		}
	}
	slices.SortFunc(kept, compareTraced)
	kept = append(kept, foldTerms(ordered(terms...), slices.Concat(originals, kept))...)

	// An index with no table beside it may be the only place where the store keeps its text.
	if len(tables) > 0 && !slices.ContainsFunc(tables, func(s *stream) bool { return s.err != nil || len(s.leftOut) > 0 }) {
		for _, f := range kept {
			f.State = report.History
		}
	}
}

// holdsTerms tells the tables of an inverted index, which hold a word once for any number of rows.
func holdsTerms(index *stream) bool {
	return index.table.IndexOf != "" && !strings.HasSuffix(index.table.Name, "_content")
}

// foldRows returns the copies that have no original: where two rows held a secret and one is gone,
// its copy is still a finding.
func foldRows(copies, originals []*finding) []*finding {
	const all = math.MaxUint32
	p := pairing{map[rowID]uint32{}, map[claim]bool{}}
	// An index does not say which row an entry copies, so the surest ties are made first: the same
	// key and text, the same text, the same key, and last the value alone.
	for _, keep := range [...]trace{{row: all, cell: all}, {cell: all}, {row: all}, {}} {
		if len(copies) > 0 {
			copies = p.fold(copies, originals, keep)
		}
	}
	return copies
}

// pairing gives a row at most one entry of an index, and an original one copy in each of its fields.
type pairing struct {
	entries map[rowID]uint32
	claimed map[claim]bool
}

type rowID struct {
	origin *report.Origin
	id     report.Text
	key    uint32
}

type claim struct {
	original *finding
	field    report.Text
}

// fold folds the copies whose traces equal an original's in the value and in the bits to keep.
func (p pairing) fold(copies, originals []*finding, keep trace) []*finding {
	tie := func(f *finding) trace { return trace{f.trace.value, f.trace.row & keep.row, f.trace.cell & keep.cell} }
	candidates := map[trace][]*finding{}
	for _, f := range originals {
		candidates[tie(f)] = append(candidates[tie(f)], f)
	}
	type queue struct {
		tie   trace
		field report.Text
	}
	// No candidate is tried twice for a field, which keeps one secret in many rows linear.
	tried := map[queue]int{}
	return slices.DeleteFunc(copies, func(f *finding) bool {
		q := queue{tie(f), f.Field}
		for _, original := range candidates[q.tie][tried[q]:] {
			if tried[q]++; p.take(original, f) {
				return true
			}
		}
		return false
	})
}

func (p pairing) take(original, f *finding) bool {
	row, c := rowID{original.Origin, original.MemoryID, original.trace.row}, claim{original, f.Field}
	if entry, paired := p.entries[row]; paired && entry != f.trace.row || p.claimed[c] || original.Tier != f.Tier {
		return false
	}
	p.entries[row], p.claimed[c] = f.trace.row, true
	f.foldInto(original)
	return true
}

// foldTerms folds each term into the first original with its value, and returns those that have none.
func foldTerms(terms, originals []*finding) []*finding {
	first := map[uint64]*finding{}
	for _, f := range slices.Backward(originals) {
		first[f.trace.value] = f
	}
	return slices.DeleteFunc(terms, func(f *finding) bool {
		if original := first[f.trace.value]; original != nil && original.Tier == f.Tier {
			f.foldInto(original)
		}
		return f.folded
	})
}

// ordered lists the tables' findings in an order that does not depend on the workers.
func ordered(tables ...*stream) (all []*finding) {
	for _, s := range tables {
		for _, slab := range s.slabs {
			for i := range slab {
				all = append(all, &slab[i])
			}
		}
	}
	slices.SortFunc(all, compareTraced)
	return all
}

func compareTraced(a, b *finding) int {
	if c := strings.Compare(a.MemoryID.String(), b.MemoryID.String()); c != 0 {
		return c
	}
	return cmp.Or(strings.Compare(a.Origin.Table.String(), b.Origin.Table.String()),
		strings.Compare(a.Field.String(), b.Field.String()), a.Line-b.Line, a.Column-b.Column, slices.Compare(a.ID[:], b.ID[:]))
}
