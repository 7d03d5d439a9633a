package scanner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/scanner"
	"github.com/memsweep/memsweep/sources"
	"github.com/memsweep/memsweep/sources/files"
)

// folder writes pairs of a name and a text into a new working folder.
func folder(t *testing.T, pairs ...string) sources.Source {
	t.Helper()
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(pairs, 2) {
		if err := os.MkdirAll(filepath.Dir(pair[0]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(pair[0], []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &files.Source{Paths: []string{"."}}
}

func positions(rep *report.Report) []string {
	return describe(rep, func(f *report.Finding) string {
		return strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s", f.Origin.Source, f.Line, f.Column, f.Field))
	})
}

func TestPositionsAreInTheFile(t *testing.T) {
	a := token(1)
	rep := scan(t, scanner.Options{}, folder(t,
		"a.md", "title\r\n日本語 "+a+"\r\n"+a,
		"b.jsonl", "{}\n"+`{"é":["\u00e9\n`+a+`"]}`+"\n",
		"c.csv", "n,text\r\n1,\"say \"\"hi\"\" "+a+"\r\n\"\" "+a+"\"\r\n",
		"d.json", "[\n {},\n {\"k\": \""+a+"\"}\n]"))
	want(t, positions(rep), "a.md:2:5", "a.md:3:1", "b.jsonl:2:16 é[0]", "c.csv:2:15 text", "c.csv:3:4 text", "d.json:3:9 [1].k")
}

func TestManyHitsInALargeFile(t *testing.T) {
	const lines = 20_000
	rep := scan(t, scanner.Options{}, folder(t, "a.txt", strings.Repeat("é "+token(1)+"\n", lines)))
	for i, f := range rep.Findings {
		if f.Line != i+1 || f.Column != 3 {
			t.Fatalf("finding %d is at %d:%d", i, f.Line, f.Column)
		}
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(ids(rep))))); distinct != lines || rep.Summary().Scanned != 1 {
		t.Errorf("%d distinct findings in %d records", distinct, rep.Summary().Scanned)
	}
}

func TestExportsGiveTheFindingsOfTheTable(t *testing.T) {
	a, b := token(1), token(2)
	meaning := func(rep *report.Report) []string {
		return describe(rep, func(f *report.Finding) string {
			return fmt.Sprint(f.Origin.Store, f.MemoryID, f.Scope, f.Field, f.State, f.Detector.Name, f.Secret)
		})
	}
	inTable := meaning(scan(t, scanner.Options{}, newTable("memories", referenceColumns,
		row("mem_1", "team.api", "use "+a, null, null, null),
		row("mem_2", "team.web", "clean", null, `{"notes":["`+b+`"]}`, "2026-01-01"))))
	first := `{"id":"mem_1","scope":"team.api","content":"use ` + a + `"}`
	second := `{"content":"clean","source":{"id":"x","notes":["` + b + `"]},"invalidated_at":"2026-01-01","id":"mem_2","scope":"team.web"}`
	for name, text := range map[string]string{
		"a.jsonl": first + "\n" + second + "\n",
		"a.json":  `{"items":[` + first + ",\n" + second + `],"count":2}`,
		"b.json":  "[" + first + "," + second + "]",
		"a.csv": "id,scope,content,source,invalidated_at\nmem_1,team.api,use " + a + ",,\n" +
			`mem_2,team.web,clean,"{""notes"":[""` + b + `""]}",2026-01-01` + "\n",
	} {
		rep := scan(t, scanner.Options{}, folder(t, name, text))
		want(t, meaning(rep), inTable...)
		want(t, coverage(rep), " read 2")
	}
}

func TestIDsSurviveMovedLines(t *testing.T) {
	record := `{"k":"` + token(1) + `"}`
	before := ids(scan(t, scanner.Options{}, folder(t, "a.md", token(1), "b.jsonl", record, "c.json", "["+record+"]")))
	after := ids(scan(t, scanner.Options{}, folder(t, "a.md", "new\n"+token(1), "b.jsonl", "{}\n"+record, "c.json", "[{},\n"+record+"]")))
	want(t, after, before...)
}

func TestAllowCommentSilencesLeadsOnly(t *testing.T) {
	lead := fake.New(1).Expand("DB_PASSWORD=«A14»7")
	text := lead + " # memsweep:allow\n" + lead + "\n" + token(1) + " <!-- memsweep:allow -->\n"
	rep := scan(t, scanner.Options{}, folder(t, "a.md", text))
	if got := describe(rep, func(f *report.Finding) string { return fmt.Sprint(f.Line) }); rep.Coverage[0].Allowed != 1 {
		t.Error(dump(rep))
	} else {
		want(t, got, "3", "2")
	}
	if rep := scan(t, scanner.Options{}, newTable("notes", "v", row(text))); len(rep.Findings) != 3 {
		t.Errorf("a database has no comments: %s", dump(rep))
	}
}

func TestAllowByPath(t *testing.T) {
	in := newInspector(t, detectors.Settings{Allow: []detectors.Allow{{Path: "docs/**"}}})
	rep := scan(t, scanner.Options{Inspector: in}, folder(t, "docs/a/b.md", token(1), "notes.md", token(1)))
	want(t, positions(rep), "notes.md:1:1")
	if rep.Summary().Allowed != 1 {
		t.Error(dump(rep))
	}
}

func TestAbsolutePathsCountFromTheWorkingFolder(t *testing.T) {
	relative := folder(t, "docs/a.md", token(1), "old/b.md", token(1), "c.md", token(1))
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	absolute := &files.Source{Paths: []string{here}}
	in := newInspector(t, detectors.Settings{Allow: []detectors.Allow{{Path: "docs/**"}}})
	options := scanner.Options{Inspector: in, Exclude: []string{filepath.Join(here, "old")}}
	rep := scan(t, options, relative)
	want(t, positions(rep), "c.md:1:1")
	want(t, ids(scan(t, options, absolute)), ids(rep)...)
	if _, err := newScanner(t, scanner.Options{Exclude: []string{filepath.Base(here)}}).Scan(t.Context(), absolute); err == nil {
		t.Error("a glob reached above the working folder")
	}
}

func TestFileFilters(t *testing.T) {
	a := token(1)
	source := folder(t, "a.md", a, "old/b.md", a, "x/old/c.txt", a, "x/d.jsonl", `{"id":"1","clean":"","text":"`+a+`","raw":"`+a+`"}`)
	want(t, positions(scan(t, scanner.Options{Exclude: []string{"old/", "*.jsonl"}}, source)), "a.md:1:1")
	want(t, positions(scan(t, scanner.Options{Exclude: []string{"./x/**", "a.md"}}, source)), "old/b.md:1:1")
	want(t, positions(scan(t, scanner.Options{Columns: []string{"text", "clean"}}, source)), "x/d.jsonl:1:30 text")
	if _, err := newScanner(t, scanner.Options{Columns: []string{"body"}}).Scan(t.Context(), source); err == nil {
		t.Error("no record has that member")
	}
}
