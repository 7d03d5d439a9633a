package pii_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/pii"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// TestRawJSONGivesWhatItsLeavesGive holds the promise of [detectors.Rule.ReadsRawJSON].
func TestRawJSONGivesWhatItsLeavesGive(t *testing.T) {
	numbers := []string{"123456789018", "202611030810", "47036011769", "4111111111111111", "57701627000197", "68544278", "1530387"}
	value := rapid.SampledFrom(append([]string{
		"1234 5678 9018", "470.360.117-69", "12ABC34501DE35", "12abc34501de35", "12.ABC.345/01DE-35", "4111 1111 1111 1111", "090-1111-2222",
		"0368544278", "08078368854", "(11) 98466-4827", "+44 20 7946 0318", "153-0387", "100-8950", "１５３－０３８７", "192.0.2.17", "ann@example.com",
		"t@example.com", "n%40example.com",
	}, numbers...))
	word := rapid.SampledFrom([]string{
		"", "order", "tel", "TEL", "cnpj", "card", "zip", "my number", "no", "id", "version", "call", "arn:aws", "n", "t", "git", "7", "1234",
		"注文番号", "電話", "郵便番号", "は", "東京都", "〒", "%20",
	})
	gap := rapid.StringMatching(`[\n\n\t\t\r""\\  :_.#(-]{0,7}|[\n\t" ]?`)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	filler := rapid.Custom(func(t *rapid.T) string { return gap.Draw(t, "gap") + word.Draw(t, "word") + gap.Draw(t, "gap") })
	leaf := rapid.Custom(func(t *rapid.T) string {
		if rapid.IntRange(0, 5).Draw(t, "kind") == 0 {
			return rapid.SampledFrom(numbers).Draw(t, "number")
		}
		before, after := rapid.SliceOfN(filler, 0, 2).Draw(t, "before"), rapid.SliceOfN(filler, 0, 1).Draw(t, "after")
		return `"` + escape.Replace(strings.Join(before, "")+value.Draw(t, "value")+strings.Join(after, "")) + `"`
	})
	engine := newEngine(t, pii.Names()...)
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			form := rapid.SampledFrom([]string{`{"K":V}`, `{"K": V}`, `{"K":[V]}`, `["K",V]`, "\"K\"\nV", `{"K":{"id":V}}`}).Draw(t, "form")
			doc := []byte(strings.NewReplacer("K", escape.Replace(filler.Draw(t, "key")), "V", leaf.Draw(t, "leaf")).Replace(form))
			raw := engine.Find(nil, doc)
			err := jsonwalk.Walk(doc, func(leaf *jsonwalk.Leaf) bool {
				offsets := leaf.Offsets()
				for _, m := range engine.Find(nil, leaf.Text) {
					place := detectors.Span{Start: offsets.Raw(m.Start), End: offsets.Raw(m.End)}
					if !slices.ContainsFunc(raw, func(r detectors.Match) bool { return r.Overlaps(place) }) {
						t.Fatalf("%s is missed in %s", m.Of(leaf.Text), doc)
					}
				}
				return true
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}
