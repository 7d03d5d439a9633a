package inspect_test

import (
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/inspect"
)

func TestFormatsAndPatternsSetTheTier(t *testing.T) {
	settings := detectors.Settings{Formats: "core", Patterns: []detectors.Pattern{
		{Name: "acme-key", Regex: "acme_[a-z0-9]{32}"},
		{Name: "whole-value", Regex: `^pin-\d{6}$`, Tier: detectors.Loose},
	}}
	scan, guard := newInspector(t, settings, inspect.Scope{Loose: true}), newInspector(t, settings, inspect.Scope{})
	for template, want := range map[string]string{
		"ghp_«A36»":         "github-token write-path",
		"TOKEN=glpat-«B20»": "gitlab-token loose",
		"sk-or-v1-«H64»":    "openrouter-api-key loose",
		"sk-api-«B119»":     "minimax-api-key loose",
		"use acme_«L32»":    "acme-key write-path",
		`{"a":"pin-«D6»"}`:  "whole-value loose",
	} {
		value := fake.New(1).Expand(template)
		hits := hitsIn(t, scan, "", value)
		if len(hits) != 1 || hits[0].Match.Rule.Name+" "+string(hits[0].Match.Tier) != want {
			t.Errorf("%s: got %+v", template, hits)
		}
		if rejected := len(hitsIn(t, guard, "", value)) > 0; rejected != strings.HasSuffix(want, "write-path") {
			t.Errorf("%s: the guard's scope disagrees", template)
		}
	}
}

func TestBadSettings(t *testing.T) {
	pattern := func(p detectors.Pattern) detectors.Settings {
		return detectors.Settings{Patterns: []detectors.Pattern{p}}
	}
	allow := func(a detectors.Allow) detectors.Settings { return detectors.Settings{Allow: []detectors.Allow{a}} }
	for want, settings := range map[string]detectors.Settings{
		"all or core":         {Formats: "some"},
		"name must":           pattern(detectors.Pattern{Name: "a b", Regex: "a"}),
		"built-in":            pattern(detectors.Pattern{Name: "jwt", Regex: "a"}),
		"write-path or loose": pattern(detectors.Pattern{Name: "a", Regex: "a", Tier: "high"}),
		"RE2":                 pattern(detectors.Pattern{Name: "a", Regex: "(?=a)"}),
		"give it a detector":  allow(detectors.Allow{Reason: "none"}),
		"empty string":        allow(detectors.Allow{Regex: "a|"}),
		"glob":                allow(detectors.Allow{Path: "[a"}),
	} {
		if _, err := inspect.New(settings, inspect.Scope{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAllow(t *testing.T) {
	in := newInspector(t, detectors.Settings{Allow: []detectors.Allow{
		{Detector: "url-credentials", Regex: "postgres:postgres@localhost"},
		{Detector: "jwt", Path: "docs/**"},
		{Path: "*.example"},
	}}, inspect.Scope{})
	for _, c := range []struct {
		template, path string
		want           bool
	}{
		{"postgres://postgres«:»postgres@localhost:5432/app", "", true},
		{"postgres://postgres«:»postgres@db/app", "", false},
		{"«JWT»", "./docs/a/b.md", true},
		{"«JWT»", "", false},
		{"ghp_«A36»", "docs/b.md", false},
		{"ghp_«A36»", "deep/env.example", true},
	} {
		if got := in.Allowed(&hitsIn(t, in, "", fake.New(1).Expand(c.template))[0], c.path); got != c.want {
			t.Errorf("%s in %q: allowed is %v", c.template, c.path, got)
		}
	}
}

func TestMask(t *testing.T) {
	in := newInspector(t, detectors.Settings{Formats: "core", Allow: []detectors.Allow{{Detector: "github-token"}}}, inspect.Scope{})
	for _, template := range []string{
		"ghp_«A36»", "dump_ghp_«A36»_old.db", "tAKIA«U16»", "x/glpat-«B20»/y", "DB_PASSWORD=«A20»1", "«b64:ghp_«A36»»",
		`["a","redis://«:»«A18»@h"]`, "source.sk-ant-api03-«B93»AA.note", "table_«JWT»", "d/postgres:/app«:»«A18»@db/main", "password=«A20»7.json", "ghp_«A36»ghp_«A36»", "keyAIzaSy«B33»_copy",
	} {
		source := fake.New(1)
		masked := in.Mask(source.Expand(template))
		if source.Leaked(masked) || !strings.Contains(masked, "…") || in.Mask(masked) != masked {
			t.Errorf("%s: masked as %q", template, masked)
		}
	}
	for _, name := range []string{"", "mem_«H24»", "source.password", "headers.Authorization", "postgres://app@db/x", "«H8»-«H4»-«H4»-«H4»-«H12»"} {
		if name = fake.New(1).Expand(name); in.Mask(name) != name {
			t.Errorf("%q was changed", name)
		}
	}
}
