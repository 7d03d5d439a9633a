package redact

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// person always holds "Zq", which nothing else does.
var person = rapid.StringMatching(`Zq[a-z]{2}([ ,"\\\n/é花<'][a-z]{1,3}){0,3}`)

var harmless = rapid.StringMatching(`[a-d]{1,3}([ ,:;"'{}\[\]\\\n\té花]{1,2}[a-d0-9]{1,3}){0,4}`)

// document draws a JSON value. With people, it has personal data and JSON inside strings.
func document(t *rapid.T, depth int, people bool) any {
	switch choice := rapid.IntRange(0, 7).Draw(t, "choice"); {
	case choice == 0 && people:
		return map[string]any{"name": person.Draw(t, "name"), "dob": json.Number(rapid.StringMatching(`19\d{6}`).Draw(t, "dob"))}
	case choice == 1 && people:
		return "to Zq@example.com or 090-1111-2222\n"
	case choice == 2 && depth > 0:
		return encode([]any{document(t, depth-1, people)})
	case choice == 3 && depth > 0:
		return []any{document(t, depth-1, people), document(t, depth-1, people)}
	case choice <= 5 && depth > 0:
		return map[string]any{harmless.Draw(t, "key"): document(t, depth-1, people), "z": document(t, depth-1, people)}
	case choice == 6:
		return json.Number("18446744073709551615")
	}
	return harmless.Draw(t, "text")
}

func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	_ = encoder.Encode(value) // The values above all encode.
	return out.String()
}

func TestRestoreUndoesMaskInJSON(t *testing.T) {
	r := personal(t)
	rapid.Check(t, func(t *rapid.T) {
		v, doc := r.NewVault(nil), encode([]any{document(t, 4, true)})
		masked := mask(t, v, doc)
		if strings.Contains(masked, "Zq") || !json.Valid([]byte(masked)) {
			t.Fatalf("masked: %s", masked)
		}
		if restored := restore(t, v, masked); restored != doc {
			t.Fatalf("restored: %s", restored)
		}
	})
}

func TestRestoreUndoesMaskInCSV(t *testing.T) {
	r := personal(t)
	rapid.Check(t, func(t *rapid.T) {
		var table strings.Builder
		writer := csv.NewWriter(&table)
		writer.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter")
		records := [][]string{{"ref", "name", "memo"}}
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			records = append(records, []string{harmless.Draw(t, "ref"), person.Draw(t, "name"), harmless.Draw(t, "memo")})
		}
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		v := r.NewVault(nil)
		masked := mask(t, v, table.String())
		reader := csv.NewReader(strings.NewReader(masked))
		reader.Comma = writer.Comma
		read, err := reader.ReadAll()
		for i := 1; i < len(read) && strings.HasPrefix(read[i][1], "[[PII:NAME:"); i++ {
			read[i][1] = records[i][1]
		}
		if err != nil || strings.Contains(masked, "Zq") || !reflect.DeepEqual(read, records) {
			t.Fatalf("masked: %s", masked)
		}
		var restored string
		if err := json.Unmarshal([]byte(restore(t, v, quote(masked))), &restored); err != nil || restored != table.String() {
			t.Fatalf("restored: %s", restored)
		}
	})
}

func TestNothingToMaskChangesNothing(t *testing.T) {
	r := personal(t)
	rapid.Check(t, func(t *rapid.T) {
		text := harmless.Draw(t, "before") + "\n" + encode(document(t, 3, false))
		text = text[rapid.IntRange(0, len(text)-1).Draw(t, "start"):]
		if masked := mask(t, r.NewVault(nil), text); masked != text {
			t.Fatal(masked)
		}
	})
}

func TestJSONCutAnywhereShowsNoName(t *testing.T) {
	r := personal(t)
	rapid.Check(t, func(t *rapid.T) {
		doc := rapid.SampledFrom([]string{"", "Result: ", "It's here:\n```json\n"}).Draw(t, "lead") + encode([]any{document(t, 3, true)})
		doc = strings.ReplaceAll(doc, "Zq@", "a@")
		for end := range len(doc) {
			if masked := mask(t, r.NewVault(nil), doc[:end]); strings.Contains(masked, "Zq") {
				t.Fatal(masked)
			}
		}
	})
}

