package main

import (
	"fmt"
	"slices"
)

func (b *bench) otherInputs() (comparisons []comparison) {
	share := func(divisor int) int { return max(b.rows/divisor, 1) }
	inputs := []struct {
		title string
		store
		onPostgres bool
	}{
		{"100-byte rows", store{name: "short", rows: 2 * b.rows, every: 1000, content: (*writer).phrase}, true},
		{"10 MB cells", store{name: "books", rows: share(25_000), every: 1, content: (*writer).book}, true},
		{"1,000 small tables", store{name: "tables", rows: 1000 * share(5000), every: 1000, content: (*writer).note, tables: 1000}, true},
		{"Japanese", store{name: "japanese", rows: share(2), every: 1000, content: (*writer).japaneseNote}, false},
		{"Russian", store{name: "russian", rows: share(2), every: 1000, content: (*writer).russianNote}, false},
		{"JSON transcripts", store{name: "turns", rows: share(3), every: 1000, content: (*writer).turn}, false},
		{"base64 images", store{name: "images", rows: share(500), every: 10, content: (*writer).image}, false},
		{"MessagePack", store{name: "checkpoints", rows: share(2), every: 1000, content: (*writer).checkpoint, blob: true}, false},
	}
	sqlite, postgres := scan("prose", b.sqlite, b.memories()), scan("prose on Postgres", b.postgres, b.memories())
	for _, in := range inputs {
		comparisons = append(comparisons, perByte(scan(in.title, b.sqlite, in.store), sqlite))
		if in.onPostgres {
			comparisons = append(comparisons, perByte(scan(in.title+" on Postgres", b.postgres, in.store), postgres))
		}
	}
	small := files{"notes", ".md", share(50), 4000, (*writer).note}
	return append(comparisons, perByte(b.scanFiles(fmt.Sprint(small.count, " small files"), "scan-secrets", small), sqlite))
}

func (b *bench) otherInterfaces() (comparisons []comparison) {
	s := b.memories()
	// afterScan runs scan-secrets with the store as its last argument, once report.json describes it.
	afterScan := func(name string, verify func([]byte) error, args ...string) *trial {
		return &trial{name: name, prepare: func() command {
			in := b.sqlite(s)
			shell("scan-secrets --fail-on never -o report.json " + in.path)
			return command{args: slices.Concat([]string{"scan-secrets"}, args, []string{in.path}), bytes: in.bytes, verify: verify}
		}}
	}
	filter := func(subcommand string, f files, verify func([]byte) error) *trial {
		return &trial{name: "`mcp-guard " + subcommand + "`", prepare: func() command {
			in := b.files(f)
			return command{args: []string{"mcp-guard", subcommand}, stdin: in.path, bytes: in.bytes, verify: verify}
		}}
	}
	gateway := func(name, policy string, f files, verify func([]byte) error) *trial {
		return &trial{name: name, prepare: func() command {
			in := b.files(f)
			shell("rm -rf evidence")
			return command{args: []string{
				b.self, "mcp-client", "mcp-guard", "serve", "--unsigned", "--policy", writeFile(f.name+".yaml", policy), "--evidence", "evidence",
				"--", b.self, "mcp-server", in.path,
			}, bytes: mcpCalls * in.bytes, verify: verify}
		}}
	}
	records := files{"records", ".jsonl", 1, int64(b.rows) * 200, (*writer).record}
	result := files{"result", ".md", 1, 5e6, (*writer).note}
	secretMarkers := holds("GITHUB_TOKEN", mcpCalls*result.planted())

	var trials []*trial
	for _, format := range []string{"table", "csv", "markdown", "sarif"} {
		trials = append(trials, afterScan("`-f "+format+"`", holds("github-token", 1), "-f", format))
	}
	trials = append(trials,
		scan("`--pii`", b.sqlite, s, "--pii"),
		afterScan("`--baseline`", holds(`"baselined":true`, s.planted()), "-f", "json", "--baseline", "report.json"),
		afterScan("`plan`", holds("supersedes", s.planted()/2), "plan", "report.json"),
		filter("check", records, holds("secret_content_rejected", records.planted())),
		filter("redact", files{"contacts", ".jsonl", 1, int64(b.rows) * 40, (*writer).contact}, holds("EMAIL", b.rows/100)),
		gateway("Gateway, 5 MB results", "version: 1\n", result, secretMarkers),
		gateway("Gateway, 5 MB results, redacting", "version: 1\ndata: {redact: {}}\n", files{"people", ".jsonl", 1, 5e6, (*writer).contact}, holds("EMAIL", mcpCalls*1000)),
	)
	prose := scan("prose", b.sqlite, s)
	for _, t := range trials {
		comparisons = append(comparisons, perByte(t, prose))
	}
	return comparisons
}

func perByte(ours, prose *trial) comparison {
	return comparison{ours, prose, "at most 4x", func(ours, prose *trial) (string, bool) {
		times := ratio(ours, prose) * float64(prose.bytes) / float64(ours.bytes)
		return fmt.Sprintf("%.1fx a byte", times), times <= 4
	}}
}
