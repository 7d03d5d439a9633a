package scanner_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/scanner"
	"github.com/memsweep/memsweep/sources"
)

func filteredStore() []sources.Source {
	a := token(1)
	leaf := newTable("logs.events_1", "id* content", row("1", a))
	leaf.Kind, leaf.Parent = sources.Postgres, "logs.events"
	memories := newTable("memories", "id* scope content source", row("mem_1", "team", a, a))
	memories.Kind = sources.Postgres
	return []sources.Source{memories, leaf, newTable("odd/[1]", "id* note", row("1", a))}
}

func TestFilters(t *testing.T) {
	list := strings.Fields
	for _, test := range []struct {
		options  scanner.Options
		findings int
		coverage string
	}{
		{scanner.Options{Tables: list("mem*")}, 2, "logs.events_1 skipped 0, memories read 1, odd/[1] skipped 0"},
		{scanner.Options{Tables: list("public.memories events")}, 3, "logs.events_1 read 1, memories read 1, odd/[1] skipped 0"},
		{scanner.Options{Tables: list("*"), Exclude: list("logs.*")}, 3, "logs.events_1 skipped 0, memories read 1, odd/[1] read 1"},
		{scanner.Options{Exclude: list("odd/[1] memories")}, 1, "logs.events_1 read 1, memories skipped 0, odd/[1] skipped 0"},
		{scanner.Options{Exclude: list("*.db")}, 3, "logs.events_1 read 1, memories read 1, odd/[1] skipped 0"},
		{scanner.Options{Exclude: list("memories.source")}, 3, "logs.events_1 read 1, memories read 1, memories.source skipped 0, odd/[1] read 1"},
		{scanner.Options{Columns: list("note")}, 1, "logs.events_1 skipped 0, memories skipped 0, odd/[1] read 1, odd/[1].id skipped 0"},
		{scanner.Options{Columns: list("memories.[is]*")}, 1, "logs.events_1 skipped 0, memories read 1, memories.content skipped 0, odd/[1] skipped 0"},
	} {
		rep := scan(t, test.options, filteredStore()...)
		if got := strings.Join(coverage(rep), ", "); got != test.coverage || len(rep.Findings) != test.findings {
			t.Errorf("%+v: %d findings, %s", test.options, len(rep.Findings), got)
		}
	}
}

func TestNarrowedRowsKeepTheirMeaning(t *testing.T) {
	rep := scan(t, scanner.Options{Columns: []string{"content"}},
		newTable("memories", referenceColumns, row("mem_1", "team", token(1), token(2), null, "2026-01-01")))
	want(t, places(rep), "memories mem_1 content invalidated")
	if rep.Findings[0].Scope.String() != "team" || !rep.Coverage[0].Narrowed {
		t.Error(dump(rep))
	}
}

func TestGlobThatMatchesNothing(t *testing.T) {
	for flag, options := range map[string]scanner.Options{
		"--table":   {Tables: []string{"memories", "memoirs"}},
		"--column":  {Columns: []string{"content", "memories.note"}},
		"--exclude": {Exclude: []string{"store*"}},
	} {
		rep, err := newScanner(t, options).Scan(t.Context(), filteredStore()...)
		if err == nil || !strings.HasPrefix(err.Error(), flag) || rep.Complete() {
			t.Errorf("%s: error %v, complete %v", flag, err, rep.Complete())
		}
	}
}

func TestFiltersHideOnlyTheFailuresThatTheyName(t *testing.T) {
	failures := sourceFunc(func(_ context.Context, sink sources.Sink) {
		sink.Fail(&sources.Table{Kind: sources.SQLite, Source: "a.db", Name: "members"}, errors.New("denied"))
		sink.Fail(&sources.Table{Kind: sources.SQLite, Source: "memory.db"}, errors.New("locked"))
	})
	want(t, coverage(scan(t, scanner.Options{Exclude: []string{"mem*"}}, failures)), "members skipped 0", " failed 0")
	want(t, coverage(scan(t, scanner.Options{Tables: []string{"notes"}}, failures)), "members skipped 0", " failed 0")
	for index := 1; index <= 2; index++ {
		rep := scan(t, scanner.Options{Shard: scanner.Shard{Index: index, Count: 2}}, failures)
		want(t, coverage(rep), "members failed 0", " failed 0")
	}
}

func TestListReadsNothing(t *testing.T) {
	rep := scan(t, scanner.Options{List: true, Exclude: []string{"*.source", "logs.*"}}, filteredStore()...)
	want(t, coverage(rep), "logs.events_1 skipped 0", "memories listed 0", "odd/[1] listed 0")
	if c := rep.Coverage[1]; len(rep.Findings) > 0 || fmt.Sprint(c.Store, c.Columns) != "reference[id scope content]" {
		t.Error(dump(rep))
	}
}
