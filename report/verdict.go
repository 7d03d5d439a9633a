package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/detectors"
)

// This file holds what the formats for people say of a run as a whole. The sentences come unescaped.

// The first word of a verdict.
const (
	verdictIncomplete = "INCOMPLETE"
	verdictFailed     = "FAILED"
	verdictFound      = "FOUND"
	verdictPassed     = "PASSED"
	verdictClean      = "CLEAN"
)

// verdict says how the run ended, and why.
func (r *Report) verdict(s Summary) (word, reason string) {
	switch {
	case !s.Complete && s.Hits == 0:
		return verdictIncomplete, "not everything was read, so secrets may have been missed."
	case !s.Complete:
		return verdictIncomplete, "not everything was read; what was read holds " + s.hits() + "."
	case s.Hits == 0 && s.Encrypted > 0:
		return verdictPassed, "no secrets found in what is not encrypted."
	case s.Hits == 0 && (s.Read == 0 || r.Shard.Count > 1 || slices.ContainsFunc(r.Coverage, Coverage.leavesOut)):
		return verdictPassed, "no secrets found in what was read."
	case s.Hits == 0:
		return verdictClean, "no secrets found."
	case s.Failing > 0 && r.Baseline != nil:
		return verdictFailed, fmt.Sprintf("%s at or above --fail-on %s, among %s.", plural(s.Failing, "new finding"), r.threshold(), s.hits())
	case s.Failing > 0:
		return verdictFailed, s.hits() + "."
	case s.Baselined == s.Hits:
		return verdictPassed, "nothing new; the baseline accepts " + s.hits() + "."
	case slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Tier == detectors.WritePath && !f.Baselined }):
		// A reviewer who is sent this must not read "passed" above live credentials.
		return verdictFound, fmt.Sprintf("%s; with --fail-on %s, they do not fail the run.", s.hits(), r.threshold())
	case r.Baseline != nil:
		return verdictPassed, fmt.Sprintf("%s; nothing new reaches --fail-on %s.", s.hits(), r.threshold())
	}
	return verdictPassed, fmt.Sprintf("%s; nothing reaches --fail-on %s.", s.hits(), r.threshold())
}

func (c Coverage) leavesOut() bool { return c.Status == Skipped || c.Narrowed }

func (s Summary) hits() string {
	return enumerate(some(s.WritePathHits, "write-path finding"), some(s.LooseHits, "loose lead"), some(s.PIIHits, "personal-data finding"))
}

// circumstances says how much was read and under which settings. It passes names through quote.
func (r *Report) circumstances(s Summary, quote func(string) string) []string {
	var lines []string
	if server := r.server(); server != "" && s.Hits == s.Baselined {
		// DATABASE_URL or a PG variable may have chosen it, and no finding names it.
		lines = append(lines, fmt.Sprintf("Database: %s", quote(server)))
	}
	lines = append(lines, r.extent(s))
	if r.Shard.Count > 1 {
		lines = append(lines, fmt.Sprintf("This is shard %d of %d; merge all of them with scan-secrets render.", r.Shard.Index, r.Shard.Count))
	}
	if s.Encrypted > 0 {
		lines = append(lines, fmt.Sprintf("Could not look inside %s.", plural(s.Encrypted, "encrypted cell")))
	}
	if b := r.Baseline; b != nil {
		line := fmt.Sprintf("Against the baseline %s: %s new, %s unchanged, %s gone",
			quote(b.Name.masked), grouped(s.Hits-s.Baselined), grouped(s.Baselined), grouped(len(b.Gone)))
		if b.Unchecked > 0 {
			line += fmt.Sprintf(", %s not looked for", grouped(b.Unchecked))
		}
		lines = append(lines, line+".")
	}
	if !r.Config.IsZero() {
		lines = append(lines, fmt.Sprintf("Configuration: %s.", quote(r.Config.masked)))
	}
	if s.Allowed > 0 {
		lines = append(lines, fmt.Sprintf("Left out as allowed: %s.", plural(s.Allowed, "finding")))
	}
	return lines
}

// server returns the address of the one Postgres database that was read, or "".
func (r *Report) server() (address string) {
	for _, c := range r.withStatus(Read) {
		if !isServer(c.Source) || address != "" && address != c.Source.masked {
			return ""
		}
		address = c.Source.masked
	}
	return address
}

func isServer(source Text) bool { return strings.HasPrefix(source.masked, "postgres://") }

func (r *Report) extent(s Summary) string {
	var tables, files int
	for _, c := range r.withStatus(Read) {
		if c.Table.IsZero() {
			files++
		} else {
			tables++
		}
	}
	line := "Checked " + cmp.Or(enumerate(some(tables, "table"), some(files, "file")), "0 files")
	switch {
	case s.Read == 0 && s.Failed > 0:
		line = "Checked nothing in full"
	case tables > 0 || s.Scanned > int64(files):
		line += " (" + plural(s.Scanned, "record") + ")"
	}
	if s.Skipped > 0 {
		line += "; " + grouped(s.Skipped) + " skipped"
	}
	if s.Failed > 0 {
		line += "; " + grouped(s.Failed) + " failed"
	}
	return line + "."
}

func (r *Report) withStatus(status Status) []*Coverage {
	var found []*Coverage
	for i := range r.Coverage {
		if r.Coverage[i].Status == status {
			found = append(found, &r.Coverage[i])
		}
	}
	return found
}

// Failures returns one unescaped line for each thing that was not read: where, and why.
func (r *Report) Failures() []string {
	var lines []string
	for _, c := range r.withStatus(Failed) {
		lines = append(lines, c.explain())
	}
	return lines
}

func (c *Coverage) explain() string {
	return joinSome(": ", c.Source.masked, prefixed("table ", c.Table.masked), c.Reason.masked)
}

func (c *Coverage) remarks() string {
	narrowed := ""
	if c.Narrowed && c.Reason.IsZero() {
		narrowed = "only some columns"
	}
	return joinSome("; ", c.Reason.masked, narrowed, some(c.Encrypted, "encrypted cell"), some(c.Allowed, "allowed finding"))
}

func (n Note) String() string { return joinSome(": ", n.Source.masked, n.Text.masked) }
