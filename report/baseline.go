package report

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/memsweep/memsweep/detectors"
)

// CheckKey says why the report cannot be the baseline of a scan under the key with that id.
func (r *Report) CheckKey(keyID string) error {
	switch r.KeyID {
	case keyID:
		return nil
	case "":
		return errors.New("it has no fingerprints; make a baseline with scan-secrets -o baseline.json")
	}
	return fmt.Errorf("it was made under another key (%s, not %s); set MEMSWEEP_KEY to that key, or make a new baseline", r.KeyID, keyID)
}

// Compare marks the findings that the baseline accepts, and records which of its own are gone.
// Both reports must be finished.
func (r *Report) Compare(baseline *Report, name Text) error {
	if err := baseline.CheckKey(r.KeyID); err != nil {
		return err
	}
	area := newArea(r)
	// The findings of a source that this scan does not have are filed under no source: the
	// database may have moved. A copy of it that is scanned beside the original stays new.
	keyOf := func(old *Finding) sourcedID {
		if source := cleaned(old.Origin.Source); area.sources[source] {
			return sourcedID{source, old.ID}
		}
		return sourcedID{id: old.ID}
	}
	known := make(map[sourcedID]*Finding, len(baseline.Findings))
	for _, old := range baseline.Findings {
		known[keyOf(old)] = old
	}
	matched := make(map[*Finding]bool, len(r.Findings))
	for _, f := range r.Findings {
		old := known[sourcedID{cleaned(f.Origin.Source), f.ID}]
		if old == nil {
			old = known[sourcedID{id: f.ID}]
		}
		if f.Baselined = false; old == nil || matched[old] {
			continue
		}
		matched[old] = true
		restored := f.State == Live && old.State != Live
		f.Baselined = !restored && tierRank(f.Tier) >= tierRank(old.Tier)
		if old.Origin.Source != f.Origin.Source {
			area.moved[old.Origin.Source] = f.Origin.Source
		}
	}

	r.Baseline = &Baseline{Name: name, Size: len(baseline.Findings)}
	for _, old := range baseline.Findings {
		switch {
		case matched[old]:
		case area.searched(old) && (r.PII || old.Tier != detectors.PII):
			r.Baseline.Gone = append(r.Baseline.Gone, old)
		default:
			r.Baseline.Unchecked++
		}
	}
	return nil
}

// area answers where a scan has looked.
type area struct {
	coverage map[place]*Coverage
	sources  map[Text]bool
	inputs   map[Text]bool
	// moved maps a baseline's name for a database to this scan's.
	moved map[Text]Text
	// first is false for all shards but one, which answers for the places that no shard has.
	first bool
}

func newArea(r *Report) *area {
	a := &area{map[place]*Coverage{}, map[Text]bool{}, map[Text]bool{}, map[Text]Text{}, r.Shard.Index <= 1}
	for i := range r.Coverage {
		c := &r.Coverage[i]
		at := place{cleaned(c.Source), c.Table}
		// Two names can be equal once masked. What was not read then speaks for both.
		if other := a.coverage[at]; other == nil || other.Status == Read {
			a.coverage[at], a.sources[at.source] = c, true
		}
	}
	for _, input := range r.Inputs {
		a.inputs[cleaned(input)] = true
	}
	return a
}

// cleaned makes one name of the spellings of a path.
func cleaned(source Text) Text {
	if source.IsZero() {
		return source
	}
	return Text{path.Clean(source.masked)}
}

// searched reports whether the scan would have found an old finding if it were still there.
func (a *area) searched(old *Finding) bool {
	source := cleaned(cmp.Or(a.moved[old.Origin.Source], old.Origin.Source))
	if c := a.coverage[place{source, old.Origin.Table}]; c != nil {
		return c.Status == Read && !c.Narrowed
	}
	if a.sources[source] {
		// The table was dropped, unless the database itself has an entry that says why it is missing.
		return a.first && a.coverage[place{source: source}] == nil
	}
	isFile := source.masked != "-" && !isServer(old.Origin.Source)
	return a.first && isFile && a.deleted(source)
}

// deleted reports whether a folder above a file was scanned, and none on the way was left out.
func (a *area) deleted(file Text) bool {
	for name := file; a.coverage[place{source: name}] == nil; name = (Text{path.Dir(name.masked)}) {
		if a.inputs[name] {
			return true
		}
		if name.masked == path.Dir(name.masked) || path.Base(name.masked) == ".." {
			break
		}
	}
	return false
}
