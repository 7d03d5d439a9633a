package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
)

const markdownOpening = "# memsweep report"

// These limits keep any report readable, and small enough for a web page to render it.
const (
	// markdownEntries credentials of a section get an entry, and markdownRows more get a table row.
	markdownEntries = 50
	markdownRows    = 200
	markdownCopies  = 10
)

type markdownWriter struct {
	out    *bufio.Writer
	report *Report
	style  Style
	// number is that of the last credential written.
	number int
}

func writeMarkdown(out *bufio.Writer, r *Report, style Style) {
	w := &markdownWriter{out: out, report: r, style: style}
	s := r.Summary()
	word, reason := r.verdict(s)
	fmt.Fprintf(out, "%s\n\n**%s:** %s\n\n", markdownOpening, word, reason)
	for _, line := range r.circumstances(s, markdownCode) {
		fmt.Fprintf(out, "- %s\n", line)
	}
	if slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Origin.Store != "" }) {
		fmt.Fprint(out, "- After revoking, run `scan-secrets plan` on the JSON report for the calls that clean the store.\n")
	}
	credentials := groupCredentials(r.Findings)
	w.overview()
	for len(credentials) > 0 {
		heading, lead := sectionHeading(credentials[0][0])
		end := slices.IndexFunc(credentials, func(c credential) bool {
			other, _ := sectionHeading(c[0])
			return other != heading
		})
		if end < 0 {
			end = len(credentials)
		}
		fmt.Fprintf(out, "\n## %s (%s)\n\n%s\n", heading, grouped(end), lead)
		w.section(credentials[:end])
		credentials = credentials[end:]
	}
	if gone := r.gone(); len(gone) > 0 {
		fmt.Fprintf(out, "\n## Gone since the baseline (%s)\n\nRemoving a credential does not revoke it.\n", grouped(len(gone)))
		markdownTable(out, []string{"Detector", "Sample", "Where"}, gone, markdownRows, func(f *Finding) []string {
			return []string{markdownProse(f.Detector.Name.masked), markdownCode(f.Sample.masked), markdownPlace(f)}
		})
	}
	w.coverage()
	fmt.Fprintf(out, "\nWritten by %s. Every value in this report is masked.\n", markdownProse(joinSome(" ", r.Tool, r.Version)))
}

func sectionHeading(f *Finding) (heading, lead string) {
	switch {
	case f.Example:
		return "Examples", "Well-known values from documentation. There is nothing to revoke."
	case f.ByDesign:
		return "Stored by design", "These lie only in places that are meant to hold credentials."
	}
	section := [tiers][2]string{
		{"Write-path credentials", "Known formats, which the guard would reject. Revoke each one first: removing the text does not make it safe."},
		{"Loose leads", "These may be credentials, and need a look. The guard would accept them."},
		{"Personal data", "The guard would accept these."},
	}[tierRank(f.Tier)]
	return section[0], section[1]
}

func (w *markdownWriter) overview() {
	header := []string{"Detector", "Tier", "Distinct values", "Copies", "Live copies"}
	markdownTable(w.out, header, tallyDetectors(w.report.Findings), markdownRows, func(t *tally) []string {
		return []string{markdownProse(t.first.Detector.Name.masked), t.first.class(), grouped(t.values), grouped(t.copies), grouped(t.live)}
	})
}

func (w *markdownWriter) section(credentials []credential) {
	for _, c := range first(credentials, markdownEntries) {
		w.entry(c)
	}
	rest := credentials[min(markdownEntries, len(credentials)):]
	if len(rest) == 0 {
		return
	}
	fmt.Fprintf(w.out, "\n### %s more, in brief\n", grouped(len(rest)))
	markdownTable(w.out, []string{"No.", "Detector", "Sample", "Copies", "First copy", "State"}, rest, markdownRows, func(c credential) []string {
		w.number++
		return []string{grouped(w.number), markdownProse(c[0].Detector.Name.masked), markdownCode(c[0].Sample.masked),
			grouped(len(c)), markdownPlace(c[0]), w.state(c[0])}
	})
	fmt.Fprintln(w.out)
	leaders := make([]*Finding, len(rest))
	for i, c := range rest {
		leaders[i] = c[0]
	}
	for _, t := range tallyDetectors(leaders) {
		fmt.Fprintf(w.out, "- **%s** (%s): %s\n", markdownProse(t.first.Detector.Name.masked), grouped(t.values), markdownAdvice(t.first))
	}
}

