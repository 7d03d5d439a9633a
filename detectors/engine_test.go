package detectors

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type candidate struct{ probe, at int }

// plainCandidates is the definition that the prefilter has to meet.
func plainCandidates(probes []Probe, text []byte) (found []candidate) {
	for id, p := range probes {
		for at := range text {
			start, end := at, at
			for start > 0 && IsRunByte(text[start-1]) {
				start--
			}
			for end < len(text) && IsRunByte(text[end]) {
				end++
			}
			inRun := end > at && end-start >= MinRun && strings.Trim(string(text[start:end]), "0123456789abcdef") != ""
			isAnchor := slices.ContainsFunc(p.Anchors, func(a string) bool {
				here := string(text[at:min(len(text), at+len(a))])
				return here == a || p.IgnoreCase && asciiLower(here) == asciiLower(a)
			})
			isDigit := func(i int) bool { return i >= 0 && '0' <= text[i] && text[i] <= '9' }
			if isAnchor && (!p.InRun || inRun && end-at >= MinRun) || p.AtRun && inRun && at == start || p.AtNumber && isDigit(at) && !isDigit(at-1) {
				found = append(found, candidate{id, at})
			}
		}
	}
	return found
}

func asciiLower(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func textOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), "")
	})
}

var (
	anchorPool = []string{"a", "ab", "Key", "key_", "://", "ghp_", "sk-", "sk-ant-", "é", "パス", "\x00", "\xff\xfe", "@", "abcabc"}
	runPool    = []string{"ghp_", "sk-", "sk-ant-", "AKIA", "abc", "1//0"}
	texts      = textOf(slices.Concat(anchorPool, runPool,
		[]string{" ", "\n", "KEY", "7", "42", "0f9a0f9a0f9a", "g", ".", "`", "[", strings.Repeat("x", 9), strings.Repeat("Z", 61), strings.Repeat(" ", 1300)})...)
)

func drawProbes(t *rapid.T) []Probe {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Probe {
		switch rapid.IntRange(0, 3).Draw(t, "kind") {
		case 0:
			return Probe{AtRun: true}
		case 1:
			return Probe{InRun: true, Anchors: rapid.SliceOfN(rapid.SampledFrom(runPool), 1, 3).Draw(t, "anchors")}
		}
		return Probe{
			Anchors:    rapid.SliceOfN(rapid.SampledFrom(anchorPool), 1, 4).Draw(t, "anchors"),
			IgnoreCase: rapid.Bool().Draw(t, "fold"), AtNumber: rapid.Bool().Draw(t, "number"),
		}
	}), 1, 12).Draw(t, "probes")
}

func mustBuild(t rapid.TB, rules ...Rule) *Engine {
	engine, err := New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func TestCandidatesEqualPlainMatching(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		probes := drawProbes(t)
		var offered []candidate
		for id := range probes {
			probes[id].Check = func(dst []Match, _ []byte, at int) ([]Match, int) {
				offered = append(offered, candidate{id, at})
				return dst, at
			}
		}
		engine := mustBuild(t, Rule{Probes: probes})
		for range 3 { // The same state serves several searches.
			text := []byte(texts.Draw(t, "text"))
			offered = nil
			engine.Find(nil, text)
			slices.SortStableFunc(offered, func(a, b candidate) int { return a.probe - b.probe })
			if want := plainCandidates(probes, text); !slices.Equal(offered, want) {
				t.Fatalf("offered %v, want %v", offered, want)
			}
		}
	})
}

func TestFindEachEqualsFindOnEachCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		probes := drawProbes(t)
		for id := range probes {
			probes[id].Check = func(dst []Match, text []byte, at int) ([]Match, int) {
				if (at+len(text))%5 == 0 {
					dst = append(dst, Match{Span: Span{at, at + 1}})
				}
				return dst, at + 30
			}
		}
		engine := mustBuild(t, Rule{Probes: probes})
		data := []byte(texts.Draw(t, "data"))
		cuts := rapid.SliceOf(rapid.IntRange(0, len(data))).Draw(t, "cuts")
		slices.Sort(cuts)
		var cells []Span
		var want []Match
		for i := 1; i < len(cuts); i += rapid.IntRange(1, 2).Draw(t, "step") {
			cell := Span{cuts[i-1], cuts[i]}
			for _, m := range engine.Find(nil, cell.Of(data)) {
				m.Cell = len(cells)
				want = append(want, m)
			}
			cells = append(cells, cell)
		}
		if got := engine.FindEach(nil, data, cells); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestVectorPathEqualsPortable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var anchors []anchor
		for _, text := range rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 1, 5), 0, 60).Draw(t, "anchors") {
			anchors = append(anchors, anchor{text: string(text), ignoreCase: len(text)%2 == 0})
		}
		var filter prefilter
		filter.build(anchors, len(anchors)%2 == 0)
		text := []byte(texts.Draw(t, "text") + string(rapid.SliceOfN(rapid.Byte(), 2*wordSize, 4*wordSize).Draw(t, "noise")))
		words, before := min(blockWords, (len(text)-windowSize)/wordSize), rapid.Uint64().Draw(t, "tokens")
		fast, portable := marks{tokens: before}, marks{tokens: before}
		filter.mark(&fast, text, words)
		filter.markPortable(&portable, text, words)
		lists := func(m *marks) string { return fmt.Sprint(m.tokens, m.anchors[:m.anchorCount], m.edges[:m.edgeCount]) }
		if lists(&fast) != lists(&portable) {
			t.Fatalf("got %s, want %s", lists(&fast), lists(&portable))
		}
	})
}

func TestRegexRuleEqualsTheRegex(t *testing.T) {
	atoms := []string{"a", "ab", "(?i:k)", "(?i:és)", "[a-c]", "[^a]", ".", `\n`, `\d+`, "(ab|7)", "b?", "^", "$", "(?m:^)", "(?m:$)", `\b`, "[é-ス]", `\s*`, "a{2,3}", `\x{fffd}`}
	rapid.Check(t, func(t *rapid.T) {
		regex := strings.Join(rapid.SliceOfN(rapid.SampledFrom(atoms), 1, 4).Draw(t, "regex"), "")
		text := []byte(textOf("a", "b", "K", "\u212a", "ÉS", "é\u017f", "7", " ", "\n", "\xff", "ス").Draw(t, "text"))
		rule, err := RegexRule("own", regex, WritePath)
		if err != nil {
			if !strings.Contains(err.Error(), "empty string") {
				t.Fatal(err)
			}
			return
		}
		var got [][]int
		for _, m := range mustBuild(t, rule).Find(nil, text) {
			got = append(got, []int{m.Start, m.End})
		}
		if want := regexp.MustCompile(regex).FindAllIndex(text, -1); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestRegexErrorsDoNotQuoteThePattern(t *testing.T) {
	for _, regex := range []string{"swordfish(", "(swordfish)?", "swordfish|"} {
		if _, err := RegexRule("own", regex, Loose); err == nil || strings.Contains(err.Error(), "swordfish") {
			t.Errorf("%q: %v", regex, err)
		}
	}
}

func TestOverlaps(t *testing.T) {
	fixed := func(name string, tier Tier, rank int, whole, secret Span) Rule {
		check := func(dst []Match, text []byte, _ int) ([]Match, int) {
			return append(dst, Match{Span: whole, Secret: secret, Shown: secret.Start - whole.Start}), len(text)
		}
		return Rule{Name: name, Tier: tier, Rank: rank, Probes: []Probe{{Anchors: []string{"x"}, Check: check}}}
	}
	plain := func(name string, tier Tier, rank, start, end int) Rule {
		return fixed(name, tier, rank, Span{start, end}, Span{start, end})
	}
	for want, rules := range map[string][]Rule{
		"tier":        {plain("weak", Loose, 9, 0, 20), plain("tier", WritePath, 0, 5, 9)},
		"rank":        {plain("low", Loose, 0, 0, 20), plain("rank", Loose, 1, 5, 9)},
		"longer":      {plain("short", PII, 0, 2, 5), plain("longer", PII, 0, 2, 9)},
		"first":       {plain("first", PII, 0, 2, 9), plain("second", PII, 0, 2, 9)},
		"token label": {fixed("label", Loose, 0, Span{0, 20}, Span{15, 20}), plain("token", WritePath, 0, 5, 9)},
	} {
		var names []string
		end := 0
		for _, m := range mustBuild(t, rules...).Find(nil, bytes.Repeat([]byte("x"), 20)) {
			if names = append(names, m.Rule.Name); m.Start < end {
				t.Errorf("%s: matches overlap", want)
			}
			end = m.End
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
