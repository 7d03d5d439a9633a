package report

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/memsweep/memsweep/internal/fake"
)

// version1 is a report as the first release wrote it. The file must never be changed.
func version1(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/version-1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestLoadVersion1(t *testing.T) {
	stored := version1(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(stored)
	for name, text := range map[string]string{
		"as written":      stored,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n"),
		"UTF-16":          utf16,
		"with later keys": strings.ReplaceAll(stored, `{"`, `{"later":[{}],"`),
	} {
		loaded, err := Load(strings.NewReader(text), inspector(t))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := render(t, "json", loaded); got != render(t, "json", full(t)) {
			t.Errorf("%s did not open whole:\n%s", name, got)
		}
	}
}

func TestLoadMasksAgain(t *testing.T) {
	fakes := fake.New(1)
	loaded, err := Load(strings.NewReader(render(t, "json", stamped(fakes.Expand("ghp_«A36»")))), inspector(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range Formats() {
		if got := render(t, format.Name, loaded); fakes.Leaked(got) {
			t.Errorf("%s shows the token:\n%s", format.Name, got)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	stored, fakes := version1(t), fake.New(1)
	edited := func(old, edit string) string { return strings.Replace(stored, old, fakes.Expand(edit), 1) }
	for _, c := range []struct{ text, want string }{
		{"", "empty or cut short"},
		{stored[:len(stored)/2], "cut short"},
		{stored + stored, "not a JSON report"},
		{"# memsweep report", "not a JSON report"},
		{strings.Repeat("[", 1<<20), "not a JSON report"},
		{`{"schema_version":1,"listing":[]}`, "not a memsweep report"},
		{`{"findings":[]}`, "not a memsweep report"},
		{`{"schema_version":2,"findings":{}}`, "upgrade"},
		{edited(`"tier":"write-path"`, `"tier":"«A30»"`), `"tier"`},
		{edited(`"status":"read"`, `"status":"listed"`), `"status"`},
		{edited(`"fail_on":"write-path"`, `"fail_on":"«A30»"`), `"fail_on"`},
		{edited(`"expires":""`, `"expires":"«A30»"`), `"expires"`},
		{edited(`"shard": null`, `"shard": {"index":1,"count":99999999}`), `"shard"`},
		{edited(`"id":"`, `"id":"«A30»`), "not a JSON report"},
		{edited(`"line":1`, `"«A30»":"«A30»","line":"«A30»"`), "not a JSON report"},
	} {
		_, err := Load(strings.NewReader(c.text), asIs{})
		if err == nil || !strings.Contains(err.Error(), c.want) || fakes.Leaked(err.Error()) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestLoadKeepsIncomplete(t *testing.T) {
	for _, text := range []string{
		`{"schema_version":1,"findings":[]}`,
		`{"schema_version":1,"findings":[],"coverage":[],"summary":{"complete":false}}`,
		`{"schema_version":1,"findings":[],"coverage":[{"status":"failed"}],"summary":{"complete":true}}`,
	} {
		if r, err := Load(strings.NewReader(text), asIs{}); err != nil || r.Complete() {
			t.Errorf("%s passes for complete (%v)", text, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(version1(f)))
	f.Add([]byte(`{"schema_version":1,"shard":{"index":1,"count":2},"findings":[{"tier":"pii","expires":"0001-01-01T00:00:00Z"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Load(bytes.NewReader(data), asIs{})
		if err != nil {
			return
		}
		for _, format := range Formats() {
			render(t, format.Name, r)
		}
		again := reload(t, r)
		if r.Summary() != again.Summary() {
			t.Fatalf("the totals changed from %v to %v", r.Summary(), again.Summary())
		}
		if _, err := Merge(r); err != nil {
			t.Fatal(err)
		}
		if err := again.Compare(r, Text{}); err != nil {
			t.Fatal(err)
		}
	})
}
