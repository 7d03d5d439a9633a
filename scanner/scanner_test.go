package scanner_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/scanner"
	"github.com/memsweep/memsweep/sources"
)

const referenceColumns = "id* scope content content_original source invalidated_at"

func token(seed uint64) string { return fake.New(seed).Expand("ghp_«A36»") }

func TestReferenceRows(t *testing.T) {
	a, b := token(1), token(2)
	rep := scan(t, scanner.Options{}, newTable("memories", referenceColumns,
		row("mem_1", "team.api", "one\r\nпривет "+a+" and "+a, null, `{"notes":["","","x\n\u00e9 `+b+`"]}`, null),
		row("mem_2", "team.web", "clean", a, null, "2026-01-01"),
		row("mem_3", "team.web", "clean", null, "{}", null)))
	want(t, describe(rep, func(f *report.Finding) string {
		return fmt.Sprintf("%s %s %s %d:%d %s", f.MemoryID, f.Scope, f.Field, f.Line, f.Column, f.State)
	}),
		"mem_1 team.api content 2:8 live",
		"mem_1 team.api content 2:53 live",
		"mem_1 team.api source.notes[2] 2:3 live",
		"mem_2 team.web content_original 1:1 invalidated")
	want(t, coverage(rep), "memories read 3")
	f := rep.Findings
	if f[0].Secret != f[3].Secret || f[0].Secret == f[2].Secret || f[0].ID == f[1].ID {
		t.Errorf("equal values must share a secret and no id: %s", dump(rep))
	}
}

func TestRowIDs(t *testing.T) {
	a := token(1)
	rep := scan(t, scanner.Options{},
		newTable("binary", "id* v", row("\xff\x00\x01", a)),
		newTable("composite", "a* b* v", row(`say "hi"`, null, a)),
		newTable("keyless", "v rowid*", row(a, "7")),
		newTable("long", "id* v", row(strings.Repeat("é ", 2000), a)),
		newTable("memories", "ID Content rowid*", row("mem_1", a, "1"), row(null, a, "2")))
	want(t, places(rep),
		"binary ff0001 v live",
		`composite ["say \"hi\"",null] v live`,
		"keyless 7 v live",
		"long "+strings.Repeat("é ", 341)+"… v live",
		"memories 2 Content live",
		"memories mem_1 Content live")
	if !rep.Findings[2].Origin.UnstableKey || rep.Findings[5].Origin.UnstableKey {
		t.Error("only a rowid is unstable")
	}
}

func TestManyHitsInOneKey(t *testing.T) {
	const hits = 20_000
	rep := scan(t, scanner.Options{}, newTable("notes", "id*", row(strings.Repeat("é "+token(1)+" ", hits))))
	if last := rep.Findings[len(rep.Findings)-1]; len(rep.Findings) != hits || last.Column != 43*(hits-1)+3 {
		t.Errorf("%d findings, the last in column %d", len(rep.Findings), last.Column)
	}
}

// Baselines store ids, so they must never change.
func TestIDsAreFixed(t *testing.T) {
	text := `["` + token(1) + `"]`
	want(t, ids(scan(t, scanner.Options{}, newTable("notes", "id* v", row("1", text), row(strings.Repeat("k", 300), text)))),
		"30e779b2fa731ebae5926e29", "ac800b2f173d7132a208aa58")
}

func TestIDsSurviveMoves(t *testing.T) {
	a := token(1)
	scanOne := func(id, text, rowid string) []string {
		return ids(scan(t, scanner.Options{},
			newTable("keyed", "id* v", row(id, text)), newTable("keyless", "v rowid*", row(text, rowid))))
	}
	before := scanOne("1", `["`+a+`"]`, "1")
	want(t, scanOne("1", `["new", "more\n`+a+`"]`, "9"), before...)
	if scanOne("2", `["`+a+`"]`, "1")[0] == before[0] || scanOne("1", `["`+token(2)+`"]`, "1")[0] == before[0] {
		t.Error("another row or value must have another id")
	}
}

