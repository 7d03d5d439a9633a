package unpack

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/sources"
)

var inspector = sync.OnceValue(func() *inspect.Inspector {
	return must(inspect.New(detectors.Settings{}, inspect.Scope{Loose: true}))
})

var token = fake.New(1).Expand("ghp_«A36»")

// find treats a blob as the scanner does, and gives each hit as "field=value".
func find(u *Unpacker, blob []byte) (found []string, err error) {
	value := inspector().Value
	if Needed(sources.BlobCell, blob) {
		value = u.Value
	}
	hits, err := value(nil, "cell", blob)
	for _, hit := range hits {
		found = append(found, hit.Field+"="+string(hit.Match.Value(hit.Text)))
	}
	return found, err
}

func want(t *testing.T, blob []byte, wantErr error, hits ...string) {
	t.Helper()
	if found, err := find(New(inspector()), blob); !errors.Is(err, wantErr) || !slices.Equal(found, hits) {
		t.Errorf("found %q (%v), want %q (%v)", found, err, hits, wantErr)
	}
}

func TestEveryFormAtEveryLength(t *testing.T) {
	u, random := New(inspector()), fake.New(2)
	for name, form := range forms {
		for _, template := range []string{"ghp_«A36»", "AKIA«U16»", "sk_live_«A40»"} {
			for padding := range 260 {
				secret := random.Expand(template)
				text := secret + strings.Repeat(" ", padding)
				if padding%2 == 1 {
					text = strings.Repeat(".", padding-1) + " " + secret
				}
				if padding > 3 && len(name) == len("gzip") && padding%32 > 1 {
					continue // Compressors are slow to make, and blind to lengths.
				}
				found, err := find(u, form([]byte(text)))
				if err != nil || len(found) != 1 || !strings.HasSuffix(found[0], "="+secret) {
					t.Errorf("%s, %s in %d bytes: found %q (%v)", name, template, len(text), found, err)
				}
			}
		}
	}
}

func TestLayersLoseNothing(t *testing.T) {
	wrappers := []func([]byte) []byte{
		gzipped, zlibbed, zstded,
		func(blob []byte) []byte { return packed(map[string]any{"data": blob}) },
		func(blob []byte) []byte { return packed([]any{1.5, extension(blob)}) },
	}
	u := New(inspector())
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.StringMatching(`[a-z 記憶я\n"]{0,80}`)
		text := words.Draw(t, "before") + " " + token + " " + words.Draw(t, "after")
		blob := forms[rapid.SampledFrom(slices.Sorted(maps.Keys(forms))).Draw(t, "form")]([]byte(text))
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 0, 4).Draw(t, "wrappers") {
			blob = wrappers[i](blob)
		}
		if found, err := find(u, blob); err != nil || len(found) != 1 || !strings.HasSuffix(found[0], "="+token) {
			t.Errorf("found %q (%v)", found, err)
		}
	})
}

func TestLangGraphMessage(t *testing.T) {
	message := func(fields map[string]any) any {
		return extension(packed([]any{"langchain_core.messages.human", "HumanMessage", fields, "model_validate_json"}))
	}
	password := fake.New(3).Expand("«A14»")
	want(t, packed([]any{
		message(map[string]any{"content": "use " + token}),
		message(map[string]any{"kwargs": message(map[string]any{"db_password": password})}),
		map[string]any{"arguments": `{"key":"` + token + `"}`},
		map[string]any{"file": gzipped([]byte(`{"a":["` + token + `"]}`))},
	}), nil, "cell[0][2].content="+token, "cell[1][2].kwargs[2].db_password="+password, "cell[2].arguments.key="+token, "cell[3].file.a[0]="+token)
}

