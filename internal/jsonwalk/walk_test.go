package jsonwalk

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func TestWalk(t *testing.T) {
	var got []string
	err := Walk([]byte(` {"a\n":[1e3,{"b":null},"\ud83d\ude00"],"c":{},"c":""} true`), func(leaf *Leaf) bool {
		got = append(got, fmt.Sprintf("%d %s %s %d", leaf.Kind, leaf.Path.Append(nil), leaf.Text, leaf.Start))
		return true
	})
	want := []string{"0 a\n a\n 3", "2 a\n[0] 1e3 9", "0 a\n[1].b b 15", "3 a\n[1].b null 18", "1 a\n[2] 😀 25", "0 c c 41", "0 c c 48", "1 c  52", "3  true 55"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMalformed(t *testing.T) {
	for _, doc := range []string{`{"a":1`, `[1,]`, `{"a"}`, `{1:2}`, `]`, `[}`, `"a`, `{} x`, `[`} {
		if err := Walk([]byte(doc), func(*Leaf) bool { return true }); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: %v", doc, err)
		}
	}
}

// Strings decode as the library decodes them, and every character maps back to its own bytes.
func FuzzWalk(f *testing.F) {
	f.Add([]byte(`{"k\u00e9":["a\\\"b\/","\ud83d\ude00\ud83dx",-0.5,false]}`))
	f.Add([]byte("[\"\xff\\n\"]"))
	f.Fuzz(func(t *testing.T, doc []byte) {
		_ = Walk(doc, func(leaf *Leaf) bool {
			if leaf.Kind > String || !utf8.Valid(leaf.Raw) {
				return true
			}
			if want, _ := jsontext.AppendUnquote(nil, doc[leaf.Start-1:leaf.Start+len(leaf.Raw)+1]); !bytes.Equal(leaf.Text, want) {
				t.Fatalf("decoded %q, want %q", leaf.Text, want)
			}
			offsets := leaf.Offsets()
			for i, r := range string(leaf.Text) {
				if raw := doc[offsets.Raw(i):offsets.Raw(i+utf8.RuneLen(r))]; string(Unescape(nil, raw)) != string(r) {
					t.Fatalf("%q maps to %q", r, raw)
				}
			}
			return true
		})
	})
}
