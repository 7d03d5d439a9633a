package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/printable"
)

// writeGitHub writes the workflow commands that GitHub Actions turns into annotations.
func writeGitHub(out *bufio.Writer, r *Report, style Style) {
	properties := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	property := func(text string) string { return properties.Replace(printable.String(text)) }
	message := func(text string) string { return strings.ReplaceAll(printable.String(text), "%", "%25") }

	for _, failure := range r.Failures() {
		fmt.Fprintf(out, "::error title=Not checked::%s\n", message(failure))
	}
	writeEach(out, len(r.Findings), func(text []byte, i int) []byte {
		f := fetch(r.Findings, i)
		if f.Baselined {
			return text
		}
		// The log shows only the message, so the message repeats the place.
		place, file := f.Origin.Source.masked, ""
		if f.inFile() {
			place = f.position()
			file = fmt.Sprintf("file=%s,line=%d,col=%d,", property(f.Origin.Source.masked), f.Line, f.Column)
		}
		return fmt.Appendf(text, "::%s %stitle=%s::%s\n", r.level(f), file, property(f.Detector.title()),
			message(place+": "+f.describe(style.Now)+". "+f.advice()))
	})
	writeSkipped(out, r)
	writeConclusion(out, r, Style{})
}

// level is a finding's severity, in the words that SARIF and GitHub share.
func (r *Report) level(f *Finding) string {
	if f.Tier == detectors.WritePath || r.FailOn.Fails(f) {
		return "error"
	}
	return "warning"
}
