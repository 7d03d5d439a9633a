package plan

import (
	"fmt"
	"slices"

	"github.com/memsweep/memsweep/report"
)

// advice gathers what the owner must know or do besides running the calls.
type advice struct {
	secrets   map[report.Fingerprint]bool
	detectors []*report.Detector
	chores    []*chore
	byPlace   map[choreKey]*chore

	accepted, invalidated, resolved, notFound, notCleaned int
}

// chore is the work on one table, or on the files of one store, that no call can do.
type chore struct {
	first    *report.Origin
	remedy   string
	findings int
	sources  map[report.Text]bool
}

type choreKey struct {
	source, table report.Text
	remedy        string
}

func newAdvice() *advice {
	return &advice{secrets: map[report.Fingerprint]bool{}, byPlace: map[choreKey]*chore{}}
}

func (a *advice) rotate(f *report.Finding) {
	if f.Example || f.ByDesign {
		return
	}
	a.secrets[f.Secret] = true
	if !slices.Contains(a.detectors, f.Detector) {
		a.detectors = append(a.detectors, f.Detector)
	}
}

func (a *advice) byHand(f *report.Finding, remedy string) {
	key := choreKey{table: f.Origin.Table, remedy: remedy}
	if !key.table.IsZero() {
		key.source = f.Origin.Source
	}
	c := a.byPlace[key]
	if c == nil {
		c = &chore{first: f.Origin, remedy: remedy, sources: map[report.Text]bool{}}
		a.byPlace[key], a.chores = c, append(a.chores, c)
	}
	c.findings++
	c.sources[f.Origin.Source] = true
}

func (a *advice) lines(rep *report.Report, calls []Call, hadSources bool) (lines []string) {
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	credentials := "the credentials"
	if rep.KeyID != "" {
		credentials = count(len(a.secrets), "credential")
	}
	say(len(a.secrets) > 0, "rotation comes first: revoke %s, since no call erases text or takes back what was read", credentials)
	for _, d := range a.detectors {
		say(!d.Revoke.IsZero(), "  %s: %s", d.Name, d.Revoke)
	}
	forgets := 0
	for i := range calls {
		if calls[i].Name == "forget" {
			forgets++
		}
	}
	say(true, "%s: %d remember, %d forget; nothing was changed", count(len(calls), "call"), len(calls)-forgets, forgets)
	say(forgets > 0 && !hadSources, "to keep these memories without their credentials, name the source after the report")
	say(a.notFound > 0, "forget stands in for %s that the sources do not hold exactly once", count(a.notFound, "record"))
	say(a.notCleaned > 0, "forget stands in for %s with no text that can be kept", count(a.notCleaned, "record"))
	say(a.resolved > 0, "no call for %s invalidated since the scan", count(a.resolved, "record"))
	say(a.invalidated > 0, "no call for %s in invalidated memories, whose text stays; accept them with a baseline", count(a.invalidated, "finding"))
	say(a.accepted > 0, "no call for %s that the baseline accepts", count(a.accepted, "finding"))
	for _, c := range a.chores {
		say(true, "no call can help with %s in %s: %s", count(c.findings, "finding"), c.place(), c.remedy)
	}
	say(rep.Shard.Count > 1, "the report is only shard %d/%d; merge the shards with render to plan for all", rep.Shard.Index, rep.Shard.Count)
	return lines
}

func (c *chore) place() string {
	switch {
	case !c.first.Table.IsZero():
		return fmt.Sprintf("table %s of %s", c.first.Table, c.first.Source)
	case len(c.sources) > 1:
		return fmt.Sprintf("%s and %s", c.first.Source, count(len(c.sources)-1, "more file"))
	}
	return c.first.Source.String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
