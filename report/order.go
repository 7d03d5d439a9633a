package report

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
)

// Finish puts a fresh scan in its stable order, and gives each repeat of an id within a source an
// id of its own. Call it once.
func (r *Report) Finish() {
	// Before the sort, the findings lie in the order of their memory and are quickest to visit.
	repeats := newRepeatFilter(r.Findings, func(f *Finding) Fingerprint { return f.ID })
	r.sort()
	numberRepeats(r.Findings, repeats)
}

func (r *Report) sort() {
	sortFindings(r.Findings)
	sortFindings(r.gone())
	slices.SortFunc(r.Coverage, func(a, b Coverage) int {
		return cmp.Or(a.place().compare(b.place()), cmp.Compare(a.Status, b.Status), a.Reason.compare(b.Reason), cmp.Compare(a.Rows, b.Rows))
	})
	slices.SortFunc(r.Notes, func(a, b Note) int { return cmp.Or(a.Source.compare(b.Source), a.Text.compare(b.Text)) })
	r.Notes = slices.Compact(r.Notes)
}

const (
	tiers    = 3
	sections = 3 * tiers
)

// section is the coarsest part of the order: by tier, then what is stored by design, then examples.
func (f *Finding) section() int {
	switch {
	case f.Example:
		return 2*tiers + tierRank(f.Tier)
	case f.ByDesign:
		return tiers + tierRank(f.Tier)
	}
	return tierRank(f.Tier)
}

// sortFindings orders as compareFindings does. Following two pointers to two strings for each
// comparison is ten times slower than comparing numbers, so numbers decide all that they can.
func sortFindings(findings []*Finding) {
	type entry struct {
		table, row uint64
		finding    *Finding
	}
	runs := rankOrigins(findings)
	entries := make([]entry, len(findings))
	for i, f := range findings {
		run := runs[f.Origin]
		entries[i] = entry{uint64(f.section())<<32 | run.rank, run.rowNumber(f), f}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.table != b.table {
			return cmp.Compare(a.table, b.table)
		}
		if a.row != b.row {
			return cmp.Compare(a.row, b.row)
		}
		return compareFindings(a.finding, b.finding)
	})
	for i, e := range entries {
		findings[i] = e.finding
	}
}

// originRun describes the findings of one table or file.
type originRun struct {
	place
	rank uint64
	// prefix starts all of their keys, and so tells none of them apart.
	prefix string
}

func rankOrigins(findings []*Finding) map[*Origin]*originRun {
	byOrigin, byPlace := map[*Origin]*originRun{}, map[place]*originRun{}
	for _, f := range findings {
		run := byOrigin[f.Origin]
		if run == nil {
			at := f.place()
			run = cmp.Or(byPlace[at], &originRun{place: at, prefix: f.MemoryID.masked})
			byOrigin[f.Origin], byPlace[at] = run, run
		}
		for !strings.HasPrefix(f.MemoryID.masked, run.prefix) {
			run.prefix = run.prefix[:len(run.prefix)-1]
		}
	}
	for rank, at := range slices.SortedFunc(maps.Keys(byPlace), place.compare) {
		byPlace[at].rank = uint64(rank)
	}
	return byOrigin
}

// rowNumber never falls as compareFindings rises: it is the line, or a key's length and first bytes.
func (run *originRun) rowNumber(f *Finding) uint64 {
	key := f.MemoryID.masked[len(run.prefix):]
	switch {
	case f.inFile():
		return uint64(f.Line)
	case len(key) >= math.MaxUint8:
		return math.MaxUint64
	}
	number := [8]byte{byte(len(key))}
	copy(number[1:], key)
	return binary.BigEndian.Uint64(number[:])
}

// place is a table, or with no table a file, a folder or a whole database.
type place struct{ source, table Text }

func (c *Coverage) place() place { return place{c.Source, c.Table} }

func (f *Finding) place() place { return place{f.Origin.Source, f.Origin.Table} }

func (p place) compare(other place) int {
	return cmp.Or(p.source.compare(other.source), p.table.compare(other.table))
}

func compareFindings(a, b *Finding) int {
	if c := a.section() - b.section(); c != 0 {
		return c
	}
	if c := a.place().compare(b.place()); c != 0 {
		return c
	}
	if a.inFile() {
		if c := comparePositions(a, b); c != 0 {
			return c
		}
	}
	if c := compareKeys(a.MemoryID, b.MemoryID); c != 0 {
		return c
	}
	return cmp.Or(a.Field.compare(b.Field), comparePositions(a, b), a.Detector.Name.compare(b.Detector.Name),
		a.Sample.compare(b.Sample), cmp.Compare(a.State, b.State), a.Scope.compare(b.Scope), slices.Compare(a.ID[:], b.ID[:]))
}

func comparePositions(a, b *Finding) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// compareKeys puts shorter keys first, so that row 9 comes before row 10.
func compareKeys(a, b Text) int {
	if c := len(a.masked) - len(b.masked); c != 0 {
		return c
	}
	return strings.Compare(a.masked, b.masked)
}