func TestNamesAndKeysAreNeverShown(t *testing.T) {
	fakes := fake.New(1)
	x := fakes.Expand
	a, bare := x("ghp_«A36»"), x("«A24»7")
	named := newTable(x("backup_ghp_«A36»"), x("id* ghp_«A36» left_ghp_«A36»"), row("1", a, a))
	named.Source = x("/data/xoxb-«D12»-«D12»-«A24».db")
	all := []sources.Source{
		named,
		newTable("memories", referenceColumns,
			row(x("ghp_«A36»"), x("team.ghp_«A36»"), "clean", null, null, null),
			row("about-"+bare, "in."+bare, "DB_PASSWORD="+bare, null, null, null),
			row(x(`{"k":"ghp\u005f«A36»"}`), "s", a, null, null, null),
			row(x("\xffghp_«A36»"), "s", a, null, null, null),
			row("keys", "s", "clean", null, x(`{"a":{"«JWT»":{"b":"ghp_«A36»","«b64:ghp_«A36»»":1}}}`), null)),
		newTable("logins", "user* password* note", row(x("ghp_«A36»"), x("«A24»"), a)),
		newTable("oauth_codes", "code* access_token refresh_token", row(x("«L32»"), x("«JWT»"), null)),
		sourceFunc(func(_ context.Context, sink sources.Sink) {
			sink.Note(x("ghp_«A36»"), x("see ghp_«A36»"))
			sink.Skip(&sources.Table{Name: x("ghp_«A36»")}, x("ghp_«A36»"))
			sink.Fail(&sources.Table{Source: x("ghp_«A36»")}, errors.New(x("near ghp_«A36»")))
		}),
	}
	for _, options := range []scanner.Options{{}, {List: true}, {Exclude: []string{"*.left_*", "*.id", "*.scope"}}} {
		rep := scan(t, options, all...)
		if shown := dump(rep); fakes.Leaked(shown) {
			t.Errorf("%+v shows a secret: %s", options, shown)
		}
	}
	found := places(scan(t, scanner.Options{}, all...))
	if !slices.ContainsFunc(found, func(place string) bool { return strings.HasSuffix(place, "… id live") }) {
		t.Errorf("a secret in a row's key is a finding: %q", found)
	}
}

func TestLabelledCells(t *testing.T) {
	value := fake.New(1).Expand("«A14»7")
	rep := scan(t, scanner.Options{},
		newTable("accounts", "id* password note", row("1", value, value)),
		newTable("embedding_metadata", "id* key* string_value", row("1", "db_password", value), row("1", "title", value)))
	want(t, places(rep), "accounts 1 password live", `embedding_metadata ["1","db_password"] string_value live`)
}

func TestAllowedFindingsAreCounted(t *testing.T) {
	a, b := token(1), token(2)
	in := newInspector(t, detectors.Settings{Allow: []detectors.Allow{{Regex: a}, {Path: "**"}}})
	rep := scan(t, scanner.Options{Inspector: in}, newTable("notes", "id* v", row(a, b), row("2", a)))
	if len(rep.Findings) != 1 || rep.Coverage[0].Allowed != 2 || strings.Contains(dump(rep), a) {
		t.Errorf("want one finding, two allowed and no value shown: %s", dump(rep))
	}
}

func TestWorkersAndShardsChangeNothing(t *testing.T) {
	in := newInspector(t, detectors.Settings{})
	text := rapid.SampledFrom([]string{"clean", token(1), token(2), token(1) + " " + token(1), `["` + token(2) + `"]`, null})
	rapid.Check(t, func(r *rapid.T) {
		var all []sources.Source
		for _, name := range []string{"notes", "notes_fts_content", "notes_fts_data", "events", "cards", "a", "b"} {
			source := newTable(name, "id* v w")
			if strings.HasPrefix(name, "notes_fts") {
				source.indexOf("notes_fts")
			}
			for i := range rapid.IntRange(0, 12).Draw(r, "rows") {
				source.rows = append(source.rows, row(strconv.Itoa(i), text.Draw(r, "v"), text.Draw(r, "w")))
			}
			all = append(all, source)
		}
		whole := dump(scan(t, scanner.Options{Inspector: in, Workers: 1}, all...))
		count := rapid.IntRange(1, 4).Draw(r, "shards")
		var shards []*report.Report
		for index := 1; index <= count; index++ {
			shard := scan(t, scanner.Options{Inspector: in, Workers: 5, Shard: scanner.Shard{Index: index, Count: count}}, all...)
			shard.Shard = report.Shard{Index: index, Count: count}
			shards = append(shards, shard)
		}
		if merged, err := report.Merge(shards...); err != nil || dump(merged) != whole {
			r.Fatalf("merged (%v):\n%s\nwhole:\n%s", err, dump(merged), whole)
		}
	})
}

