package files

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/sources"
)

func TestRecords(t *testing.T) {
	for _, c := range []struct {
		name, text string
		shape      sources.Shape
		want       string
	}{
		{"a.md", "# é\nb", sources.Text, "1:1 # é\nb"},
		{"link.md", "[a](b)\n[c]\n[d]", sources.Text, "1:1 [a](b)\n[c]\n[d]"},
		{"prose.md", "Hello there, you\nFine, thanks", sources.Text, "1:1 Hello there, you\nFine, thanks"},
		{"a.jsonl", "{\"a\":1}\r\n\r\n{\"b\":2}", sources.Documents, `1:1 {"a":1} | 3:1 {"b":2}`},
		{"damaged.jsonl", "a\":1}\n{\"b\":2}\n{\"c\":\"x\ny\"}\n{}", sources.Documents, "1:1 a\":1} | 2:1 {\"b\":2} | 3:1 {\"c\":\"x\ny\"} | 5:1 {}"},
		{"lines.json", "{\"a\":1}\n{\"b\":2}\n", sources.Documents, `1:1 {"a":1} | 2:1 {"b":2}`},
		{"pretty.jsonl", "{\n \"a\": 1\n}\n{\n \"b\": 2\n}", sources.Documents, "1:1 {\n \"a\": 1\n} | 4:1 {\n \"b\": 2\n}"},
		{"array.csv", "[{\"é\":1},{\"b\":2},\n{\"c\":3}]", sources.Documents, `1:2 [0] {"é":1} | 1:10 [1] {"b":2} | 2:1 [2] {"c":3}`},
		{"strings.json", `["--token", "a"]`, sources.Documents, `1:1 ["--token", "a"]`},
		{"numbers.json", "[\n1,\n{}]", sources.Documents, "1:1 [\n1,\n{}]"},
		{"string.json", `"a"`, sources.Documents, `1:1 "a"`},
		{"tail", "1}\n{}\n{}", sources.Documents, "1:1 1} | 2:1 {} | 3:1 {}"},
		{"a.log", "[2026-01-01] a [b]\n[2026-01-02] c [d]", sources.Text, "1:1 [2026-01-01] a [b]\n[2026-01-02] c [d]"},
		{"export", `{"v":1, "by":"x","items":[{"id":1},{"id":2}],"count":2}`, sources.Documents,
			`(1:1 {"v":1, "by":"x"}) | 1:27 items[0] {"id":1} | 1:36 items[1] {"id":2} | (1:45 {"count":2})`},
		{"record.json", `{"id":1,"entities":[{"id":2}]}`, sources.Documents, `1:1 {"id":1,"entities":[{"id":2}]}`},
		{"cut.json", `[{"a":1},{"b":"x`, sources.Documents, `1:2 [0] {"a":1} | (1:10 {"b":"x)`},
		{"comment.json", "// a\n[{\"a\":1},\n# b\n{\"b\":2},]", sources.Documents, `(1:1 // a) | 2:2 [0] {"a":1} | (3:1 # b) | 4:1 [1] {"b":2}`},
		{"python.json", `[{"a":NaN,"b":"\"}"},{"c":2}, what`, sources.Documents, `1:2 [0] {"a":NaN,"b":"\"}"} | 1:22 [1] {"c":2} | (1:31 what)`},
		{"typed.csv", "id, text\n  \n1 , a b \n", sources.Rows, "(1:1 id, text) | 3:1 1 | 3:5 a b"},
		{"a.csv", "Title\nid,text\n1,\"é\n\"\"b\"\"\"\n\n2\n3,c,d\n4,\\N\n", sources.Rows,
			"(1:1 Title\nid,text) | 3:1 1 | 3:4 é\n\"b\" | 6:1 2 | (7:1 3,c,d) | 8:1 4"},
		{"tabs.txt", "id\ttext\n1\ta, b\n", sources.Rows, "(1:1 id\ttext) | 2:1 1 | 2:3 a, b"},
	} {
		got := split(c.name, c.text)
		if got.Shape != c.shape || got.String() != c.want {
			t.Errorf("%s: shape %d with\n%s\nwant shape %d with\n%s", c.name, got.Shape, got, c.shape, c.want)
		}
	}
}

var formatNames = []string{"a.txt", "a.json", "a.jsonl", "a.csv", "a"}

