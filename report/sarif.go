package report

import (
	"bufio"
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/memsweep/memsweep/internal/printable"
)

const sarifOpening = `{
  "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
  "version": "2.1.0",
  "runs": [{"columnKind":"unicodeCodePoints","tool":{"driver":{"organization":"memsweep",`

type sarifWriter struct {
	report    *Report
	style     Style
	ruleIndex map[Text]int
	// markup escapes what a SARIF message would take for a link or a placeholder.
	markup *strings.Replacer
}

func writeSARIF(out *bufio.Writer, r *Report, style Style) {
	w := sarifWriter{r, style, map[Text]int{}, strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")}
	rules := detectorsOf(r.Findings)
	for i, rule := range rules {
		w.ruleIndex[rule.Name] = i
	}
	s := r.Summary()
	_, _ = out.Write(jsonText(sarifOpening).quote(`"name":`, cmp.Or(r.Tool, "memsweep")).quote(`,"version":`, r.Version))
	writeList(out, ",\n  \"rules\": ", rules, w.appendRule)
	writeFindings(out, "}},\n  \"results\": ", r.Findings, w.appendResult)
	fmt.Fprintf(out, `,"invocations":[{"executionSuccessful":%t`, s.Complete)
	writeList(out, ",\n  \"toolExecutionNotifications\": ", r.Failures(), func(j jsonText, failure string) jsonText {
		return w.message(j, `{"level":"error","message":`, failure).raw("}")
	})
	_, _ = out.Write(jsonText("}]").quote(`,"properties":{"coverage":`, r.extent(s)).text(`,"config":`, r.Config).raw("}}]\n}\n"))
}

func (w sarifWriter) message(j jsonText, lead, text string) jsonText {
	return j.raw(lead).quote(`{"text":`, w.markup.Replace(printable.Visible(text))).raw("}")
}

func (w sarifWriter) appendRule(j jsonText, d *Detector) jsonText {
	j = w.message(j.text(`{"id":`, d.Name), `,"shortDescription":`, d.title())
	j = w.message(j, `,"fullDescription":`, d.title()+", found in text that an agent can read back.")
	j = w.message(j, `,"help":`, d.advice())
	if page, err := url.Parse(d.revocationPage()); err == nil && page.Host != "" {
		j = j.quote(`,"helpUri":`, page.String())
	}
	return j.raw(`,"properties":{"tags":["security"]}}`)
}

func (w sarifWriter) appendResult(j jsonText, f *Finding) jsonText {
	r := w.report
	j = j.text(`{"ruleId":`, f.Detector.Name).count(`,"ruleIndex":`, w.ruleIndex[f.Detector.Name]).quote(`,"level":`, r.level(f))
	j = w.message(j, `,"message":`, f.describe(w.style.Now)+". "+f.advice())
	j = j.quote(`,"locations":[{"physicalLocation":{"artifactLocation":{"uri":`, sarifURI(f.Origin.Source)).raw("}")
	if f.inFile() {
		j = j.count(`,"region":{"startLine":`, max(f.Line, 1)).count(`,"startColumn":`, max(f.Column, 1)).raw("}}")
	} else {
		name := joinSome("/", f.Origin.Table.masked, f.MemoryID.masked, f.Field.masked)
		j = j.quote(`},"logicalLocations":[{"kind":"member","fullyQualifiedName":`, name).raw("}]")
	}
	j = j.raw("}]")
	if r.KeyID != "" {
		j = j.fingerprint(`,"partialFingerprints":{"memsweep/v1":`, &f.ID, r).raw("}")
	}
	// A run states baselineState and suppressions for all of its results or for none.
	if f.Baselined {
		j = j.raw(`,"baselineState":"unchanged","suppressions":[{"kind":"external","justification":"The baseline accepts it."}]`)
	} else if r.Baseline != nil {
		j = j.raw(`,"baselineState":"new","suppressions":[]`)
	}
	return j.quote(`,"properties":{"tier":`, string(f.Tier)).quote(`,"state":`, f.State.String()).flag(`,"example":`, f.Example).raw("}}")
}

func sarifURI(source Text) string {
	if isServer(source) {
		if address, err := url.Parse(source.masked); err == nil {
			return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
		}
	}
	uri := url.URL{Path: path.Clean(source.masked)}
	if path.IsAbs(source.masked) {
		uri.Scheme = "file"
	}
	return uri.String()
}
