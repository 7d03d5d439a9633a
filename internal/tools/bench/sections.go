package main

import (
	_ "embed"
	"fmt"
	"log"
	"os/exec"
)

//go:embed patterns.rg
var patterns string

var sections = []struct {
	name, title string
	comparisons func(*bench) []comparison
}{
	{"stores", "Against dump and grep", (*bench).againstPipelines},
	{"betterleaks", "Against betterleaks on the dumped text", (*bench).againstBetterleaks},
	{"scale", "Ten times the rows", (*bench).tenfold},
	{"dense", "A secret in every row", (*bench).dense},
	{"files", "Files", (*bench).onFiles},
	{"wide", "Other inputs, per byte against prose", (*bench).otherInputs},
	{"interfaces", "Other interfaces, per byte against prose", (*bench).otherInterfaces},
}

const memoryLimit = 150e6

func (b *bench) memories() store { return store{name: "prose", rows: b.rows, every: 1000} }

func (b *bench) againstPipelines() []comparison {
	s := b.memories()
	pipeline := func(name string, open func(store) input, dump func(path string) string) *trial {
		return &trial{name: "`" + name + ` \| rg` + "`", prepare: func() command {
			return command{args: []string{"sh", "-c", dump(open(s).path) + " | " + ripgrep()}, verify: holds("\n", s.planted())}
		}}
	}
	copyOut := func(url string) string { return psql(url, "copy memories to stdout") }
	return []comparison{
		faster(2, scan("SQLite", b.sqlite, s), pipeline("sqlite3", b.sqlite, dumpSQLite)),
		faster(2, scan("Postgres", b.postgres, s), pipeline("psql", b.postgres, copyOut)),
	}
}

func (b *bench) againstBetterleaks() []comparison {
	if _, err := exec.LookPath("betterleaks"); err != nil {
		log.Print("betterleaks is not installed; see `go install github.com/betterleaks/betterleaks@v1.10.1`")
		return nil
	}
	s := b.memories()
	other := &trial{name: "betterleaks", prepare: func() command {
		dump := cached("dump.txt", func(path string) int64 {
			shell(dumpSQLite(b.sqlite(s).path) + " > " + path)
			return b.sqlite(s).bytes
		})
		return command{
			args:   []string{"betterleaks", "dir", "--validation=false", "--no-banner", "-f", "json", "-r", "-", dump.path},
			verify: holds(token, s.planted()/len(formats)),
		}
	}}
	return []comparison{faster(25, scan("SQLite", b.sqlite, s), other), faster(12, scan("Postgres", b.postgres, s), other)}
}

func (b *bench) tenfold() (comparisons []comparison) {
	large := store{name: "tenfold", rows: 10 * b.rows, every: 1000}
	for _, e := range b.engines() {
		comparisons = append(comparisons, comparison{
			scan(fmt.Sprintf("%s, %d rows", e.name, large.rows), e.open, large), scan(fmt.Sprint(b.rows, " rows"), e.open, b.memories()),
			"at most 11x, under 150 MB", func(ours, other *trial) (string, bool) {
				return fmt.Sprintf("%.1fx the time", ratio(ours, other)), ratio(ours, other) <= 11 && ours.summary().peakBytes < memoryLimit
			},
		})
	}
	return comparisons
}

func (b *bench) dense() (comparisons []comparison) {
	for _, e := range b.engines() {
		comparisons = append(comparisons, comparison{
			scan(e.name, e.open, store{name: "dense", rows: b.rows, every: 1}), scan("the same rows clean", e.open, store{name: "clean", rows: b.rows}),
			"at most 4x, under 500 bytes", func(ours, other *trial) (string, bool) {
				each := (ours.summary().peakBytes - other.summary().peakBytes) / float64(b.rows)
				return fmt.Sprintf("%.1fx the time, %.0f bytes a finding", ratio(ours, other), each), ratio(ours, other) <= 4 && each < 500
			},
		})
	}
	return comparisons
}

func (b *bench) onFiles() []comparison {
	grep := func(f files) *trial {
		return &trial{name: "rg", prepare: func() command {
			return command{args: []string{"sh", "-c", ripgrep() + " --no-ignore " + b.files(f).path}, verify: holds(token, f.planted())}
		}}
	}
	small := files{"small", ".md", 1, 4000, (*writer).note}
	comparisons := []comparison{{
		b.scanFiles("import-check, one small file", "import-check", small), grep(small),
		"under 10 ms", func(ours, _ *trial) (string, bool) {
			return fmt.Sprintf("%.1f ms", ours.summary().seconds*1000), ours.summary().seconds < 0.010
		},
	}}
	total := int64(b.rows) * 800
	for _, f := range []files{{"transcript", ".jsonl", 1, total, (*writer).turn}, {"transcripts", ".jsonl", 200, total / 200, (*writer).turn}} {
		comparisons = append(comparisons, comparison{
			b.scanFiles(fmt.Sprintf("JSON Lines, %d file(s)", f.count), "scan-secrets", f), grep(f),
			"under 3x or 0.5 s, under 150 MB", func(ours, other *trial) (string, bool) {
				quick := ratio(ours, other) < 3 || ours.summary().seconds < 0.5
				return fmt.Sprintf("%.1fx the time", ratio(ours, other)), quick && ours.summary().peakBytes < memoryLimit
			},
		})
	}
	return comparisons
}

type engine struct {
	name string
	open func(store) input
}

func (b *bench) engines() []engine { return []engine{{"SQLite", b.sqlite}, {"Postgres", b.postgres}} }

func scan(name string, open func(store) input, s store, flags ...string) *trial {
	return &trial{name: name, prepare: func() command {
		in := open(s)
		return command{args: append([]string{"scan-secrets", "-f", "json", in.path}, flags...), bytes: in.bytes, verify: s.verify}
	}}
}

func (b *bench) scanFiles(name, program string, f files) *trial {
	return &trial{name: name, prepare: func() command {
		in := b.files(f)
		return command{args: []string{program, "-f", "json", in.path}, bytes: in.bytes, verify: holds(token, f.planted())}
	}}
}

func faster(times float64, ours, other *trial) comparison {
	return comparison{ours, other, fmt.Sprintf("%gx, under 150 MB", times), func(ours, other *trial) (string, bool) {
		return fmt.Sprintf("%.1fx faster", ratio(other, ours)), ratio(other, ours) >= times && ours.summary().peakBytes < memoryLimit
	}}
}

func ratio(a, b *trial) float64 { return a.summary().seconds / b.summary().seconds }

func ripgrep() string { return "rg -a --no-unicode -o -f " + writeFile("patterns.rg", patterns) }

func dumpSQLite(path string) string { return "sqlite3 " + path + " 'select * from memories'" }
