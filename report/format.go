package report

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"time"
)

// Format is one way to write a report. To add one, write its file and list it in [Formats].
type Format struct {
	Name string
	// Extensions are the endings of the file names that ask for this format.
	Extensions []string

	// opening starts every file in this format.
	opening string
	// write needs no error result, because a bufio.Writer keeps its first error.
	write func(*bufio.Writer, *Report, Style)
}

// Style holds what a format for people needs to know of its reader.
type Style struct {
	// Color allows terminal colours.
	Color bool
	// Now decides whether a credential has expired.
	Now time.Time
}

// Formats lists the formats, the default first.
func Formats() []Format {
	return []Format{
		{Name: "table", write: writeTable},
		{Name: "json", Extensions: []string{".json"}, opening: jsonOpening, write: writeJSON},
		{Name: "csv", Extensions: []string{".csv"}, opening: csvOpening, write: writeCSV},
		{Name: "markdown", Extensions: []string{".md", ".markdown"}, opening: markdownOpening, write: writeMarkdown},
		{Name: "sarif", Extensions: []string{".sarif", ".sarif.json"}, opening: sarifOpening, write: writeSARIF},
		{Name: "github", write: writeGitHub},
	}
}

// FormatNamed finds a format by its name.
func FormatNamed(name string) (Format, bool) {
	for _, format := range Formats() {
		if format.Name == name {
			return format, true
		}
	}
	return Format{}, false
}

// Write writes a finished report.
func (f Format) Write(w io.Writer, r *Report, style Style) error {
	out := bufio.NewWriterSize(w, 64<<10)
	f.write(out, r, style)
	return out.Flush()
}

// OpeningSize is the number of bytes that [IsReport] needs.
const OpeningSize = 256

// IsReport reports whether a file that starts with head was written by this package.
func IsReport(head []byte) bool {
	return slices.ContainsFunc(Formats(), func(f Format) bool {
		return f.opening != "" && bytes.HasPrefix(head, []byte(f.opening))
	})
}

// detectorsOf lists the detectors that occur, each once, by name.
func detectorsOf(lists ...[]*Finding) []*Detector {
	var found []*Detector
	seen := map[*Detector]bool{}
	for _, findings := range lists {
		for _, f := range findings {
			if !seen[f.Detector] {
				seen[f.Detector] = true
				found = append(found, f.Detector)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *Detector) int { return a.Name.compare(b.Name) })
	return slices.CompactFunc(found, func(a, b *Detector) bool { return a.Name == b.Name })
}