func TestHalfUnderstoodBlobs(t *testing.T) {
	var numbers []any
	for _, c := range token {
		numbers = append(numbers, int(c))
	}
	named := compress(func(w io.Writer) *gzip.Writer {
		zip := gzip.NewWriter(w)
		zip.Name = token
		return zip
	}, neighbour)
	skippable := binary.LittleEndian.AppendUint32([]byte("\x50\x2a\x4d\x18"), uint32(len(token)))
	for name, blob := range map[string][]byte{
		"after MessagePack":    slices.Concat(packed([]any{"text"}), []byte(" "+token)),
		"after JSONB":          slices.Concat(jsonbElement(jsonbText, neighbour), []byte(" "+token)),
		"after gzip":           slices.Concat(gzipped(neighbour), []byte(token)),
		"after zstd":           slices.Concat(zstded(neighbour), []byte(token)),
		"in a second member":   slices.Concat(gzipped(neighbour), gzipped([]byte(" "+token))),
		"across two frames":    slices.Concat(zstded([]byte(token[:20])), zstded([]byte(token[20:]))),
		"in a gzip name":       named,
		"in a skippable frame": slices.Concat(skippable, []byte(token), zstded(neighbour)),
		"as numbers":           packed(numbers),
		"as a map of numbers":  slices.Concat([]byte("\xde\x00\x14"), []byte(token)),
		"cut by a length":      slices.Concat([]byte("\x92\xd9\x27"), []byte(token)),
		"as a JSONB null":      jsonbElement(jsonbArray, jsonbElement(jsonbNull, []byte(token))),
		"as a JSONB number":    jsonbElement(jsonbArray, jsonbElement(jsonbInt, []byte(token))),
		"under a list as key":  slices.Concat([]byte{0x81, 0x90}, packed(token)),
		"after a zlib header":  []byte("x^ " + token),
		"after hex":            []byte("7b2261223a317d00 " + token + " "),
		"in a text pickle":     []byte("(lp0\nV" + token + "\np1\na."),
	} {
		t.Run(name, func(t *testing.T) { want(t, blob, nil, "cell="+token) })
	}
}

func TestEveryOccurrenceCounts(t *testing.T) {
	field := protobufField(6, []byte(token))
	want(t, slices.Concat([]byte{8, 1}, field, field, []byte{0}, field), nil, "cell="+token, "cell="+token, "cell="+token)
}

func TestJSONBEscapes(t *testing.T) {
	for kind, escaped := range map[byte]string{jsonbTextEscaped: `a\n\u0067`, jsonbTextEscaped5: "\\'\\v\\x67\\\r\n"} {
		value := jsonbElement(kind, []byte(escaped+token[1:]))
		want(t, jsonbElement(jsonbObject, jsonbElement(jsonbText, []byte("n")), jsonbElement(jsonbInt, []byte("-12")),
			jsonbElement(jsonbText, []byte("note")), value), nil, "cell.note="+token)
	}
}

func TestLimitsAndDamage(t *testing.T) {
	text := []byte(token + strings.Repeat(" and so on", 30))
	layered := text
	for range MaxLayers {
		layered = gzipped(layered)
	}
	want(t, layered, nil, "cell="+token)
	want(t, zstded(slices.Concat(layered, bytes.Repeat([]byte{0}, 100))), ErrTooDeep)

	want(t, append(bytes.Repeat([]byte{0x91}, jsonwalk.MaxDepth+1), packed(token)...), jsonwalk.ErrTooDeep, "cell="+token)

	for _, whole := range [][]byte{gzipped(text), zlibbed(text), zstded(text)} {
		if _, err := find(New(inspector()), whole[:len(whole)-2]); !errors.Is(err, ErrDamaged) {
			t.Errorf("a cut stream gives %v", err)
		}
	}
	whole := gzipped(text)
	want(t, whole[:len(whole)-2], ErrDamaged, "cell="+token)
}

func TestSizeLimitCoversAllParts(t *testing.T) {
	u := New(inspector())
	text := []byte(token + strings.Repeat(" ", 1000))
	for _, part := range [][]byte{gzipped(text), zlibbed(text), zstded(text)} {
		// The real limit would take this test seconds to reach.
		u.hits, u.err, u.room = nil, nil, len(text)*3/2
		u.unpack("cell", packed([]any{part, part, part}), 0)
		if !errors.Is(u.err, ErrTooLarge) || len(u.hits) == 0 {
			t.Errorf("%d hits (%v)", len(u.hits), u.err)
		}
	}
	claim := binary.LittleEndian.AppendUint32([]byte("\x28\xb5\x2f\xfd\xa0"), MaxSize+1)
	want(t, append(claim, 1, 0, 0), ErrTooLarge)
}

