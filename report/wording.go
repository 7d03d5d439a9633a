package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/printable"
)

// This file holds what the formats for people say of one finding. The sentences come unescaped.

// consequence says what a tier means for a write.
func consequence(tier detectors.Tier) string {
	return [...]string{"the guard would reject this", "a lead; the guard would accept it", "personal data; the guard would accept it"}[tierRank(tier)]
}

// class names a finding's section.
func (f *Finding) class() string {
	switch {
	case f.Example:
		return string(f.Tier) + " (example)"
	case f.ByDesign:
		return string(f.Tier) + " (by design)"
	}
	return string(f.Tier)
}

// revocationPage returns the detector's page, or "" if it has advice or nothing instead.
func (d *Detector) revocationPage() string {
	if page := d.Revoke.masked; strings.HasPrefix(page, "https://") && !strings.ContainsAny(page, " <>\"`|\\") && printable.String(page) == page {
		return page
	}
	return ""
}

// advice says what to do about a finding.
func (f *Finding) advice() string {
	switch {
	case f.Example:
		return "It is a documentation value: write a placeholder instead, or allow it in the configuration."
	case f.ByDesign:
		return "The store keeps it here on purpose: check who can read the store and its backups."
	}
	return f.Detector.advice()
}

func (d *Detector) advice() string {
	if page := d.revocationPage(); page != "" {
		return "Revoke it at " + page + " and remove it."
	}
	return strings.TrimSuffix(cmp.Or(d.Revoke.masked, "Remove it, and if it is a credential, replace it where it was issued"), ".") + "."
}

// valueFacts lists what is known of the credential itself.
func (f *Finding) valueFacts(now time.Time) []string {
	var facts []string
	if f.Example {
		facts = append(facts, "example")
	}
	if f.TestMode {
		facts = append(facts, "test mode")
	}
	if f.Expires != 0 {
		verb := "expires "
		if f.expiry().Before(now) {
			verb = "expired "
		}
		facts = append(facts, verb+f.expiry().Format(time.DateOnly))
	}
	return facts
}

// copyFacts lists what is special about this copy, apart from its state.
func (f *Finding) copyFacts() []string {
	var facts []string
	if f.ByDesign {
		facts = append(facts, "stored by design")
	}
	if f.Encoding != "" {
		facts = append(facts, "encoded: "+f.Encoding)
	}
	if f.IndexCopies > 0 {
		facts = append(facts, "also in the search index")
	}
	if f.Origin.UnstableKey {
		facts = append(facts, "row id may change")
	}
	return facts
}

func (f *Finding) facts(now time.Time) string {
	facts := append(f.valueFacts(now), f.copyFacts()...)
	if f.State != Live {
		facts = append([]string{f.State.String()}, facts...)
	}
	return strings.Join(facts, ", ")
}

// position is path:line:column, for a finding in a file.
func (f *Finding) position() string {
	return fmt.Sprintf("%s:%d:%d", f.Origin.Source, f.Line, f.Column)
}

// record names the table, row and field, as far as there are any.
func (f *Finding) record() string {
	return joinSome(", ", prefixed("table ", f.Origin.Table.masked), prefixed("id ", f.MemoryID.masked), prefixed("field ", f.Field.masked))
}

// describe says what was found and what that means, without the file.
func (f *Finding) describe(now time.Time) string {
	what := joinSome(" ", f.Detector.Name.masked, f.Sample.masked, prefixed("in ", f.record()))
	if facts := f.facts(now); facts != "" {
		what += " (" + facts + ")"
	}
	return what + ": " + consequence(f.Tier)
}
