package plan

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/sources"
)

func newInspector(t *testing.T, settings detectors.Settings) *inspect.Inspector {
	t.Helper()
	in, err := inspect.New(settings, inspect.Scope{Loose: true})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// cleaned returns the content that replaces a memory, or nothing if the memory is to be forgotten.
func cleaned(in *inspect.Inspector, scope, content, original string) string {
	view := stores.OfMembers(&sources.Table{Name: "memories"}, []string{"id", "scope", "content", "content_original"})
	if arguments := replacement(in, view, stores.Record{[]byte("mem_1"), []byte(scope), []byte(content), []byte(original)}, "mem_1"); arguments != nil {
		return arguments.Content
	}
	return ""
}

func TestCleaning(t *testing.T) {
	in := newInspector(t, detectors.Settings{Allow: []detectors.Allow{{Detector: "github-token"}}})
	fakes := fake.New(1)
	long, short := fakes.Expand("«A15»7"), fakes.Expand("k«D3»Qz")
	for _, test := range []struct{ content, original, want string }{
		{"Allowed, but removed: ghp_«A36».", "", "Allowed, but removed: [removed]."},
		{"At postgres://app:«A8»%40«A8»@db/app now", "", "At postgres://app@db/app now"},
		{"At postgres://app:«A8»@«A8»@db.internal/app now", "", "At postgres://app@db.internal/app now"},
		{"At redis://:«A20»@cache:6379", "", "At redis://@cache:6379"},
		{"Run postgres at postgres://postgres:«pct:postgres»@db", "", "Run postgres at postgres://postgres@db"},
		{"Key:\n-----BEGIN RSA «KEY»-----\n«PEM»\n-----END RSA «KEY»-----\nfor CI", "", "Key:\n[removed]\nfor CI"},
		{"Encoded «b64:A=ghp_«A36» B=ghp_«A36» end» here", "", "Encoded [removed] here"},
		{`{"note":"a\nghp_«A36»","n":1}`, "", `{"note":"a\n[removed]","n":1}`},
		{"DB_PASSWORD=" + long + ", so run mysql -p" + long, "", "DB_PASSWORD=[removed], so run mysql -p[removed]"},
		{"Log in with (" + short + "). Not a" + short, "DB_PASSWORD=" + short, "Log in with ([removed]). Not a" + short},
		{"Nothing to remove", "ghp_«A36»", "Nothing to remove"},
		{" ghp_«A36», AKIA«U16» ", "", ""},
		{"Fused ghp_«A36»ghp_«A36» and ghp_«A36»", "", ""},
		{"Not UTF-8 \xff ghp_«A36»", "", ""},
	} {
		if got := cleaned(in, "team", fakes.Expand(test.content), fakes.Expand(test.original)); got != test.want {
			t.Errorf("%q became %q, want %q", test.content, got, test.want)
		}
	}
	if got := cleaned(in, fakes.Expand("ghp_«A36»"), "A secret is the scope", ""); got != "" {
		t.Errorf("got %q, want no replacement", got)
	}
}

func TestCleanedTextHoldsNoHitAndPassesTheGuard(t *testing.T) {
	in := newInspector(t, detectors.Settings{})
	g, err := guard.New(detectors.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	var examples []string
	for _, rule := range in.Rules() {
		examples = append(examples, rule.Examples...)
	}
	separator := rapid.SampledFrom([]string{" ", "\n", "\r\n", " password: ", " token=", " пароль ", " https://a: "})
	rapid.Check(t, func(t *rapid.T) {
		fakes, text := fake.New(rapid.Uint64().Draw(t, "seed")), "Notes"
		for range rapid.IntRange(1, 4).Draw(t, "secrets") {
			text += separator.Draw(t, "separator") + fakes.Expand(rapid.SampledFrom(examples).Draw(t, "example")) + "\n"
		}
		got := cleaned(in, "team", text, "")
		if !strings.HasPrefix(got, "Notes") || len(in.Text(nil, "", []byte(got))) > 0 || g.CheckText("content", got) != nil {
			t.Fatalf("%q became %q", text, got)
		}
		for _, hit := range in.Text(nil, "", []byte(text)) {
			if value := string(hit.Match.Value(hit.Text)); len(value) >= minInWord && !hit.Match.Example && strings.Contains(got, value) {
				t.Fatalf("%q keeps %q", got, value)
			}
		}
	})
}