func TestLargeStreamsAreMeasuredFirst(t *testing.T) {
	text := append(bytes.Repeat([]byte(" "), keptSize+100), token...)
	blob := gzipped(text)
	want(t, blob, nil, "cell="+token)
	kept, _, err := new(inflater).inflate(nil, blob, gzipFormat, len(text)-1)
	if !errors.Is(err, ErrTooLarge) || len(kept) > keptSize+1 {
		t.Errorf("%d bytes were kept (%v)", len(kept), err)
	}
}

func vector(random *rand.Rand) (blob []byte) {
	for range 768 {
		blob = binary.LittleEndian.AppendUint32(blob, math.Float32bits(float32(random.NormFloat64()/28)))
	}
	return blob
}

func TestOrdinaryCellsAreNotUnpacked(t *testing.T) {
	for _, cell := range []string{"", "plain prose, and more of it", "Обычный текст, 記憶", `{"a":"json as bytes"}`, strings.Repeat("\x00", 64)} {
		if Needed(sources.BlobCell, []byte(cell)) || Needed(sources.TextCell, []byte(cell)) {
			t.Errorf("%q is unpacked", cell)
		}
	}
	u, random, needed := New(inspector()), rand.New(rand.NewPCG(1, 2)), 0
	for range 1000 {
		blob := vector(random)
		if Needed(sources.BlobCell, blob) {
			needed++
		}
		plain, _ := inspector().Value(nil, "cell", blob)
		if found, err := find(u, blob); len(found) != len(plain) || err != nil {
			t.Errorf("a vector gives %q (%v)", found, err)
		}
	}
	if needed > 150 {
		t.Errorf("%d of 1000 vectors are unpacked", needed)
	}
}

// FuzzValue checks that whatever stands before and after a token, unpacking never hides it.
func FuzzValue(f *testing.F) {
	for _, form := range forms {
		before, after, _ := bytes.Cut(form([]byte(" "+token+" ")), []byte(" "+token+" "))
		f.Add(before, after)
	}
	f.Add([]byte("\xcb0\xca\x1a"), []byte("@\x00\x00\x00"))
	u := New(inspector())
	f.Fuzz(func(t *testing.T, before, after []byte) {
		_, _ = find(u, before)
		blob := slices.Concat(before, []byte(" "+token+" "), after)
		if plain, _ := inspector().Value(nil, "cell", blob); len(plain) == 0 {
			return
		}
		if found, err := find(u, blob); len(found) == 0 && err == nil {
			t.Errorf("nothing is found in %q", blob)
		}
	})
}

func BenchmarkCell(b *testing.B) {
	prose := []byte(strings.Repeat("The deploy reads its settings from the environment, then starts. ", 12))
	var messages []any
	for range 20 {
		messages = append(messages, extension(packed([]any{"messages", "Human", map[string]any{"content": string(prose), "id": 7}})))
	}
	for name, blob := range map[string][]byte{
		"text": prose, "Japanese": bytes.Repeat([]byte("記憶を読む。"), 50), "vector": vector(rand.New(rand.NewPCG(1, 2))),
		"MessagePack": packed(messages), "pickle": forms["pickle 2"](prose), "gzip": gzipped(prose), "zstd": zstded(prose),
	} {
		b.Run(name, func(b *testing.B) {
			u := New(inspector())
			b.SetBytes(int64(len(blob)))
			b.ReportAllocs()
			for b.Loop() {
				if Needed(sources.BlobCell, blob) {
					must(u.Value(nil, "cell", blob))
				}
			}
		})
	}
}

func TestUTF16(t *testing.T) {
	for _, form := range []encoding.Encoding{
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		want(t, must(form.NewEncoder().Bytes([]byte(`{"note":"キーは`+token+`"}`))), nil, "cell.note="+token)
	}
	want(t, []byte("\xff\xfe\x00 "+token+" \x01"), nil, "cell="+token)
}

func TestZstdAfterAnySkippableFrame(t *testing.T) {
	packed := forms["zstd"]([]byte(strings.Repeat("deploy with ", 200) + token))
	for first := byte(0x50); first <= 0x5f; first++ {
		blob := append([]byte{first, 0x2a, 0x4d, 0x18, 0, 0, 0, 0}, packed...)
		if !Needed(sources.TextCell, blob) {
			t.Errorf("%#x is not taken for a frame", first)
		}
		want(t, blob, nil, "cell="+token)
	}
}
