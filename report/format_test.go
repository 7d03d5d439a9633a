package report

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"html"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/internal/printable"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

func TestGolden(t *testing.T) {
	for _, format := range Formats() {
		path, got := "testdata/golden/"+format.Name+".txt", render(t, format.Name, full(t))
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); if that is meant, run go test ./report -update. Got:\n%s", path, err, got)
		}
		if again := render(t, format.Name, reload(t, full(t))); again != got {
			t.Errorf("%s differs when it is made from the JSON report:\n%s", format.Name, again)
		}
		if IsReport([]byte(got)[:OpeningSize]) != (format.Extensions != nil) {
			t.Errorf("IsReport is wrong about %s", format.Name)
		}
	}
}

func TestJSONFollowsItsSchema(t *testing.T) {
	text, err := os.ReadFile("report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	// The published schema admits later keys. This one does not, so every key must be described.
	closed, err := jsonschema.UnmarshalJSON(strings.NewReader(
		strings.ReplaceAll(string(text), `"required":`, `"additionalProperties": false, "required":`)))
	compiler := jsonschema.NewCompiler()
	if err = errors.Join(err, compiler.AddResource("closed.json", closed)); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("closed.json")

	shard, keyless := full(t), full(t)
	shard.Shard, shard.Findings[0].Expires, keyless.KeyID = Shard{Index: 1, Count: 2}, 1<<62, ""
	for name, r := range map[string]*Report{"full": full(t), "empty": {}, "shard": shard, "keyless": keyless} {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(render(t, "json", r)))
		if err = errors.Join(err, schema.Validate(value)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoKeyNoFingerprints(t *testing.T) {
	r := full(t)
	r.KeyID = ""
	for _, format := range Formats() {
		if found := regexp.MustCompile(`[0-9a-f]{24}`).FindString(render(t, format.Name, r)); found != "" {
			t.Errorf("%s holds the fingerprint %s", format.Name, found)
		}
	}
}

func TestEveryFormatSaysIncomplete(t *testing.T) {
	b := newBuilder()
	b.cover("memory.db:memories", Failed)
	r := b.finish()
	for _, format := range Formats() {
		got := strings.ToLower(render(t, format.Name, r))
		if !regexp.MustCompile(`incomplete|"complete":false|"executionsuccessful":false`).MatchString(got) ||
			!strings.Contains(got, "for a reason") || strings.Contains(got, "clean") {
			t.Errorf("%s passes for a whole report:\n%s", format.Name, got)
		}
	}
}

func TestLargeReport(t *testing.T) {
	const count = 10_000
	b := many(count)
	for _, f := range b.Findings[:2000] {
		f.Secret = b.Findings[0].Secret
	}
	r := b.finish()
	if loaded := reload(t, r); !slices.EqualFunc(loaded.Findings, r.Findings, func(a, b *Finding) bool { return a.ID == b.ID }) {
		t.Error("the JSON report lost or moved findings")
	}
	markdown := render(t, "markdown", r)
	for _, want := range []string{"| 8,001 | 10,000 |", "2,000 copies", "and 1,990 more", "7,951 more, in brief", "and 7,751 more"} {
		if !strings.Contains(markdown, want) {
			t.Errorf("the Markdown lacks %q", want)
		}
	}
	if table := render(t, "table", r); len(markdown) > 64<<10 || strings.Count(table, "\n") > 70 {
		t.Errorf("the Markdown has %d bytes and the table %d lines", len(markdown), strings.Count(table, "\n"))
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("full")

func (d *fullDisk) Write(data []byte) (int, error) {
	if d.room -= len(data); d.room < 0 {
		return 0, errFull
	}
	return len(data), nil
}

func TestWriteErrorIsReturned(t *testing.T) {
	r := many(2000).finish()
	for _, format := range Formats() {
		size := len(render(t, format.Name, r))
		for _, room := range []int{0, size / 2, size - 1} {
			if err := format.Write(&fullDisk{room}, r, Style{}); !errors.Is(err, errFull) {
				t.Errorf("%s with room for %d of %d bytes: %v", format.Name, room, size, err)
			}
		}
	}
}

func hostileText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"x", " ", "日本", "\n", "\r", "\t", "\x00", "\x1b[2J", "\u009b", "\u202e", "\u2028", "\U000e0041", "\xff", `"`, `\`, ",", ";", "%0A",
		"::error::", "##[error]", "##vso[", "#", "=1+1", "+", "-", "@team", "＝", "|", "`", "*", "_", "<img src=x>", "&amp;",
		"[a](b)", "![a]", "https://evil.example", "www.evil.example", "{0}", ":", "/", "?",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 1, 5), func(parts []string) string { return strings.Join(parts, "") })
}

// stamped has the text in every place that a store or an edited report can fill.
func stamped(text string) *Report {
	t := Mask(asIs{}, text)
	finding := func(table Text, n byte) *Finding {
		return &Finding{
			Secret: Fingerprint{n}, Origin: &Origin{Source: t, Table: table, Store: t.masked}, Detector: &Detector{t, t, t},
			Tier: "write-path", MemoryID: t, Scope: t, Kind: t, Field: t, Sample: t, Encoding: t.masked, Line: 1, Column: 1,
		}
	}
	r := &Report{
		Findings: []*Finding{finding(t, 1), finding(Text{}, 2)}, Notes: []Note{{t, t}},
		Tool: t.masked, Version: t.masked, Config: t, Inputs: []Text{t}, Baseline: &Baseline{Name: t, Gone: []*Finding{finding(t, 3)}},
	}
	for _, status := range []Status{Read, Skipped, Failed} {
		r.Coverage = append(r.Coverage, Coverage{Source: t, Table: t, Store: t.masked, Status: status, Reason: t})
	}
	return r
}

func TestTextStaysText(t *testing.T) {
	checks := map[string]func(t *rapid.T, got, text string){"json": checkJSON, "csv": checkCSV, "markdown": checkMarkdown, "sarif": checkSARIF}
	command := regexp.MustCompile(`(?m)^\s*::`)
	for _, format := range Formats() {
		harmless := render(t, format.Name, stamped("x"))
		t.Run(format.Name, rapid.MakeCheck(func(t *rapid.T) {
			text := hostileText().Filter(func(s string) bool { return strings.TrimSpace(s) != "" }).Draw(t, "text")
			var out strings.Builder
			if err := format.Write(&out, stamped(text), Style{}); err != nil {
				t.Fatal(err)
			}
			got := out.String()
			switch {
			case strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && printable.Hidden(r) }), got != strings.ToValidUTF8(got, ""):
				t.Fatalf("a control character came through:\n%q", got)
			case strings.Count(got, "\n") != strings.Count(harmless, "\n"):
				t.Fatalf("the text made or took lines:\n%s", got)
			case len(command.FindAllString(got, -1)) != len(command.FindAllString(harmless, -1)),
				strings.Contains(got, "##["), strings.Contains(got, "##vso["):
				t.Fatalf("the text made a CI command:\n%s", got)
			}
			if check := checks[format.Name]; check != nil {
				check(t, got, strings.ToValidUTF8(text, "\uFFFD"))
			}
		}))
	}
}