// The shards of one scan may run different releases, and on different paths.
func TestShardsAreStable(t *testing.T) {
	var owners []string
	for _, name := range []string{"memories", "audit_log", "entities", "usage_events_2026_01", "usage_events_2026_02"} {
		for index := 1; index <= 4; index++ {
			source := newTable(name, "v")
			source.Source = "/mount" + strconv.Itoa(index)
			if !scan(t, scanner.Options{Shard: scanner.Shard{Index: index, Count: 4}}, source).Coverage[0].OtherShard {
				owners = append(owners, strconv.Itoa(index))
			}
		}
	}
	want(t, owners, "1", "2", "3", "3", "3")
}

func TestBadOptions(t *testing.T) {
	for _, text := range []string{"", "1", "0/2", "3/2", "0/0", "1/0", "-1/-1", "a/b", "1/2/3"} {
		if _, err := scanner.ParseShard(text); err == nil {
			t.Errorf("shard %q was accepted", text)
		}
	}
	in := newInspector(t, detectors.Settings{})
	for _, options := range []scanner.Options{
		{}, {Inspector: in, Workers: -1}, {Inspector: in, Workers: scanner.MaxWorkers + 1},
		{Inspector: in, Tables: []string{"[a"}}, {Inspector: in, Exclude: []string{""}},
	} {
		if _, err := scanner.New(options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

// withRule returns an inspector that calls check wherever it meets the word "trigger".
func withRule(t *testing.T, check func()) scanner.Options {
	return scanner.Options{Workers: 2, Inspector: newInspector(t, detectors.Settings{}, detectors.Rule{
		Name: "probe", Tier: detectors.Loose, Probes: []detectors.Probe{{
			Anchors: []string{"trigger"},
			Check: func(dst []detectors.Match, _ []byte, at int) ([]detectors.Match, int) {
				check()
				return dst, at + 1
			},
		}},
	})}
}

func TestTroubleIsNeverClean(t *testing.T) {
	a := token(1)
	deep := strings.Repeat("[", 2000) + `"\u0041"` + strings.Repeat("]", 2000)
	rep := scan(t, withRule(t, func() { panic(a) }),
		newTable("deep", "id* v", row("1", deep), row("2", a), row("3", a)),
		newTable("panics", "id* v", row("1", "trigger"), row("2", ""), row("3", a)),
		sourceFunc(func(_ context.Context, sink sources.Sink) {
			sink.Begin(&newTable("abandoned", "v").Table)
			panic(a)
		}),
		newTable("sound", "id* v", row("1", a)))
	want(t, coverage(rep), " failed 0", "abandoned failed 0", "deep failed 3", "panics failed 1", "sound read 1")
	want(t, places(rep), "deep 2 v live", "deep 3 v live", "panics 3 v live", "sound 1 v live")
	if reason := rep.Coverage[2].Reason.String(); !strings.HasPrefix(reason, "row 1, column v: JSON is nested deeper") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestCancelledScanIsIncomplete(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rep, err := newScanner(t, scanner.Options{}).Scan(ctx, sourceFunc(func(_ context.Context, sink sources.Sink) {
		stream := sink.Begin(&newTable("notes", "id* v").Table)
		stream.Scan(fill(new(sources.Batch), stream.Selection(), row("1", token(1))))
		cancel()
		stream.Scan(fill(new(sources.Batch), stream.Selection(), row("2", token(1))))
		stream.End(nil)
	}), newTable("later", "v"))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	want(t, coverage(rep), " failed 0", "notes failed 1")
	want(t, places(rep), "notes 1 v live")
}

func TestRestartWithdrawalAndProgress(t *testing.T) {
	var progress []string
	options := scanner.Options{Progress: func(done, total int64) { progress = append(progress, fmt.Sprint(done, "/", total)) }}
	rep := scan(t, options, sourceFunc(func(_ context.Context, sink sources.Sink) {
		deliver := func(stream sources.Stream, id string) {
			stream.Scan(fill(&sources.Batch{Progress: 10}, stream.Selection(), row(id, token(1))))
		}
		sink.Expect(10)
		stream := sink.Begin(&newTable("notes", "id* v").Table)
		deliver(stream, "withdrawn")
		stream.End(sources.ErrWithdrawn)
		stream = sink.Begin(&newTable("notes", "id* v").Table)
		deliver(stream, "dropped")
		stream.Restart()
		deliver(stream, "kept")
		stream.End(nil)
	}))
	want(t, places(rep), "notes kept v live")
	want(t, coverage(rep), "notes read 1")
	want(t, progress, "0/10", "10/10", "0/10", "10/10", "0/10", "10/10")
}

func TestWorkersAreBounded(t *testing.T) {
	var busy, crowded atomic.Int32
	options := withRule(t, func() {
		if busy.Add(1) > 2 {
			crowded.Add(1)
		}
		for range 100 {
			runtime.Gosched()
		}
		busy.Add(-1)
	})
	rep := scan(t, options, sourceFunc(func(_ context.Context, sink sources.Sink) {
		stream := sink.Begin(&newTable("notes", "v").Table)
		var group sync.WaitGroup
		for range 16 {
			group.Go(func() { stream.Scan(fill(new(sources.Batch), stream.Selection(), row("trigger"))) })
		}
		group.Wait()
		stream.End(nil)
	}))
	want(t, coverage(rep), "notes read 16")
	if crowded.Load() > 0 {
		t.Error("more batches were scanned at once than there are workers")
	}
}

// proseBatch holds rows of the reference store, each with the given text in its content.
func proseBatch(selection sources.Selection, text func(row int) string) *sources.Batch {
	batch := new(sources.Batch)
	for i := 0; !batch.Full(); i++ {
		content := strings.Repeat("The team agreed to deploy on Tuesdays, after the review. ", 12) + text(i)
		fill(batch, selection, row(fmt.Sprintf("mem_%024x", i), "team.api", content, null, `{"tool":"chat"}`, null))
	}
	return batch
}

func TestCleanRowsAllocateNothing(t *testing.T) {
	scan(t, scanner.Options{Workers: 1}, sourceFunc(func(_ context.Context, sink sources.Sink) {
		stream := sink.Begin(&newTable("memories", referenceColumns).Table)
		batch := proseBatch(stream.Selection(), func(int) string { return "" })
		// The race detector makes pools drop their items now and then, which costs a few for a batch.
		if allocations := testing.AllocsPerRun(20, func() { stream.Scan(batch) }); allocations > 5 {
			t.Errorf("%v allocations for %d rows", allocations, len(batch.Cells)/6)
		}
		stream.End(nil)
	}))
}

func BenchmarkScan(b *testing.B) {
	for name, text := range map[string]func(int) string{
		"clean":     func(int) string { return "" },
		"every row": func(row int) string { return token(uint64(row)) },
	} {
		b.Run(name, func(b *testing.B) {
			scan(b, scanner.Options{Workers: 1}, sourceFunc(func(_ context.Context, sink sources.Sink) {
				stream := sink.Begin(&newTable("memories", referenceColumns).Table)
				batch := proseBatch(stream.Selection(), text)
				b.SetBytes(int64(len(batch.Data)))
				b.ReportAllocs()
				for b.Loop() {
					stream.Scan(batch)
					stream.Restart()
				}
				stream.End(nil)
			}))
		})
	}
}

func TestBinaryKeyWithATokenIsNotShownInHex(t *testing.T) {
	rep := scan(t, scanner.Options{}, newTable("notes", "id* v", row("\xff\x00x_"+token(1), token(2))))
	want(t, describe(rep, func(f *report.Finding) string { return f.MemoryID.String() }), "…")
}
