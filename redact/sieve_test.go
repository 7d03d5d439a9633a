package redact

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// mixOf draws a text from a few of the tokens, which gives their rarer sequences a chance.
func mixOf(t *rapid.T, always []string, others ...string) []byte {
	tokens := append(rapid.SliceOfN(rapid.SampledFrom(others), 1, 8).Draw(t, "others"), always...)
	return []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 30, 400).Draw(t, "tokens"), ""))
}

func TestTheSieveKeepsEveryHeader(t *testing.T) {
	headers := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			lineEnd := rapid.SampledFrom([]string{"\n", "\n", "\r\n", "\r"}).Draw(t, "line end")
			text := mixOf(t, []string{lineEnd, lineEnd, "a", "b c"}, ",", ", ", "; ", "\t", "|", `"`, " ", " d", " e f g", ", a b c d e", ":", ": ",
				"a=b: c,d", "```", "~~~go", "=", "{", "(", ")", ".", "\r", "a,b\r", "\x01", "\u00a0", "名", byteOrderMark,
				strings.Repeat("h", 70), strings.Repeat(" ", 1100))
			headers += checkSieve(t, text, rapid.IntRange(0, 20).Draw(t, "from"), lineEnd[len(lineEnd)-1])
		}
	})
	if headers == 0 {
		t.Error("no text had a header")
	}
}

// checkSieve asks of every line whether it is a header, and counts those that are.
func checkSieve(t fataler, text []byte, from int, lineEnd byte) (headers int) {
	kept := maps.Collect(possibleHeaders(text, from, lineEnd))
	p := parser{classifier: classifier{fields: &fields{globs: []string{"*"}}}}
	var above []byte
	for start := from; bytes.IndexByte(text[start:], lineEnd) >= 0; {
		line := text[start : start+bytes.IndexByte(text[start:], lineEnd)]
		if p.findHeader(text, start, line, func() []byte { return above }) != nil {
			if headers++; kept[start] != start+len(line) {
				t.Fatalf("the header %q at %d is not kept", line, start)
			}
		}
		if len(trimEnd(line)) > 0 {
			above = trimEnd(line)
		}
		start += len(line) + 1
	}
	return headers
}

func TestTheSieveDropsProseAndCode(t *testing.T) {
	const text = "A first line.\nIt rained all day, and then\nwe, who had no coats at all, went home.\n\treturn a, b\n" +
		"f(a,b) = c\nShort one\n十一月三日の作業は、2回失敗しました。\nname, age\n"
	var kept []string
	for start, end := range possibleHeaders([]byte(text), 0, '\n') {
		kept = append(kept, text[start:end])
	}
	if want := []string{"A first line.", "name, age"}; !slices.Equal(kept, want) {
		t.Errorf("kept %q", kept)
	}
}

func TestNoOpenerOfAFragmentIsMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := mixOf(t, []string{"a", " "}, `"`, "'", "[", "{", "7", "é", "\xdb", strings.Repeat("b", 500))
		openers := openerFinder{text: text}
		for at := 0; at < len(text); at++ {
			for next := openers.from(at); at < next; at++ {
				isInert := text[at] == '\'' && at > 0 && isWordByte(text[at-1]) || text[at] == '[' && at+1 < len(text) && isWordByte(text[at+1])
				if isOneOf(text[at], `"'{[`) && !isInert {
					t.Fatalf("missed %q at %d", text[at], at)
				}
			}
			if at < len(text) && !isOneOf(text[at], `"'{[`) {
				t.Fatalf("found %q at %d", text[at], at)
			}
		}
	})
}

func TestClassesAreMarkedExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		classes := rapid.SliceOfN(rapid.StringMatching(`[\x00-\x7f]{0,40}`), 1, 8).Draw(t, "classes")
		text := rapid.SliceOfN(rapid.Byte(), 2*blockSize, 2*blockSize).Draw(t, "text")
		want, portable := make([]uint64, 2*len(classes)), make([]uint64, 2*len(classes))
		for at, c := range text {
			for class, members := range classes {
				if isOneOf(c, members) {
					want[at/blockSize*len(classes)+class] |= 1 << (at % blockSize)
				}
			}
		}
		table := newClassTable(classes)
		table.markPortable(portable, text)
		if got := table.mark(make([]uint64, 64), text); !slices.Equal(got, want) || !slices.Equal(portable, want) {
			t.Fatalf("got %x and %x, want %x", got, portable, want)
		}
	})
}