func checkJSON(t *rapid.T, got, text string) {
	var decoded struct{ Findings []struct{ Field string } }
	if err := json.Unmarshal([]byte(got), &decoded); err != nil || decoded.Findings[0].Field != text {
		t.Fatalf("the text did not survive (%v):\n%s", err, got)
	}
}

func checkCSV(t *rapid.T, got, _ string) {
	rows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	formula := regexp.MustCompile(`(^|;)[ "]*[-=+@＝]`)
	if cells := slices.Concat(rows...); slices.ContainsFunc(cells, formula.MatchString) {
		t.Fatalf("a cell is a formula: %q", cells)
	}
}

func checkMarkdown(t *rapid.T, got, text string) {
	code := regexp.MustCompile("`[^`|<\n]+`|<code>([^ -/:-@\\[-`{-~]| |&#\\d+;)*</code>")
	own := regexp.MustCompile(`\*\*|(?m)^#+ |<https://[^ <>]+>`)
	bare := own.ReplaceAllString(code.ReplaceAllString(got, "code"), "")
	if markup := regexp.MustCompile("[`<>\\[\\]*_@&\\\\#]|://|www\\.").FindString(bare); markup != "" {
		t.Fatalf("%q stands outside code:\n%s", markup, got)
	}
	cells := 0
	for line := range strings.Lines(bare) {
		if count := strings.Count(line, "|"); count > 0 && cells > 0 && count != cells {
			t.Fatalf("the text made a cell:\n%s", got)
		} else {
			cells = count
		}
	}
	if shown := printable.String(text); !strings.Contains(got, shown) && !strings.Contains(html.UnescapeString(got), shown) {
		t.Fatalf("the text is not shown:\n%s", got)
	}
}

func checkSARIF(t *rapid.T, got, _ string) {
	var log struct {
		Runs []struct {
			Results []struct {
				Message   struct{ Text string }
				Locations []struct {
					PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(got), &log); err != nil {
		t.Fatal(err)
	}
	for _, result := range log.Runs[0].Results {
		uri := result.Locations[0].PhysicalLocation.ArtifactLocation.URI
		if parsed, err := url.Parse(uri); err != nil || parsed.Host+parsed.RawQuery+parsed.Fragment != "" || strings.ContainsAny(uri, ` "<\|`) {
			t.Fatalf("%q is not the URI of a file (%v)", uri, err)
		}
		if bare := regexp.MustCompile(`\\.|\{\{|\}\}`).ReplaceAllString(result.Message.Text, ""); strings.ContainsAny(bare, "[]{}") {
			t.Fatalf("the message holds markup: %s", result.Message.Text)
		}
	}
}

func TestGitHubEscapesProperties(t *testing.T) {
	b := newBuilder()
	b.find("x", "", "a").Origin.Source = Text{"a,line=9::b%0A.md"}
	const want = "::error file=a%2Cline=9%3A%3Ab%250A.md,line=1,col=1,title=GitHub token::a,line=9::b%250A.md:1:1: "
	if got := render(t, "github", b.finish()); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestCleanResultNamesItsServer(t *testing.T) {
	b := newBuilder()
	b.cover("a:memories", Read).Source = Text{"postgres://auditor@db:5432/app"}
	const want = "Database: postgres://auditor@db:5432/app\nChecked 1 table (10 records).\nCLEAN: no secrets found.\n"
	if got := render(t, "table", b.finish()); got != want {
		t.Errorf("got %q", got)
	}
}
