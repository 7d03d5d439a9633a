package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type plannedTable struct {
	Owner         int
	Status        Status
	Before, After []string
}

// scanPlanned makes one shard's report, or with the zero shard the whole.
func scanPlanned(t testing.TB, tables []plannedTable, shard Shard) *Report {
	before, b := newBuilder(), newBuilder()
	b.Shard, b.Notes = shard, []Note{{Text: Text{"every shard says this"}}}
	before.find("a.db:dropped", "1", "v")
	for i, table := range tables {
		at := fmt.Sprintf("a.db:t%d", i)
		for _, value := range table.Before {
			before.find(at, "1", value)
		}
		if shard.Count > 0 && table.Status != Failed && table.Owner%shard.Count+1 != shard.Index {
			b.cover(at, Skipped).OtherShard = true
			continue
		}
		b.cover(at, table.Status)
		for column, value := range table.After {
			if table.Status == Read {
				b.find(at, "1", value).Column = column
			}
		}
	}
	r := b.finish()
	if err := r.Compare(before.finish(), Text{"accepted.json"}); err != nil {
		t.Fatal(err)
	}
	return reload(t, r)
}

func TestMergedShardsEqualTheWhole(t *testing.T) {
	values := rapid.SliceOfN(rapid.SampledFrom([]string{"u", "v", "w"}), 0, 3)
	table := rapid.Custom(func(t *rapid.T) plannedTable {
		status := rapid.SampledFrom([]Status{Read, Read, Skipped, Failed}).Draw(t, "status")
		return plannedTable{rapid.IntRange(0, 9).Draw(t, "owner"), status, values.Draw(t, "before"), values.Draw(t, "after")}
	})
	rapid.Check(t, func(rt *rapid.T) {
		tables, count := rapid.SliceOfN(table, 1, 6).Draw(rt, "tables"), rapid.IntRange(1, 4).Draw(rt, "count")
		var shards []*Report
		for index := count; index > 0; index-- {
			shards = append(shards, scanPlanned(t, tables, Shard{Index: index, Count: count}))
		}
		merged, err := Merge(shards...)
		if err != nil {
			rt.Fatal(err)
		}
		if got, want := render(t, "json", merged), render(t, "json", scanPlanned(t, tables, Shard{})); got != want {
			rt.Fatalf("merged:\n%s\nwhole:\n%s", got, want)
		}
	})
}

func TestMergeIsIncomplete(t *testing.T) {
	tables := []plannedTable{{Owner: 0, Status: Read}, {Owner: 1, Status: Read}}
	shard := func(index, count int) *Report { return scanPlanned(t, tables, Shard{Index: index, Count: count}) }
	for want, shards := range map[string][]*Report{
		"shard 3/3 is missing":         {shard(1, 3), shard(2, 3)},
		"shards 1/3, 3/3 are missing":  {shard(2, 3)},
		"11/20 and 9 more are missing": {shard(1, 20)},
		"t1: no shard read it":         {shard(1, 2), scanPlanned(t, tables[:1], Shard{Index: 2, Count: 2})},
	} {
		merged, err := Merge(shards...)
		if err != nil || !slices.ContainsFunc(merged.Failures(), func(line string) bool { return strings.Contains(line, want) }) {
			t.Errorf("got %q and %v, want %q", merged.Failures(), err, want)
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	for want, second := range map[string]Report{
		"given twice":  {Shard: Shard{Index: 1, Count: 2}},
		"whole report": {},
		"another key":  {Shard: Shard{Index: 2, Count: 2}, KeyID: "other"},
		"another scan": {Shard: Shard{Index: 2, Count: 3}},
		"same sources": {Shard: Shard{Index: 2, Count: 2, Scan: Fingerprint{1}}},
	} {
		_, err := Merge(&Report{Shard: Shard{Index: 1, Count: 2}}, &second)
		if misfit := (*MergeError)(nil); !errors.As(err, &misfit) || misfit.Index != 1 || !strings.Contains(misfit.Problem, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