func TestRecurringWordsAgreeWithAPlainSearch(t *testing.T) {
	r := personal(t)
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[AÉ][bc][bé]|[a(][bc]{3}(c{4}|c{70})?`)
		names := rapid.SliceOfN(word, 1, 4).Draw(t, "names")
		words := rapid.SliceOf(rapid.OneOf(word, rapid.StringMatching(`[xé]?[AÉ][bc][bé][1é]?`))).Draw(t, "words")
		joint := rapid.SampledFrom([]string{" ", "の", "_", "—"}).Draw(t, "joint")
		v := r.NewVault(nil)
		var placeholders []string
		if err := json.Unmarshal([]byte(strings.Trim(mask(t, v, `{"name":`+encode(names)+`}`)[len(`{"name":`):], "}")), &placeholders); err != nil {
			t.Fatal(err)
		}
		got := mask(t, v, strings.Join(words, joint))
		for i := range words {
			for j, name := range names {
				if words[i] == name {
					words[i] = placeholders[j]
				}
			}
		}
		if want := strings.Join(words, joint); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

// checkRewrite holds for any input: the input is not written to, valid text and JSON stay valid,
// and every placeholder restores.
func checkRewrite(t fataler, r *Redactor, text []byte) {
	original, v := bytes.Clone(text), r.NewVault(nil)
	masked, counts, err := v.Mask(text)
	if err != nil {
		return
	}
	var streamed bytes.Buffer
	if _, err := r.NewVault(nil).MaskTo(&streamed, text); err != nil || !bytes.Equal(streamed.Bytes(), masked) {
		t.Fatalf("%q was written as %q, %v", masked, streamed.Bytes(), err)
	}
	written, counted := 0, 0
	for range placeholders(masked) {
		written++
	}
	for _, count := range counts {
		counted += count
	}
	isDocument := json.Valid(text) && bytes.ContainsAny(text, `"[{`)
	if !bytes.Equal(text, original) || written != counted || isDocument && !json.Valid(masked) || utf8.Valid(text) && !utf8.Valid(masked) {
		t.Fatalf("%q became %q, with counts %v", original, masked, counts)
	}
	if restored := restore(t, v, quote(string(masked))); !json.Valid([]byte(restored)) {
		t.Fatalf("%q came back as %q", masked, restored)
	}
}

func TestAnyMixOfSyntaxIsRewrittenSoundly(t *testing.T) {
	r := personal(t)
	token := rapid.SampledFrom([]string{
		`"`, `"`, `""`, `'`, `\`, `\"`, `\n`, `\u0040`, ",", ",", ";", "|", "\t", "\n", "\n", "\r", " ", ": ", "{", "}", "[", "]", "(", ")", "---", "```",
		"name", `"name":`, "name,a\n", `"columns":`, `[["a"]],`, "│", "│ name │ a │\n", "order", "Ann", "山田 花子", "a@b.co", "4111111111111111", "7", "[[PII:NAME:1]]", "\ufeff", "\u3000",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(token, 8, 40).Draw(t, "tokens"), "")
		checkRewrite(t, r, []byte(text))
		checkRewrite(t, r, []byte(quote(text)))
	})
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"name":["Ann",1],"a":"{\"dob\":19730528,\"x\":\"Ann \\u0040 a@b.co\"}","[[PII:A:1]]":4111111111111111}`))
	f.Add([]byte(`x: {'name': "A\"b", address: {a: (1, 2)}, "columns":["name"],"rows":[["Bo"]], "tel": "09`))
	r := newRedactor(f, Config{Fields: []string{Personal}, Patterns: []Pattern{{Name: "odd", Regex: `#.{1,3}`}}})
	f.Fuzz(func(t *testing.T, text []byte) { checkRewrite(t, r, text) })
}

func FuzzCSV(f *testing.F) {
	f.Add([]byte("Title\nid,name,memo\r\n1,\"A \"\"b\"\"\n c\",\"{\"\"dob\"\":1}\"\n\n2,Bo,Ek,x\n3,\"cut"))
	f.Add([]byte("\ufeff| 氏名 | x |\n|--|--|\n| 山田 花子 | 山田花子 |\n```\nname\nAnn"))
	r := personal(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		checkSieve(t, text, 0, '\n')
		checkRewrite(t, r, text)
	})
}
