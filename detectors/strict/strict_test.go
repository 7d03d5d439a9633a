package strict_test

import (
	"bytes"
	"encoding/base64"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/strict"
	"github.com/memsweep/memsweep/internal/fake"
)

var fillings = flag.Int("fillings", 200, "random fillings of each example")

func newEngine(t *testing.T, rules []detectors.Rule) *detectors.Engine {
	engine, err := detectors.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func eachExample(t *testing.T, test func(t *testing.T, rule detectors.Rule, example string)) {
	for _, rule := range strict.Rules() {
		t.Run(rule.Name, func(t *testing.T) {
			for _, example := range rule.Examples {
				test(t, rule, example)
			}
		})
	}
}

func TestTableIsComplete(t *testing.T) {
	names, core := map[string]bool{}, 0
	for _, rule := range strict.Rules() {
		if names[rule.Name] || rule.Title == "" || rule.Revoke == "" || len(rule.Examples) == 0 {
			t.Errorf("%s is listed twice, or lacks a title, a place to revoke it or an example", rule.Name)
		}
		if names[rule.Name] = true; strict.IsCore(rule.Name) {
			core++
		}
	}
	if core != 10 || len(names)-core < 60 {
		t.Errorf("%d core formats and %d others", core, len(names)-core)
	}
}

var surroundings = [][2]string{
	{"", ""}, {"it is ", ". Next"}, {"キーは", "です"}, {"(", "),"}, {"**", "**"}, {"`", "`"}, {"<b>", "</b>"}, {"KEY=", "\r\n"},
	{"\x1b[1;32m", "\x1b[0m"}, {`one\n`, `\ntwo`}, {"k%3D", "&x"}, {`"`, `"`}, {"|", "|"}, {"„", "“"}, {strings.Repeat(".. ", 1357), ""},
}

func TestExamplesAreFoundExactly(t *testing.T) {
	engine := newEngine(t, strict.Rules())
	eachExample(t, func(t *testing.T, rule detectors.Rule, example string) {
		for seed := range *fillings {
			source, around := fake.New(uint64(seed)), surroundings[seed%len(surroundings)]
			token := source.Expand(example)
			text := []byte(around[0] + token + around[1])
			found := engine.Find(nil, text)
			if len(found) != 1 || found[0].Rule.Name != rule.Name || string(found[0].Of(text)) != token {
				t.Fatalf("seed %d: %d matches, or the wrong one, in %q", seed, len(found), text[max(0, len(around[0])-20):])
			}
			sample := strings.TrimSuffix(found[0].Sample(text), "…")
			if fixed, _, _ := strings.Cut(example, "«"); len(sample) > max(len(fixed), len("eyJ"))+2 {
				t.Fatalf("the sample %q shows too much", sample)
			}
		}
	})
}

func TestEveryOccurrenceIsFound(t *testing.T) {
	engine := newEngine(t, strict.Rules())
	eachExample(t, func(t *testing.T, _ detectors.Rule, example string) {
		text := fake.New(1).Expand(strings.Repeat(example+" and ", 3))
		if found := engine.Find(nil, []byte(text)); len(found) != 3 {
			t.Errorf("%d matches in %q", len(found), text)
		}
	})
}

func TestNoFindingInsideAnIdentifierButNamesAreMasked(t *testing.T) {
	engine, masker := newEngine(t, strict.Rules()), newEngine(t, strict.EmbeddedRules())
	eachExample(t, func(t *testing.T, rule detectors.Rule, example string) {
		if rule.Name == strict.PEMPrivateKey || rule.Name == strict.URLCredentials || strings.HasPrefix(example, "«") {
			return // Their ends are not letters, or may follow one.
		}
		text := []byte(fake.New(1).Expand("backup_" + example + "_old"))
		for _, m := range engine.Find(nil, text) {
			if m.Start == len("backup_") {
				t.Errorf("found inside %q", text)
			}
		}
		if len(masker.Find(nil, text)) != 1 {
			t.Errorf("not masked inside %q", text)
		}
	})
}

func TestRandomBase64HasNoFinding(t *testing.T) {
	engine := newEngine(t, strict.Rules())
	image := make([]byte, 6<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image)
	standard := base64.StdEncoding.AppendEncode(nil, image)
	wrapped := bytes.Join(slices.Collect(slices.Chunk(standard, 64)), []byte("\n"))
	for _, text := range [][]byte{standard, wrapped, base64.URLEncoding.AppendEncode(nil, image)} {
		for _, m := range engine.Find(nil, text) {
			t.Errorf("%s at %d", m.Rule.Name, m.Start)
		}
	}
}

func TestOfflineFacts(t *testing.T) {
	engine := newEngine(t, strict.Rules())
	claims := func(json string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"HS256"}`)) + "." + base64.RawURLEncoding.EncodeToString([]byte(json)) + ".«B43»"
	}
	for template, want := range map[string]detectors.Match{
		"sk_test_«A24»":                                   {TestMode: true},
		"sk_live_«A24»":                                   {},
		"AKIA«U9»EXAMPLE":                                 {Example: true},
		"postgres://user«:»password@db":                   {Example: true},
		"postgres://user«:»«A12»@db":                      {},
		"-----BEGIN «KEY»----- and so on":                 {Example: true},
		"-----BEGIN «KEY»-----\n...\n-----END «KEY»-----": {Example: true},
		claims(`{"exp":1900000000}`):                      {Expires: 1900000000},
		claims(`{"exp":"soon"}`):                          {},
		claims(`{"sub":"1234567890"}`):                    {Example: true},
	} {
		found := engine.Find(nil, []byte(fake.New(1).Expand(template)))
		if len(found) != 1 || found[0].Example != want.Example || found[0].TestMode != want.TestMode || found[0].Expires != want.Expires {
			t.Errorf("%q: got %+v", template, found)
		}
	}
}

// The guard's marker and a plan's text replace the secret's span, so it must cover all of a key.
func TestPrivateKeyIsCoveredWhole(t *testing.T) {
	engine := newEngine(t, strict.Rules())
	for _, joint := range []string{"\n", "\r\n", `\n`, " ", "\n    ", "\\n\" +\n\t\"", "\n2026-11-03T08:15:42Z app[7]: ", "<br>"} {
		for _, ending := range []string{joint + "-----END «KEY»-----", ""} {
			source := fake.New(1)
			text := []byte(source.Expand("-----BEGIN «KEY»-----" + joint + "«A64»" + joint + "«A64»" + joint + "«A18»==" + ending + "\nThe end."))
			found := engine.Find(nil, text)
			if len(found) != 1 || string(text[found[0].Secret.End:]) != "\nThe end." {
				t.Errorf("not covered: %q", text)
			}
		}
	}
}
