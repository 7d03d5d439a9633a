package report

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
)

// asIs stands in for a masker where the text is known to hold no secret.
type asIs struct{}

func (asIs) Mask(text string) string { return text }

func inspector(t testing.TB) *inspect.Inspector {
	t.Helper()
	in, err := inspect.New(detectors.Settings{}, inspect.Scope{Loose: true})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// builder makes reports the way in which a scanner does.
type builder struct {
	Report
	prints *Fingerprinter
}

func newBuilder() *builder {
	key := NewKey("a key for the tests")
	return &builder{Report{Tool: "scan-secrets", Version: "v1.0.0", KeyID: key.ID(), FailOn: "write-path"}, key.Fingerprinter()}
}

// splitPlace reads "source:table", or a file's path.
func splitPlace(at string) (source, table Text) {
	before, after, _ := strings.Cut(at, ":")
	return Text{before}, Text{after}
}

func (b *builder) cover(at string, status Status) *Coverage {
	source, table := splitPlace(at)
	c := Coverage{Source: source, Table: table, Status: status, Rows: 10}
	if status != Read {
		c.Rows, c.Reason = 0, Text{"for a reason"}
	}
	b.Coverage = append(b.Coverage, c)
	return &b.Coverage[len(b.Coverage)-1]
}

// find adds a GitHub token. Equal values stand for the same token.
func (b *builder) find(at, row, value string) *Finding {
	source, table := splitPlace(at)
	f := &Finding{
		Secret: b.prints.Secret([]byte(value)), Origin: &Origin{Source: source, Table: table},
		Detector: &Detector{Text{"github-token"}, Text{"GitHub token"}, Text{"https://github.com/settings/tokens"}},
		Tier:     detectors.WritePath, MemoryID: Text{row}, Line: 1, Column: 1, Sample: Text{"ghp_" + value[:1] + "…"},
	}
	identity := Identity{SourceKind: "file", Table: source.masked, RowKey: []byte(row), Detector: "github-token", Secret: f.Secret}
	if !f.inFile() {
		f.Field = Text{"content"}
		identity.SourceKind, identity.Table, identity.Field = "sqlite", table.masked, "content"
	}
	f.ID = b.prints.ID(&identity)
	b.Findings = append(b.Findings, f)
	return f
}

func (b *builder) finish() *Report {
	b.Finish()
	return &b.Report
}

// many is a table with a different token in each row, in no order.
func many(count int) *builder {
	b := newBuilder()
	b.cover("memory.db:memories", Read)
	for i := range count {
		row := "mem_" + b.prints.Of(fmt.Sprint(i)).String()
		f := b.find("memory.db:memories", row, row)
		f.Origin, f.Detector = b.Findings[0].Origin, b.Findings[0].Detector
	}
	return b
}

func render(t testing.TB, name string, r *Report) string {
	t.Helper()
	format, _ := FormatNamed(name)
	var out bytes.Buffer
	if err := format.Write(&out, r, Style{Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func reload(t testing.TB, r *Report) *Report {
	t.Helper()
	loaded, err := Load(strings.NewReader(render(t, "json", r)), asIs{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// full uses every part of a report.
func full(t testing.TB) *Report {
	t.Helper()
	const memories = "memory.db:memories"
	before := newBuilder()
	before.find(memories, "mem_01", "a")
	before.find(memories, "mem_09", "z")
	before.find("memory.db:audit_log", "7", "y")

	b := newBuilder()
	b.Config, b.Inputs, b.PII = Text{".memsweep.yaml"}, []Text{{"memory.db"}, {"notes"}}, true
	b.Notes = []Note{{Text{"memory.db"}, Text{"its WAL was read"}}}
	read := b.cover(memories, Read)
	read.Store, read.Allowed, read.Encrypted = "reference", 2, 3
	b.cover("memory.db:logs", Read).Narrowed = true
	b.cover("memory.db:audit_log", Failed)
	b.cover("notes/CLAUDE.md", Read)
	b.cover("notes/logo.png", Skipped)

	b.find(memories, "mem_03", "e").Example = true
	b.find(memories, "mem_02", "b").State = Invalidated
	known := b.find(memories, "mem_01", "a")
	known.Scope, known.Kind, known.IndexCopies, known.Origin.Store = Text{"team.api"}, Text{"fact"}, 1, "reference"
	logged := b.find("memory.db:logs", "12", "a")
	logged.State, logged.Origin.UnstableKey = History, true
	inFile := b.find("notes/CLAUDE.md", "", "a")
	inFile.Line, inFile.Column = 12, 18
	lead := b.find(memories, "mem_04", "l")
	lead.Tier, lead.Encoding, lead.TestMode = detectors.Loose, "base64", true
	kept := b.find(memories, "mem_05", "j")
	kept.Detector = &Detector{Text{"jwt"}, Text{"JSON Web Token"}, Text{"End the session."}}
	kept.Sample, kept.ByDesign, kept.Expires = Text{"eyJhb…"}, true, 1_700_000_000
	mail := b.find(memories, "mem_06", "m")
	mail.Detector, mail.Tier, mail.Sample = &Detector{Name: Text{"email"}}, detectors.PII, Text{"…"}

	r := b.finish()
	if err := r.Compare(before.finish(), Text{"accepted.json"}); err != nil {
		t.Fatal(err)
	}
	return r
}