// checkEveryMarker holds that each marker of the text is delivered once, at its own position.
func checkEveryMarker(t interface{ Fatalf(string, ...any) }, name, text string) *recorded {
	got := split(name, text)
	if have, want := got.markers(), markersIn(text, position{1, 1}, 0); got.status != "read" || !slices.Equal(have, want) {
		t.Fatalf("%s is %s with %d markers, want %d: %v, want %v", name, got.status, len(have), len(want), have[:min(len(have), 9)], want[:min(len(want), 9)])
	}
	return got
}

func FuzzNothingIsLost(f *testing.F) {
	f.Add(`{"Q":1,"items":[{"a":"Q"},"Q"],"b":"éQ"} Q`)
	f.Add("{\"a\":\"Q\"}\r\nQ\nQ\n{\"Q\":[]}\n{}")
	f.Add("Q\nid;Q\n1;\"Q\"\"\nQ\";Q\n\"Q;\xe9Q")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range formatNames {
			checkEveryMarker(t, name, text)
		}
	})
}

func TestNothingIsLostAtBufferEdges(t *testing.T) {
	openings := []string{"", "id,text\n", `{"items":[{},`, "[{},", "{}\n{}\n"}
	parts := []string{
		"Q", "é", "語", " ", "\n", "\r\n", ",", `"`, "]", "}", `{"a":"Q é"},`, "{\"a\":\"Q\"}\n", `],"k":"Q"`, `,"Q":12`,
		"1,\"Q\"\"\né\"\n", "Q,Q,Q\n", "\xff",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := []string{rapid.SampledFrom(openings).Draw(t, "opening")}
		for range rapid.IntRange(1, 4).Draw(t, "stretches") {
			part := rapid.SampledFrom(parts).Draw(t, "part")
			if rapid.Bool().Draw(t, "long") {
				// Most of a long stretch is filler, which keeps the test quick.
				part = strings.Repeat(strings.Replace(part, "Q", "Q"+strings.Repeat("x", 500), 1), 1+rapid.IntRange(0, 300).Draw(t, "n"))
				part = strings.Repeat(part, max(1, sources.BatchSize/len(part)))
			}
			text = append(text, part)
		}
		checkEveryMarker(t, rapid.SampledFrom(formatNames).Draw(t, "name"), strings.Join(text, ""))
	})
}

func TestRecordsOverTheLimit(t *testing.T) {
	unit := strings.Repeat("x", 3000) + ` éQ\"\\\u00e9 `
	long := strings.Repeat(unit, maxRecord/len(unit)+100)
	many := strings.Repeat(`"Q`+unit+`",`, maxRecord/len(unit)+100) + `"Q"`
	for _, c := range []struct{ name, text, path string }{
		{"word.txt", "Q" + strings.Repeat("x", maxRecord+overlap) + "Q", ""},
		{"string.jsonl", `{"a":"Q"}` + "\n" + `{"Q":1,"bQ":"` + long + `","c":"Q"}` + "\n" + `{"d":"Q"}`, "bQ"},
		{"nested.json", `[[` + many + `],{"Q":2}]`, "[0][7]"},
		{"row.csv", "id,text\n1,Q\n2,\"" + strings.ReplaceAll(long, `"`, "") + "\"\n3,Q\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got := checkEveryMarker(t, c.name, c.text)
			if !slices.ContainsFunc(got.cells, func(part cell) bool { return part.Path == c.path }) {
				t.Errorf("no cell has the path %q", c.path)
			}
			for _, part := range got.cells {
				if len(part.text) > maxRecord+overlap || got.Shape == sources.Documents && !json.Valid(ends(part.text)) {
					t.Fatalf("the cell at %+v has %d bytes or is not JSON", part.Place, len(part.text))
				}
			}
		})
	}
}

// ends drops the middle of a long cell between two of its spaces, which keeps JSON valid.
func ends(text string) []byte {
	if len(text) < 4*overlap {
		return []byte(text)
	}
	return []byte(text[:strings.LastIndexByte(text[:overlap], ' ')] + text[strings.LastIndexByte(text[:len(text)-overlap], ' '):])
}

func TestPiecesKeepAWordWhole(t *testing.T) {
	word := strings.Repeat("w", 3*pieceSize)
	got := split("a.txt", strings.Repeat("a b ", pieceSize/5)+word+strings.Repeat(" c", pieceSize))
	if !slices.ContainsFunc(got.cells, func(c cell) bool { return strings.Contains(c.text[c.Lead:len(c.text)-c.Trail], word) }) {
		t.Error("no piece owns the whole word")
	}
}
