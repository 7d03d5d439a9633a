package inspect_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// quoteWith spells the given characters, and all outside ASCII, as \u escapes.
func quoteWith(text, escaped string) string {
	var out strings.Builder
	for _, r := range text {
		if r < 0x80 && !strings.ContainsRune(escaped, r) {
			out.WriteString(strings.TrimSuffix(quote(string(r))[1:], `"`))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return `"` + out.String() + `"`
}

func isSuspect(in *inspect.Inspector, value []byte) bool {
	var screening inspect.Screening
	in.Screen(&screening, value, []detectors.Span{{End: len(value)}})
	return len(screening.Suspects) == 1
}

func TestPathsAndPositions(t *testing.T) {
	in, token := scanning(t), fake.New(1).Expand("ghp_«A36»")
	for template, want := range map[string][]string{
		`see T`:                                  {"source"},
		`{"notes":["a","é\n",  "x\tT"]}`:         {"source.notes[2]"},
		`[[],{"a":{}},{"b":"T","b":"\u00e9 T"}]`: {"source[2].b", "source[2].b"},
		`{"T":1}`:                                {"source.T"},
		`{"args":` + quote(`{"cmd":["\"T\""]}`) + `}`: {"source.args.cmd[0]"},
		`{"a":"T"} {"b":"T"}`:                         {"source.a", "source.b"},
		`{"a":"T", broken T`:                          {"source", "source"},
		"{\"a\":\"\xff\\n T\"}":                       {"source.a"},
	} {
		value := strings.ReplaceAll(template, "T", token)
		var fields []string
		for _, h := range hitsIn(t, in, "source", value) {
			fields = append(fields, strings.ReplaceAll(h.Field, token, "T"))
			if value[h.Secret.Start:h.Secret.End] != token || string(h.Match.Value(h.Text)) != token {
				t.Errorf("%s: the hit is not at the token", template)
			}
		}
		if !slices.Equal(fields, want) {
			t.Errorf("%s: got %q, want %q", template, fields, want)
		}
	}
}

func TestEscapedTokenInJSONIsWritePath(t *testing.T) {
	for _, template := range []string{`{"a":"\u0067hp_«A36»"}`, `["redis:\/\/\u003a«A12»@cache"]`, quote(`{"a":"\u0041KIA«U16»"}`)} {
		value := []byte(fake.New(1).Expand(template))
		in := newInspector(t, detectors.Settings{}, inspect.Scope{})
		if hits := hitsIn(t, in, "", string(value)); len(hits) != 1 || !isSuspect(in, value) {
			t.Errorf("missed in %s", template)
		}
	}
}

func TestDecodedHitsPointAtTheOriginalBytes(t *testing.T) {
	in, source := scanning(t), fake.New(1)
	token := source.Expand("ghp_«A36»")
	encode := func(form, text string) string { return source.Expand("«" + form + ":" + text + "»") }
	for encoded, want := range map[string]string{
		encode("b64", token):                               "base64",
		encode("wide", token):                              "full-width",
		token[:9] + "\u200b" + token[9:]:                   "zero-width",
		"%67" + token[1:]:                                  "percent",
		encode("b64", encode("b64", token)):                "base64+base64",
		encode("b64", encode("b64", encode("b64", token))): "base64+base64+base64",
	} {
		value := "é " + encoded + " end"
		hits := hitsIn(t, in, "", value)
		if len(hits) != 1 {
			t.Fatalf("%s: %d hits", want, len(hits))
		}
		h := hits[0]
		got := fmt.Sprint(h.Match.Rule.Name, " ", h.Match.Tier, " ", h.Match.Encoding(), " ", h.Match.Sample(h.Text))
		if got != "github-token loose "+want+" "+token[:6]+"…" || string(h.Match.Value(h.Text)) != token {
			t.Errorf("%s: got %s", want, got)
		}
		if value[h.Span.Start:h.Span.End] != encoded {
			t.Errorf("%s: points at %q", want, value[h.Span.Start:h.Span.End])
		}
	}
}

func TestBase64AtAnyAlignmentAndWrapping(t *testing.T) {
	in := scanning(t)
	rapid.Check(t, func(t *rapid.T) {
		token := fake.New(rapid.Uint64().Draw(t, "seed")).Expand("ghp_«A36»")
		plain := rapid.StringMatching(`([a-z]{1,9} |日本語 ){0,40}`).Draw(t, "before") + token + rapid.StringMatching(`( [a-z]{1,9}){0,9}`).Draw(t, "after")
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "encoding")
		encoded := encoding.EncodeToString([]byte(plain))
		if joint := rapid.SampledFrom([]string{"", "\n", "\r\n", "\n    "}).Draw(t, "joint"); joint != "" {
			encoded = string(bytes.Join(slices.Collect(slices.Chunk([]byte(encoded), 76)), []byte(joint)))
		}
		text := rapid.SampledFrom([]string{"", "a/", "id.", `x\n`, "data=", "cb/v1/"}).Draw(t, "lead") + encoded
		if hits := in.Text(nil, "", []byte(text)); len(hits) != 1 || string(hits[0].Match.Value(hits[0].Text)) != token {
			t.Fatalf("%d hits in %q", len(hits), text)
		}
	})
}

func TestKeyInAnArrayOfLinesIsNoExample(t *testing.T) {
	value := fake.New(1).Expand(`["-----BEGIN «KEY»-----\n", "«A64»\n", "-----END «KEY»-----"]`)
	if hits := hitsIn(t, scanning(t), "", value); len(hits) != 1 || hits[0].Match.Example {
		t.Errorf("got %+v", hits)
	}
}

func TestLabelledFields(t *testing.T) {
	in := scanning(t)
	for field, want := range map[string]bool{"password": true, "db_password": true, "apiKey": true, "access_token": true, "senha": true,
		"content": false, "key": false, "password_hash": false, "max_tokens": false, "match_key": false} {
		hits := hitsIn(t, in, field, fake.New(1).Expand("«A30»7"))
		if in.IsLabel(field) != want || len(hits) == 1 != want || want && hits[0].Match.Sample(hits[0].Text) != field+"=…" {
			t.Errorf("%s: %d hits", field, len(hits))
		}
	}
}

func TestRandomBytesHaveNoFinding(t *testing.T) {
	raw := make([]byte, 12<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(raw)
	for _, data := range [][]byte{raw, base64.StdEncoding.AppendEncode(nil, raw), []byte("a1+Mdp+Xy9Qr7Lk2 b1/pwd/Xy9Qr7Lk2")} {
		for _, h := range scanning(t).Text(nil, "", data) {
			t.Errorf("%s: %q", h.Match.Rule.Name, h.Span.Of(data))
		}
	}
}

func TestLatin1NearALabelHidesNothing(t *testing.T) {
	for _, template := range []string{"# cl\xe9\nAPI_KEY=«A31»7", "# cl\xe9\nDB_PWD=Tq7«A6»"} {
		if hits := hitsIn(t, scanning(t), "", fake.New(1).Expand(template)); len(hits) != 1 {
			t.Errorf("%q: %d hits", template, len(hits))
		}
	}
}

func TestPastALimitTheTextIsStillScanned(t *testing.T) {
	in, token := scanning(t), fake.New(1).Expand("ghp_«A36»")
	nest := func(depth int) string { return strings.Repeat("[", depth) + quote(token) + strings.Repeat("]", depth) }
	embedded := token
	for range inspect.MaxEmbedding + 2 {
		embedded = quote(embedded)
	}
	for value, wantErr := range map[string]bool{nest(jsonwalk.MaxDepth): false, nest(jsonwalk.MaxDepth + 1): true, embedded: true} {
		if hits, err := in.Value(nil, "", []byte(value)); len(hits) != 1 || (err != nil) != wantErr {
			t.Errorf("%d bytes: %d hits, error %v", len(value), len(hits), err)
		}
	}
}

// checkInvariants holds for any input. The shortcuts must change no write-path verdict.
func checkInvariants(t rapid.TB, scan, guard, walker *inspect.Inspector, value []byte) {
	writePath := func(in *inspect.Inspector) (spans []detectors.Span) {
		hits, _ := in.Value(nil, "f", value)
		end := 0
		for _, h := range hits {
			if end > h.Span.Start || h.Span.Start > h.Secret.Start || h.Secret.Start > h.Secret.End || h.Secret.End > h.Span.End || h.Span.End > len(value) {
				t.Fatalf("spans out of order after %d: %v %v", end, h.Span, h.Secret)
			}
			if m := h.Match; m.Tier == detectors.Loose && m.Rule.Rank < 0 && m.Start+m.Shown > m.Secret.Start {
				t.Fatalf("the sample %q reaches into the secret", m.Sample(h.Text))
			}
			if end = h.Secret.End; h.Match.Tier == detectors.WritePath {
				spans = append(spans, h.Secret)
			}
		}
		if len(hits) > 0 && !isSuspect(in, value) {
			t.Fatalf("screening passed over a value with hits")
		}
		return spans
	}
	want := writePath(walker)
	if a, b := writePath(scan), writePath(guard); !slices.Equal(a, want) || !slices.Equal(b, want) {
		t.Fatalf("scan %v, guard %v, full walk %v in %q", a, b, want, value)
	}
}

func threeInspectors(t testing.TB) (scan, guard, walker *inspect.Inspector) {
	// An added rule turns the shortcuts off.
	idle := detectors.Rule{Name: "idle", Tier: detectors.PII}
	return scanning(t), newInspector(t, detectors.Settings{}, inspect.Scope{}),
		newInspector(t, detectors.Settings{}, inspect.Scope{Loose: true, Extra: []detectors.Rule{idle}})
}

func TestShortcutsChangeNoVerdict(t *testing.T) {
	scan, guard, walker := threeInspectors(t)
	pieces := slices.Concat(awkward, []string{"\n", "\t", "\b", "\f", " ", "_", "/", "@h", ":", "x", "«A8»", "«A61»", "'", "…"})
	for _, c := range loadCases(t) {
		pieces = append(pieces, c.Text)
	}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces[:len(awkward)+14]),
		rapid.SampledFrom([]string{"ghp_«A36»", "AKIA«U16»", "cio«A32»", "s://u«:»«A8»", "«JWT»"}))
	rapid.Check(t, func(t *rapid.T) {
		value := fake.New(1).Expand(strings.Join(rapid.SliceOfN(piece, 1, 5).Draw(t, "pieces"), ""))
		for range 3 {
			checkInvariants(t, scan, guard, walker, []byte(value))
			if escaped := rapid.SampledFrom([]string{"", "<>&", `<>&'"`, "+=", "g:"}).Draw(t, "escaped"); escaped == "" {
				value = `{"k":` + quote(value) + `}`
			} else {
				value = `{"k":` + quoteWith(value, escaped) + `}`
			}
		}
	})
}

func FuzzValue(f *testing.F) {
	scan, guard, walker := threeInspectors(f)
	for i, c := range loadCases(f) {
		f.Add([]byte(fake.New(1).Expand(c.Text)), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, value []byte, asJSON bool) {
		if asJSON {
			value = []byte("[" + quote(string(value)) + "," + quoteWith(string(value), `<>&'"`) + "]")
		}
		checkInvariants(t, scan, guard, walker, value)
		scan.Mask(string(value))
	})
}
