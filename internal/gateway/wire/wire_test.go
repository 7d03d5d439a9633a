package wire_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

func drawJSON(t *rapid.T, depth int) string {
	scalar := rapid.SampledFrom([]string{`"a"`, `""`, `"\u0041\"]}"`, `"\ud800"`, `"\\"`, `"\\\""`, `"花"`, "1.0", "-0", "1e400", "9007199254740993", "null", "true"})
	kind := rapid.IntRange(0, min(depth, 2)).Draw(t, "kind")
	if kind == 0 {
		return scalar.Draw(t, "scalar")
	}
	items := make([]string, rapid.IntRange(0, 3).Draw(t, "length"))
	for i := range items {
		if items[i] = drawJSON(t, depth-1); kind == 2 {
			items[i] = rapid.SampledFrom([]string{`"a":`, `"\u0061":`, `"":`}).Draw(t, "key") + items[i]
		}
	}
	return " [{"[kind:kind+1] + strings.Join(items, ",") + " ]}"[kind:kind+1]
}

func TestSplittingChangesNoByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc := drawJSON(t, 4)
		text := doc
		if rapid.Bool().Draw(t, "spaced") {
			text = " " + strings.NewReplacer(",", " ,\r\n", `":`, "\"\t: ").Replace(doc) + "\n"
		}
		node, err := wire.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		levels := rapid.SampledFrom([]int{wire.AllLevels, 1, 2}).Draw(t, "levels")
		node.Split(levels)
		if got := string(node.Bytes()); got != doc && (text == doc || levels == wire.AllLevels) {
			t.Fatalf("%s became %s", text, got)
		}
	})
}

func TestALongLineIsSkippedAndKeepsItsID(t *testing.T) {
	filler := strings.Repeat("a", 5000)
	for line, want := range map[string]string{
		`{"jsonrpc":"2.0","id":7,"result":"` + filler + `"}`:                             "7",
		`{"method":"m","params":{"id":1,"a":"` + filler + `"},"jsonrpc":"2.0","id":"x"}`: `"x"`,
		`{"jsonrpc":"2.0","result":{"id":1,"a":"` + filler + `","id":2}}`:                "null",
	} {
		reader := bufio.NewReaderSize(strings.NewReader(line+"\nnext\n"), 300)
		_, err := wire.ReadLine(nil, reader, 1000)
		if bad, ok := errors.AsType[*wire.BadMessage](err); !ok || string(wire.IDNode(bad.ID).Raw) != want {
			t.Errorf("%.40s gave %#v, want the id %s", line, err, want)
		}
		if next, _ := wire.ReadLine(nil, reader, 1000); string(next) != "next\n" {
			t.Errorf("the next line is %q", next)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"a","params":{"b":[1,` + "\n" + `2]}}`,
		`{"jsonrpc":"2.0","id":"x","error":{"code":1,"message":"m","data":null}}`,
		`{"result":{},"jsonrpc":"2.0","id":1e9}`, `{"jsonrpc":"2.0","id":1,"result":{]}`, `[]`, `{} {}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		message, err := wire.Decode(data)
		if err != nil {
			if bad, ok := errors.AsType[*wire.BadMessage](err); ok {
				_ = wire.Encode(&jsonrpc.Response{ID: bad.ID, Error: bad})
				return
			}
			t.Fatal(err)
		}
		node, _ := wire.Parse(data)
		if node.Split(wire.AllLevels); !json.Valid(node.Bytes()) {
			t.Fatalf("%q was split into %q", data, node.Bytes())
		}
		line := wire.Encode(message)
		if !json.Valid(data) || !json.Valid(line) || bytes.IndexByte(line, '\n') != len(line)-1 {
			t.Fatalf("%q became %q", data, line)
		}
	})
}

func TestDataIsNotCountedTowardTheLimitOfValues(t *testing.T) {
	many := "[" + strings.Repeat("1,", wire.MaxValues) + "1]"
	for body, refused := range map[string]bool{
		`"result":{"structuredContent":` + many + `}`:       false,
		`"method":"m","params":{"arguments":` + many + `}`:  false,
		`"result":{"content":[{"text":"` + many + `"}]}`:    false,
		`"result":{"prompts":[{"arguments":` + many + `}]}`: true,
	} {
		if _, err := wire.Decode([]byte(`{"jsonrpc":"2.0","id":1,` + body + `}`)); (err != nil) != refused {
			t.Errorf("%.40s gave %v", body, err)
		}
	}
}
