package policy

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/redact"
)

func parse(t *testing.T, text string) *Policy {
	t.Helper()
	p, err := Parse("policy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p.Path, p.Digest = "", ""
	return p
}

func sample(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryKeyHoweverTheFileWasSaved(t *testing.T) {
	want := &Policy{
		Version: 1,
		Secrets: Secrets{
			Settings: detectors.Settings{
				Formats:  "core",
				Patterns: []detectors.Pattern{{Name: "acme-key", Regex: "acme_[a-z0-9]{32}", Tier: detectors.WritePath}},
				Allow:    []detectors.Allow{{Detector: "url-credentials", Regex: "@localhost", Reason: "local default"}},
			},
			ExceptTools: []string{"mcp:vault/*"},
		},
		Servers: map[string]Server{
			"care":  {Command: []string{"node", "server.js"}, Env: map[string]string{"PORT": "8080"}},
			"notes": {URL: "https://notes.example/mcp", Headers: map[string]string{"Authorization": "Bearer ${NOTES_TOKEN}"}},
		},
		Data: Data{Redact: &Redact{
			Config: redact.Config{
				Detectors: []string{"email", "phone"},
				Fields:    []string{"@personal", "部屋"},
				Patterns:  []redact.Pattern{{Name: "staff-no", Regex: `E\d{5}`}},
			},
			Agents: []string{"care-*"}, Tools: []string{"mcp:care/*", "search"}, ExceptTools: []string{"ping"},
			RestoreTo: []Restore{{Tool: "message"}, {Tool: "mcp:notes/send", Grant: redact.Grant{Kinds: []string{"EMAIL"}, Arguments: []string{"to"}}}},
		}},
	}
	text := sample(t)
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	littleEndian, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, saved := range map[string]string{
		"plain": text, "bom and crlf": "\ufeff" + windows, "utf-16le": littleEndian, "utf-16be": bigEndian,
		"document marks": "---\n" + text + "---\n", "quoted version": strings.Replace(text, "1", `"1"`, 1),
		"list of one": strings.Replace(text, "[ping]", "ping", 1),
	} {
		if got := parse(t, saved); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestShortForms(t *testing.T) {
	if got := parse(t, "# nothing yet\n"); !reflect.DeepEqual(got, &Policy{}) {
		t.Errorf("got %+v", got)
	}
	for _, text := range []string{"data:\n  redact:\n", "data: {redact: {}}"} {
		if !parse(t, text).Data.Redact.Covers("any") {
			t.Errorf("%q leaves the guard off", text)
		}
	}
	merged := parse(t, "servers:\n  a: &base {command: [x], env: {K: v}}\n  b: {<<: *base, command: [y]}\n").Servers["b"]
	if merged.Command[0] != "y" || merged.Env["K"] != "v" {
		t.Errorf("got %+v", merged)
	}
}

func TestErrorsGiveTheLineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nsecret:\n  formats: all":                              "line 2: secret is an unknown key; the keys there are data, secrets, servers, version",
		"data:\n  redact:\n    restoreto: [a]":                             "line 3: data.redact.restoreto is an unknown key",
		"secrets:\n  «A20»: x":                                             "line 2: secrets.… is an unknown key",
		"secrets: {}\n\nsecrets: {}":                                       "line 3: secrets is given twice",
		"\nversion: 2":                                                     "line 2: version must be 1",
		"version: «A20»":                                                   "line 1: version must be a whole number",
		"«A20»":                                                            `line 1: the policy must hold "key: value" pairs`,
		"secrets:\n  formats: «A20»":                                       "line 2: secrets.formats must be all or core",
		"secrets:\n  formats: !!int «A20»":                                 "a YAML tag",
		"secrets:\n  formats: *«A20»":                                      "names no YAML anchor",
		"secrets:\n\tformats: all":                                         "line 2: found character that cannot start any token; indent with spaces",
		"secrets:\n  patterns:\n    - name: a\n      regex: («A20»":        "line 4: secrets.patterns[0].regex must be corrected",
		"secrets:\n  patterns:\n    - {name: a, regex: '(«A20»)?'}":        "line 3: secrets.patterns[0].regex matches the empty string",
		"secrets:\n  patterns:\n    - {name: a, regex: \"\\d«A20»\"}":      "single quotation marks",
		"secrets:\n  patterns:\n    - {name: a}":                           "line 3: secrets.patterns[0] needs a name and a regex",
		"secrets:\n  patterns:\n    - {name: jwt, regex: a}":               "line 3: secrets.patterns[0].name must be",
		"secrets:\n  patterns:\n    - {name: a, regex: a, tier: «A20»}":    "line 3: secrets.patterns[0].tier must be write-path or loose",
		"secrets:\n  allow:\n    - {detector: jwt}\n    - {reason: «A20»}": "line 4: secrets.allow[1] would allow everything",
		"secrets:\n  allow:\n    - {detector: «A20»}":                      "line 3: secrets.allow[0].detector names no detector",
		"secrets:\n  allow:\n    - {path: '[«A20»'}":                       "line 3: secrets.allow[0].path is not a valid glob",
		"servers:\n  a__b: {command: [x]}":                                 "line 2: servers.a__b needs another name",
		"servers:\n  a: {}":                                                "line 2: servers.a needs either a command or a url",
		"servers:\n  a:\n    command: node «A20»":                          "line 3: servers.a.command must be a list",
		"servers:\n  a:\n    url: «A20»":                                   "line 3: servers.a.url must start with https://",
		"servers:\n  a:\n    command: [x]\n    headers: {A: «A20»}":        "line 4: servers.a.headers goes with a url",
		"servers:\n  a:\n    command: [x]\n    env: {A: [«A20»]}":          "line 4: servers.a.env.A must be text",
		"data:\n  redact:\n    detectors:\n      - email\n      - «A20»":   "line 5: data.redact.detectors[1] is an unknown detector; choose from email",
		"data:\n  redact:\n    fields: [@personal]":                        "starts with @ in quotation marks",
		"data:\n  redact:\n    fields: ['@persona']":                       "line 3: data.redact.fields[0] is an unknown field",
		"data:\n  redact:\n    fields: name, email":                        "line 3: data.redact.fields must be a list",
		"data:\n  redact:\n    tools: []":                                  "line 3: data.redact.tools is empty",
		"data:\n  redact:\n    restoreTo: [{kinds: [EMAIL]}]":              "line 3: data.redact.restoreTo[0] needs a tool",
		"version: 1\n---\nversion: 1":                                      "line 2: a second YAML document",
		"secrets: {formats: \xe9}":                                         "save it as UTF-8",
	} {
		secrets := fake.New(1)
		_, err := Parse("policy.yaml", []byte(secrets.Expand(text)))
		if err == nil || !strings.HasPrefix(err.Error(), "policy.yaml: ") || !strings.Contains(err.Error(), want) || secrets.Leaked(err.Error()) {
			t.Errorf("%q\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestDiscover(t *testing.T) {
	t.Chdir(t.TempDir())
	if p, err := Discover(""); err != nil || p.Path != "" {
		t.Fatalf("got %+v, %v", p, err)
	}
	if _, err := Discover("missing.yaml"); err == nil {
		t.Error("a named file must exist")
	}
	if err := os.WriteFile(DefaultFile, []byte("secrets: {formats: core}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if p, err := Discover(""); err != nil || p.Path != DefaultFile || p.Secrets.Formats != "core" || len(p.Digest) != 64 {
		t.Fatalf("got %+v, %v", p, err)
	}
	if err := os.Truncate(DefaultFile, MaxSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Discover(""); err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestPIIRulesFollowTheContextGuard(t *testing.T) {
	for text, want := range map[string]int{"": 7, sample(t): 3, "data: {redact: {detectors: []}}": 0} {
		if rules, err := parse(t, text).PIIRules(); err != nil || len(rules) != want {
			t.Errorf("got %d rules, want %d: %v", len(rules), want, err)
		}
	}
}

func TestTools(t *testing.T) {
	p := parse(t, sample(t))
	type verdict struct{ exempt, guarded, restored bool }
	for tool, want := range map[Tool]verdict{
		{Server: "vault", Name: "read"}:                {exempt: true},
		{Server: "care", Name: "list"}:                 {guarded: true},
		{Server: "care", Name: "ping"}:                 {},
		{Server: "care", Name: "ping", Shared: true}:   {guarded: true},
		{Server: "web", Name: "search", Shared: true}:  {guarded: true},
		{Server: "web"}:                                {guarded: true},
		{Server: "web", Name: "message"}:               {restored: true},
		{Server: "web", Name: "message", Shared: true}: {},
		{Server: "notes", Name: "send", Shared: true}:  {restored: true},
		{Server: "web", Name: "mcp:notes/send"}:        {},
		{Server: "web", Name: "mcp:vault/read"}:        {},
	} {
		if got := (verdict{p.Secrets.Exempts(tool), p.Data.Redact.Guards(tool), p.Data.Redact.Restores(tool) != nil}); got != want {
			t.Errorf("%+v: got %+v", tool, got)
		}
	}
	if r := p.Data.Redact; !r.Covers("Care-1") || !r.Covers("") || r.Covers("billing") {
		t.Error("agents are matched wrongly")
	}
}

func TestResolve(t *testing.T) {
	lookup := func(name string) (string, bool) { return "${B}", name == "A" }
	server := Server{Command: []string{"$A", "$${A}"}, Headers: map[string]string{"H": "x ${A}"}}
	got, err := server.Resolve(lookup)
	if err != nil || !reflect.DeepEqual(got.Command, []string{"$A", "${A}"}) || got.Headers["H"] != "x ${B}" || server.Headers["H"] != "x ${A}" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := (Server{URL: "${B}"}).Resolve(lookup); err == nil || !strings.Contains(err.Error(), "variable B") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample(f)))
	f.Add([]byte("servers: &a {b: {<<: [*a, *a]}}\ndata: {redact: {restoreTo: &r [*r]}}"))
	f.Add([]byte("&a {<<: *a}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse("policy.yaml", data)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("an error of several lines: %v", err)
			}
			return
		}
		if _, err := p.PIIRules(); err != nil && !strings.Contains(err.Error(), "empty string") {
			t.Fatalf("accepted, but: %v", err)
		}
	})
}
