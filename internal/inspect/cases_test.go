package inspect_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/inspect"
)

// labelledCase is a model-labelled text. Expect is a tier or "none".
type labelledCase struct {
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Expect   string `json:"expect"`
	Detector string `json:"detector"`
}

func loadCases(t testing.TB) (cases []labelledCase) {
	files, _ := filepath.Glob("testdata/*.jsonl")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c labelledCase
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

func newInspector(t testing.TB, settings detectors.Settings, scope inspect.Scope) *inspect.Inspector {
	in, err := inspect.New(settings, scope)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func scanning(t testing.TB) *inspect.Inspector {
	return newInspector(t, detectors.Settings{}, inspect.Scope{Loose: true})
}

func hitsIn(t testing.TB, in *inspect.Inspector, field, value string) []inspect.Hit {
	hits, err := in.Value(nil, field, []byte(value))
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

func (c labelledCase) isMetBy(hits []inspect.Hit) bool {
	strongest := "none"
	for _, h := range hits {
		if strongest != string(detectors.WritePath) {
			strongest = string(h.Match.Tier)
		}
	}
	return strongest == c.Expect &&
		(c.Detector == "" || slices.ContainsFunc(hits, func(h inspect.Hit) bool { return h.Match.Rule.Name == c.Detector }))
}

// Every case must keep its label as plain text, as a JSON string, and as JSON inside JSON.
func TestLabelledCases(t *testing.T) {
	in := scanning(t)
	for _, c := range loadCases(t) {
	seeds:
		for seed := range uint64(*seeds) {
			source := fake.New(seed)
			text := source.Expand(c.Text)
			for depth := range 3 {
				hits := hitsIn(t, in, "content", text)
				var shown []string
				for _, h := range hits {
					shown = append(shown, h.Match.Rule.Name+" "+string(h.Match.Tier)+" "+h.Match.Sample(h.Text))
				}
				if !c.isMetBy(hits) || source.Leaked(strings.Join(shown, " ")) {
					t.Errorf("%s, seed %d, depth %d: want %s %s, got %q in %q", c.Kind, seed, depth, c.Expect, c.Detector, shown, text)
					break seeds
				}
				if seed%2 == 0 {
					text = `{"note":` + quote(text) + `}`
				} else {
					text = `{"note":` + quoteWith(text, `<>&'`) + `}`
				}
			}
		}
	}
}

var seeds = flag.Int("seeds", 10, "fillings of each labelled case")
