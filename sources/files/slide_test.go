package files

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/scanner"
	"github.com/memsweep/memsweep/sources"
)

func newScanner(t testing.TB) *scanner.Scanner {
	t.Helper()
	inspector, err := inspect.New(detectors.Settings{}, inspect.Scope{Loose: true})
	if err != nil {
		t.Fatal(err)
	}
	s, err := scanner.New(scanner.Options{Inspector: inspector})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestASecretIsFoundOnceAtEveryOffsetOfAnEdge(t *testing.T) {
	fakes, s := fake.New(1), newScanner(t)
	token, phrase := fakes.Expand("AKIA«U16»"), fakes.Expand("password is «A8»7")
	for _, c := range []struct {
		name, pad, opening, filler, before, secret, after string
		edges                                             []int
	}{
		{"one line", " ", "", "é. ", " ", token, " ", []int{sampleSize, pieceSize - overlap, pieceSize, pieceSize + overlap}},
		{"no spaces", ";", "", ";;;", ";", token, ";", []int{pieceSize + overlap}},
		{"several words", " ", "", "é. ", " ", phrase, " ", []int{pieceSize}},
		{"lines", " ", "", "é" + strings.Repeat(".", 70) + "\n", " ", token, "\n", []int{pieceSize, pieceSize + overlap}},
		{"JSON Lines", " ", "", `{"a":"` + strings.Repeat(" ", 500) + "é\"}\n", `{"a":"\n`, token, "\"}\n", []int{sources.BatchSize}},
		{"JSON", " ", "[", `{"a":"` + strings.Repeat(" ", 500) + `é"},`, `{"a":"\n`, token, `"},`, []int{sources.BatchSize}},
		{"CSV", " ", "a,b\n", "é," + strings.Repeat(" ", 500) + "\n", "1,\"\"\"\n", token, "\"\n", []int{sources.BatchSize}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			tail := strings.Repeat(c.filler, 2*overlap/len(c.filler)+1)
			for _, edge := range c.edges {
				for offset := edge - len(c.secret+c.after) - 1; offset <= edge+len(c.before)+utf8.UTFMax; offset++ {
					room := offset - len(c.opening+c.before)
					head := c.opening + strings.Repeat(c.filler, room/len(c.filler)) + strings.Repeat(c.pad, room%len(c.filler)) + c.before
					found, err := s.Scan(t.Context(), &Source{Paths: []string{Stdin}, Stdin: strings.NewReader(head + c.secret + c.after + tail)})
					var got []position
					for _, f := range found.Findings {
						got = append(got, position{f.Line, f.Column})
					}
					want := position{1 + strings.Count(head, "\n"), 1 + utf8.RuneCountInString(head[strings.LastIndexByte(head, '\n')+1:])}
					if err != nil || len(got) != 1 || got[0] != want {
						t.Fatalf("at offset %d: found %v, want %v: %v", offset, got, want, err)
					}
				}
			}
		})
	}
}
