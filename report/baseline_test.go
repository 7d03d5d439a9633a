package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
)

func TestCompare(t *testing.T) {
	const table, file = "a.db:memories", "notes/deep/a.md"
	same := func(b *builder) { b.cover(table, Read); b.find(table, "1", "v") }
	inFile := func(b *builder) { b.find(file, "", "v") }
	scanned := func(input string) func(*builder) {
		return func(b *builder) { b.Inputs = []Text{{input}}; b.cover("notes/b.md", Read) }
	}
	for _, c := range []struct {
		name          string
		before, after func(*builder)
		// want counts new, unchanged, gone and unchecked findings.
		want string
	}{
		{"nothing changed", same, same, "0 1 0 0"},
		{"a new value in an old place", same, func(b *builder) { b.cover(table, Read); b.find(table, "1", "w") }, "1 0 1 0"},
		{"a copy in another row", same, func(b *builder) { same(b); b.find(table, "2", "v") }, "1 1 0 0"},
		{"a copy in the same field", same, func(b *builder) { same(b); b.find(table, "1", "v").Column = 50 }, "1 1 0 0"},
		{"a copy of the database", same, func(b *builder) { same(b); b.cover("0.db:memories", Read); b.find("0.db:memories", "1", "v") }, "1 1 0 0"},
		{"a moved database", func(b *builder) { same(b); b.find(table, "2", "w") },
			func(b *builder) { b.cover("b.db:memories", Read); b.find("b.db:memories", "1", "v") }, "0 1 1 0"},
		{"a restored row", func(b *builder) { b.find(table, "1", "v").State = Invalidated }, same, "1 0 0 0"},
		{"an invalidated row", same, func(b *builder) { same(b); b.Findings[0].State = Invalidated }, "0 1 0 0"},
		{"a lead that was decoded in place", func(b *builder) { b.find(table, "1", "v").Tier = detectors.Loose }, same, "1 0 0 0"},
		{"a moved line", inFile, func(b *builder) { b.cover(file, Read); b.find(file, "", "v").Line = 90 }, "0 1 0 0"},

		{"a cleaned table", same, func(b *builder) { b.cover(table, Read) }, "0 0 1 0"},
		{"a dropped table", same, func(b *builder) { b.cover("a.db:other", Read) }, "0 0 1 0"},
		{"a failed table", same, func(b *builder) { b.cover(table, Failed) }, "0 0 0 1"},
		{"a skipped table", same, func(b *builder) { b.cover(table, Skipped) }, "0 0 0 1"},
		{"a narrowed table", same, func(b *builder) { b.cover(table, Read).Narrowed = true }, "0 0 0 1"},
		{"a failed database", same, func(b *builder) { b.Inputs = []Text{{"a.db"}}; b.cover("a.db", Failed) }, "0 0 0 1"},
		{"another database", same, func(b *builder) { b.cover("b.db:memories", Read) }, "0 0 0 1"},
		{"no search for personal data", func(b *builder) { b.find(table, "1", "v").Tier = detectors.PII },
			func(b *builder) { b.cover(table, Read) }, "0 0 0 1"},

		{"a deleted file", inFile, scanned("./notes/"), "0 0 1 0"},
		{"a deleted file below the working folder", inFile, scanned("."), "0 0 1 0"},
		{"a file that was not named", inFile, scanned("notes/b.md"), "0 0 0 1"},
		{"a file above the working folder", func(b *builder) { b.find("../a.md", "", "v") }, scanned("."), "0 0 0 1"},
		{"an unreadable folder", inFile, func(b *builder) { scanned(".")(b); b.cover("notes/deep", Failed) }, "0 0 0 1"},
		{"an unreadable folder, spelled otherwise", inFile, func(b *builder) { scanned("./notes/")(b); b.cover("./notes/", Failed) }, "0 0 0 1"},
		{"a file that is spelled otherwise", inFile, func(b *builder) { scanned(".")(b); b.cover("./"+file, Skipped) }, "0 0 0 1"},
		{"a database that is spelled otherwise", same, func(b *builder) { scanned(".")(b); b.cover("./"+table, Failed) }, "0 0 0 1"},
		{"a server, beside a folder", func(b *builder) { b.find(table, "1", "v").Origin.Source = Text{"postgres://db/app"} }, scanned("."), "0 0 0 1"},
		{"stdin, beside a folder", func(b *builder) { b.find("-", "", "v") }, scanned("."), "0 0 0 1"},
	} {
		before, after := newBuilder(), newBuilder()
		c.before(before)
		c.after(after)
		r := after.finish()
		if err := r.Compare(reload(t, before.finish()), Text{}); err != nil {
			t.Fatal(err)
		}
		s := r.Summary()
		if got := fmt.Sprint(s.Hits-s.Baselined, s.Baselined, len(r.Baseline.Gone), r.Baseline.Unchecked); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestCompareNeedsTheSameKey(t *testing.T) {
	for keyID, want := range map[string]string{"": "no fingerprints", RandomKey().ID(): "another key"} {
		if err := full(t).Compare(&Report{KeyID: keyID}, Text{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
