package report

import (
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
	type key struct {
		source Text
		id     Fingerprint
	}
	keyOf := func(old *Finding) key {
		if area.sources[old.Origin.Source] {
			return key{old.Origin.Source, old.ID}
		}
		return key{id: old.ID}
	}
	known := make(map[key]*Finding, len(baseline.Findings))
	for _, old := range baseline.Findings {
		known[keyOf(old)] = old
	}
	matched := make(map[*Finding]bool, len(r.Findings))
	for _, f := range r.Findings {
		old := known[key{f.Origin.Source, f.ID}]
		if old == nil {
			old = known[key{id: f.ID}]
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

// place is a table, or with no table a file, a folder or a whole database.
type place struct{ source, table Text }

func (c *Coverage) place() place { return place{c.Source, c.Table} }

// area answers where a scan has looked.
type area struct {
	coverage map[place]*Coverage
	sources  map[Text]bool
	inputs   map[string]bool
	// moved maps a baseline's name for a database to this scan's.
	moved map[Text]Text
	// first is false for all shards but one, which answers for the places that no shard has.
	first bool
}

func newArea(r *Report) *area {
	a := &area{map[place]*Coverage{}, map[Text]bool{}, map[string]bool{}, map[Text]Text{}, r.Shard.Index <= 1}
	for i := range r.Coverage {
		// Two names can be equal once masked. What was not read then speaks for both.
		if c := &r.Coverage[i]; a.coverage[c.place()] == nil || a.coverage[c.place()].Status == Read {
			a.coverage[c.place()], a.sources[c.Source] = c, true
		}
	}
	for _, input := range r.Inputs {
		a.inputs[path.Clean(input.masked)] = true
	}
	return a
}

// searched reports whether the scan would have found an old finding if it were still there.
func (a *area) searched(old *Finding) bool {
	source, moved := a.moved[old.Origin.Source]
	if !moved {
		source = old.Origin.Source
	}
	if c := a.coverage[place{source, old.Origin.Table}]; c != nil {
		return c.Status == Read && !c.Narrowed
	}
	if a.sources[source] {
		// The table was dropped, unless the database itself has an entry that says why it is missing.
		return a.coverage[place{source: source}] == nil && a.first
	}
	// The file was deleted, if a folder above it was scanned and none on the way was left out.
	for name := path.Clean(source.masked); a.coverage[place{source: Text{name}}] == nil; name = path.Dir(name) {
		if a.inputs[name] {
			return a.first
		}
		if name == path.Dir(name) || path.Base(name) == ".." {
			break
		}
	}
	return false
}
