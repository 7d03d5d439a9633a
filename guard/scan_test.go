package guard_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/pii"
	"github.com/memsweep/memsweep/detectors/strict"
	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/scanner"
	"github.com/memsweep/memsweep/sources"
)

// oneRow is a store with one memory.
type oneRow struct{ content string }

func (r oneRow) Read(_ context.Context, sink sources.Sink) {
	stream := sink.Begin(&sources.Table{
		Kind: sources.SQLite, Source: "memory.db", Name: "notes", Columns: []sources.Column{{Name: "content", HoldsText: true}},
	})
	var batch sources.Batch
	batch.Add(sources.TextCell, []byte(r.content))
	stream.Scan(&batch)
	stream.End(nil)
}

// memoryText draws whole, cut and encoded secrets amid leads, markers and punctuation, as text or as JSON.
func memoryText(t *rapid.T) string {
	templates := []string{
		"password=«A12»", "«b64:ghp_«A36»»", "acme_«L8»", "beta_«L8»", "redis://app:«A12»@localhost", "ann@example.com", "[[SECRET:JWT]]", "«H40»",
	}
	if rapid.Bool().Draw(t, "formats") {
		for _, rule := range strict.Rules() {
			templates = append(templates, rule.Examples[0])
		}
	}
	secrets := fake.New(rapid.Uint64().Draw(t, "seed"))
	var text string
	for range rapid.IntRange(1, 3).Draw(t, "parts") {
		part := secrets.Expand(rapid.SampledFrom(templates).Draw(t, "template"))
		if rapid.Bool().Draw(t, "cut") {
			part = strings.ToValidUTF8(part[:rapid.IntRange(0, len(part)).Draw(t, "length")], "")
		}
		text += rapid.SampledFrom([]string{"", " ", "\n", "\t", "x", "_", "=", `"`, `\`, "は", "token: "}).Draw(t, "joint") + part
	}
	for range rapid.IntRange(0, 2).Draw(t, "layers") {
		quoted := strings.ReplaceAll(quote(text), "_", rapid.SampledFrom([]string{"_", `\u005f`}).Draw(t, "underscore"))
		text = strings.Replace(rapid.SampledFrom([]string{`{"note":%}`, `{%:1}`, `[1,%]`, `%`, `{"cut":%`}).Draw(t, "frame"), "%", quoted, 1)
	}
	return text
}

func TestTheGuardRejectsExactlyWhatTheScanCallsWritePath(t *testing.T) {
	personal, err := pii.Rules()
	if err != nil {
		t.Fatal(err)
	}
	for _, setup := range []struct {
		settings detectors.Settings
		extra    []detectors.Rule
	}{
		{},
		{settings: detectors.Settings{Formats: "core"}, extra: personal},
		{settings: detectors.Settings{
			Patterns: []detectors.Pattern{{Name: "acme", Regex: `acme_\w{8}`}, {Name: "beta", Regex: `beta_\w{8}`, Tier: detectors.Loose}},
			Allow:    []detectors.Allow{{Detector: guard.URLCredentials, Regex: "@localhost"}, {Detector: guard.JWT}, {Path: "docs/**"}},
		}},
	} {
		inspector, err := inspect.New(setup.settings, inspect.Scope{Loose: true, Extra: setup.extra})
		if err != nil {
			t.Fatal(err)
		}
		scan, err := scanner.New(scanner.Options{Inspector: inspector, Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		g, verdicts := newGuard(t, setup.settings), map[bool]int{}
		rapid.Check(t, func(t *rapid.T) {
			text := memoryText(t)
			result, err := scan.Scan(t.Context(), oneRow{text})
			if err != nil {
				t.Fatal(err)
			}
			found := slices.ContainsFunc(result.Findings, func(f *report.Finding) bool { return f.Tier == detectors.WritePath })
			if verdict := g.CheckWrite(guard.Write{Content: text}); (verdict != nil) != found {
				t.Fatalf("%q: the scan says %v and the guard %v", text, found, verdict)
			}
			verdicts[found]++
		})
		if len(verdicts) < 2 {
			t.Errorf("the texts all had one verdict: %v", verdicts)
		}
	}
}
