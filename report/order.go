package report

import (
	"cmp"
	"slices"
	"strings"
)

// Finish puts a fresh scan in its stable order, and gives each repeat of an id within a source an
// id of its own. Call it once.
func (r *Report) Finish() {
	r.sort()
	numberRepeats(r.Findings)
}

func (r *Report) sort() {
	sortFindings(r.Findings)
	sortFindings(r.gone())
	slices.SortFunc(r.Coverage, func(a, b Coverage) int {
		return cmp.Or(a.Source.compare(b.Source), a.Table.compare(b.Table),
			cmp.Compare(a.Status, b.Status), a.Reason.compare(b.Reason), cmp.Compare(a.Rows, b.Rows))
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

func sortFindings(findings []*Finding) { slices.SortFunc(findings, compareFindings) }

func compareFindings(a, b *Finding) int {
	if c := a.section() - b.section(); c != 0 {
		return c
	}
	if a.Origin != b.Origin {
		if c := cmp.Or(a.Origin.Source.compare(b.Origin.Source), a.Origin.Table.compare(b.Origin.Table)); c != 0 {
			return c
		}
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

// numberRepeats makes a second copy of a value in one field a finding that no baseline knows.
// It counts within a source, so a shard arrives at the same ids as a whole scan.
func numberRepeats(findings []*Finding) {
	seen := map[Text]map[Fingerprint]uint32{}
	for _, f := range findings {
		counts := seen[f.Origin.Source]
		if counts == nil {
			counts = map[Fingerprint]uint32{}
			seen[f.Origin.Source] = counts
		}
		counts[f.ID]++
		if count := counts[f.ID]; count > 1 {
			f.ID = f.ID.repeat(count)
		}
	}
}
