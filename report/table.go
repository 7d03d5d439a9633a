package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/internal/printable"
)

// A terminal shows a summary; the other formats hold everything.
const (
	terminalRows   = 50
	terminalLines  = 200
	terminalUnread = 20
	terminalNames  = 10
	terminalCell   = 80
)

// The parameters of ANSI's colour sequence.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

func (s Style) paint(color, text string) string {
	if !s.Color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// writeTable ends with the verdict, because the last lines are what stays on the screen.
func writeTable(out *bufio.Writer, r *Report, style Style) {
	open := r.Findings
	if r.Baseline != nil {
		open = slices.DeleteFunc(slices.Clone(open), func(f *Finding) bool { return f.Baselined })
	}
	var inFiles, inTables excerpt
	for _, f := range open {
		if f.inFile() {
			inFiles.add(f, terminalLines)
		} else {
			inTables.add(f, terminalRows)
		}
	}
	writeFileLines(out, inFiles, style)
	writeRows(out, inTables, style)
	tallies := tallyDetectors(open)
	if inTables.rest+inFiles.rest > 0 {
		writeTotals(out, tallies)
	}
	if len(open) > 0 {
		writeAdvice(out, tallies)
	}
	writeSkipped(out, r)
	writeUnread(out, "Not read:", r.Failures())
	writeConclusion(out, r, style)
}

// excerpt is the first few of many findings.
type excerpt struct {
	shown []*Finding
	rest  int
}

func (e *excerpt) add(f *Finding, limit int) {
	if len(e.shown) < limit {
		e.shown = append(e.shown, f)
	} else {
		e.rest++
	}
}

func writeFileLines(out io.Writer, findings excerpt, style Style) {
	if findings.shown == nil {
		return
	}
	for _, f := range findings.shown {
		fmt.Fprintf(out, "%s: %s\n", style.paint(bold, printable.String(f.position())), printable.String(f.describe(style.Now)))
	}
	writeRest(out, findings.rest)
}

func writeRows(out io.Writer, findings excerpt, style Style) {
	shown := findings.shown
	if shown == nil {
		return
	}
	several := slices.ContainsFunc(shown, func(f *Finding) bool { return f.Origin.Source != shown[0].Origin.Source })
	var rows [][]string
	for _, f := range shown {
		source := ""
		if several {
			source = f.Origin.Source.masked
		}
		rows = append(rows, []string{string(f.Tier), f.Detector.Name.masked, f.Sample.masked, shorten(source),
			shorten(f.Origin.Table.masked), shorten(f.MemoryID.masked), shorten(f.Field.masked), f.facts(style.Now)})
	}
	if !several {
		fmt.Fprintf(out, "In %s:\n", style.paint(bold, printable.String(shown[0].Origin.Source.masked)))
	}
	writeGrid(out, []string{"TIER", "DETECTOR", "SAMPLE", "SOURCE", "TABLE", "ID", "FIELD", "NOTES"}, rows)
	writeRest(out, findings.rest)
}

func writeRest(out io.Writer, rest int) {
	if rest > 0 {
		fmt.Fprintf(out, "… and %s more; the json format lists them all.\n", grouped(rest))
	}
	fmt.Fprintln(out)
}

// writeTotals is for a summary that does not give every finding a line.
func writeTotals(out io.Writer, tallies []*tally) {
	var rows [][]string
	for _, t := range tallies {
		rows = append(rows, []string{t.first.Detector.Name.masked, t.first.class(), grouped(t.values), grouped(t.copies)})
	}
	writeGrid(out, []string{"DETECTOR", "TIER", "VALUES", "COPIES"}, rows)
	fmt.Fprintln(out)
}

// writeAdvice makes no table, since its lines are wider than most terminals.
func writeAdvice(out io.Writer, tallies []*tally) {
	fmt.Fprintln(out, "What to do:")
	said := map[string]bool{}
	for _, t := range tallies {
		if line := t.first.Detector.Name.masked + ": " + t.first.advice(); !said[line] {
			said[line] = true
			fmt.Fprintf(out, "  %s\n", printable.String(line))
		}
	}
	fmt.Fprintln(out)
}

// writeSkipped gives each reason one line, so that a thousand images hide no link that leads outside.
func writeSkipped(out io.Writer, r *Report) {
	type cause struct{ database, reason Text }
	var causes []cause
	names := map[cause][]string{}
	for _, c := range r.withStatus(Skipped) {
		if c.OtherShard {
			continue
		}
		key, name := cause{reason: c.Reason}, c.Source
		if !c.Table.IsZero() {
			key.database, name = c.Source, c.Table
		}
		if names[key] == nil {
			causes = append(causes, key)
		}
		names[key] = append(names[key], name.masked)
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return len(names[a]) - len(names[b]) })
	var lines []string
	for _, key := range causes {
		list := strings.Join(first(names[key], terminalNames), ", ")
		if rest := len(names[key]) - terminalNames; rest > 0 {
			list += " and " + grouped(rest) + " more"
		}
		if !key.database.IsZero() {
			list = "table " + list
		}
		lines = append(lines, joinSome(": ", key.database.masked, list, key.reason.masked))
	}
	writeUnread(out, "Skipped:", lines)
}

func writeUnread(out io.Writer, label string, lines []string) {
	if len(lines) == 0 {
		return
	}
	for _, line := range first(lines, terminalUnread) {
		fmt.Fprintln(out, label, printable.String(line))
	}
	writeRest(out, len(lines)-terminalUnread)
}

func writeConclusion(out io.Writer, r *Report, style Style) {
	s := r.Summary()
	for _, line := range r.circumstances(s, printable.String) {
		fmt.Fprintln(out, line)
	}
	word, reason := r.verdict(s)
	color := cmp.Or(map[string]string{verdictIncomplete: yellow, verdictFound: yellow, verdictFailed: red}[word], green)
	fmt.Fprintf(out, "%s: %s\n", style.paint(color, word), reason)
}

// shorten cuts the middle out of a long name.
func shorten(name string) string {
	if runes := []rune(name); len(runes) > terminalCell {
		return string(runes[:terminalCell/2]) + "…" + string(runes[len(runes)-terminalCell/2+1:])
	}
	return name
}