func (w *markdownWriter) entry(c credential) {
	f := c[0]
	w.number++
	fmt.Fprintf(w.out, "\n### %s. %s %s\n\n", grouped(w.number), markdownProse(f.Detector.title()), markdownCode(f.Sample.masked))
	copies := plural(len(c), "copy")
	live := len(slices.DeleteFunc(slices.Clone(c), func(f *Finding) bool { return f.State != Live }))
	if live == 0 {
		copies += ", none live"
	} else if live < len(c) {
		copies += ", " + grouped(live) + " live"
	}
	facts := append([]string{markdownCode(f.Detector.Name.masked), copies}, f.valueFacts(w.style.Now)...)
	fmt.Fprintf(w.out, "%s. %s\n", strings.Join(facts, ", "), markdownAdvice(f))
	header := []string{"Source", "Table", "Id", "Scope", "Field", "Line:column", "State", "Notes"}
	markdownTable(w.out, header, c, markdownCopies, func(f *Finding) []string {
		return []string{markdownCode(f.Origin.Source.masked), markdownCode(f.Origin.Table.masked), markdownCode(f.MemoryID.masked),
			markdownCode(f.Scope.masked), markdownCode(f.Field.masked), fmt.Sprintf("%d:%d", f.Line, f.Column),
			w.state(f), markdownProse(strings.Join(f.copyFacts(), ", "))}
	})
}

func (w *markdownWriter) state(f *Finding) string {
	switch {
	case f.Baselined:
		return f.State.String() + ", unchanged"
	case w.report.Baseline != nil:
		return f.State.String() + ", **new**"
	}
	return f.State.String()
}

func (w *markdownWriter) coverage() {
	fmt.Fprint(w.out, "\n## What was and was not read\n")
	for _, part := range []struct {
		status  Status
		heading string
	}{{Failed, "Not read, or not in full"}, {Read, "Read"}, {Skipped, "Skipped by rule or by choice"}} {
		entries := w.report.withStatus(part.status)
		if entries == nil {
			continue
		}
		fmt.Fprintf(w.out, "\n### %s (%s)\n", part.heading, grouped(len(entries)))
		markdownTable(w.out, []string{"Source", "Table", "Store", "Records", "Notes"}, entries, markdownRows, func(c *Coverage) []string {
			records := grouped(c.Rows)
			if c.Status == Skipped {
				records = ""
			}
			return []string{markdownCode(c.Source.masked), markdownCode(c.Table.masked), markdownProse(c.Store), records, markdownProse(c.remarks())}
		})
	}
	if len(w.report.Notes) > 0 {
		fmt.Fprint(w.out, "\n### Notes\n")
		markdownTable(w.out, []string{"Source", "Note"}, w.report.Notes, markdownRows, func(n Note) []string {
			return []string{markdownCode(n.Source.masked), markdownProse(n.Text.masked)}
		})
	}
}

func markdownPlace(f *Finding) string {
	if f.inFile() {
		return markdownCode(f.position())
	}
	return joinSome(" ", markdownCode(f.Origin.Source.masked), markdownCode(f.Origin.Table.masked),
		markdownCode(f.MemoryID.masked), markdownCode(f.Field.masked))
}

// markdownAdvice makes the only link of a report: the revocation page, with its address in sight.
func markdownAdvice(f *Finding) string {
	page := f.Detector.revocationPage()
	if before, after, found := strings.Cut(f.advice(), page); found && page != "" {
		return before + "<" + page + ">" + after
	}
	return markdownProse(f.advice())
}
