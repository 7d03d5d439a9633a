package guard_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/strict"
	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/internal/fake"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

func newGuard(t testing.TB, settings detectors.Settings) *guard.Guard {
	t.Helper()
	g, err := guard.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func rejection(t *testing.T, err error) *guard.Error {
	t.Helper()
	found, ok := errors.AsType[*guard.Error](err)
	if !ok {
		t.Fatalf("not a rejection: %v", err)
	}
	return found
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func TestTheFirstFieldWithASecretIsNamed(t *testing.T) {
	g, secrets := newGuard(t, detectors.Settings{}), fake.New(1)
	secret := secrets.Expand("ghp_«A36»")
	source, entities := []byte(`{"notes":["a","b","`+secret+`"]}`), []string{"Ann", secret}
	for field, err := range map[string]error{
		"content":          g.CheckWrite(guard.Write{Content: secret, Verbatim: secret, Source: source, Entities: entities}),
		"verbatim":         g.CheckWrite(guard.Write{Verbatim: secret, Source: source, Entities: entities}),
		"source.notes[2]":  g.CheckWrite(guard.Write{Source: source, Entities: entities}),
		"entities[1].name": g.CheckWrite(guard.Write{Entities: entities}),
		"reason":           g.CheckChallenge(secret, secret),
		"evidence":         g.CheckChallenge("out of date", secret),
		"body.dst":         g.CheckJSON("", []byte(`{"body":`+quote(`{"dst":"\u0067`+secret[1:]+`"}`)+`}`)),
		secret[:6] + "…":   g.CheckJSON("", []byte(`{"`+secret+`":1}`)),
	} {
		got := rejection(t, err)
		var body struct {
			Error struct{ Code, Message string }
		}
		if err := json.Unmarshal(got.Body(), &body); err != nil {
			t.Fatal(err)
		}
		if got.Field != field || got.Detector != guard.GitHubToken || secrets.Leaked(string(got.Body())) ||
			body.Error.Code != "validation_failed" || !strings.HasPrefix(body.Error.Message, "secret_content_rejected: "+field+" contains") {
			t.Errorf("%s: %s", field, got.Body())
		}
	}
}

func TestLeadsPersonalDataAndRandomStringsPass(t *testing.T) {
	g := newGuard(t, detectors.Settings{})
	for _, template := range []string{
		"", "ann@example.com, +44 20 7946 0318, 4111 1111 1111 1111", "commit «H40», id «A48»", "the password is «A12»",
		"«b64:ghp_«A36»»", "postgres://db.example/app", "[[SECRET:JWT]]",
	} {
		if err := g.CheckWrite(guard.Write{Content: fake.New(1).Expand(template)}); err != nil {
			t.Errorf("%s: %v", template, err)
		}
	}
}

func TestWhatCannotBeCheckedIsRefused(t *testing.T) {
	g := newGuard(t, detectors.Settings{})
	deep := []byte(strings.Repeat("[", jsonwalk.MaxDepth+1) + strings.Repeat("]", jsonwalk.MaxDepth+1))
	out, _, err := g.Conceal(deep)
	for _, err := range []error{err, g.CheckJSON("source", deep)} {
		if got := rejection(t, err); !strings.HasPrefix(got.Message, guard.UncheckedPrefix) || got.Detector != "" || out != nil {
			t.Errorf("got %+v", got)
		}
	}
}

func TestEveryFormatIsConcealedAndCannotBeWrittenBack(t *testing.T) {
	g := newGuard(t, detectors.Settings{})
	for _, rule := range strict.Rules() {
		for _, example := range rule.Examples {
			secrets := fake.New(1)
			text := "use " + secrets.Expand(example) + " here"
			for _, value := range []string{text, `[9007199254740993, ` + quote(text) + `]`, `{"a":` + quote(`{"b":`+quote(text)+`}`) + `}`} {
				out, found, err := g.Conceal([]byte(value))
				if err != nil || found[rule.Name] != 1 || json.Valid(out) != json.Valid([]byte(value)) || !strings.Contains(string(out), " here") {
					t.Errorf("%s: %s, %v, %v", example, out, found, err)
				}
				// A URL keeps its host, and so do a few formats their account's id.
				if secrets.Leaked(string(out)) && !strings.Contains(example, "://") {
					t.Errorf("%s: %s", example, out)
				}
				if g.CheckCall("", out) == nil {
					t.Errorf("%s was let back in", out)
				}
			}
		}
	}
}

func TestConcealChangesOnlyTheSecret(t *testing.T) {
	g := newGuard(t, detectors.Settings{
		Patterns: []detectors.Pattern{{Name: "door.pin", Regex: `77\d{4}`}},
		Allow:    []detectors.Allow{{Regex: "@localhost"}},
	})
	for template, want := range map[string]string{
		"postgres://app:«A20»@db.example/app":    "postgres://app:[[SECRET:URL_CREDENTIALS]]@db.example/app",
		`{"pin": 1771234.5, "text": "a 771234"}`: `{"pin": "[[SECRET:DOOR_PIN]]", "text": "a [[SECRET:DOOR_PIN]]"}`,
		"pin 771234":                             "pin [[SECRET:DOOR_PIN]]",
		"redis://app:«A20»@localhost":            fake.New(1).Expand("redis://app:«A20»@localhost"),
	} {
		if out, _, err := g.Conceal([]byte(fake.New(1).Expand(template))); err != nil || string(out) != want {
			t.Errorf("got %s, %v", out, err)
		}
	}
}

func TestAKeyIsConcealedHoweverItsLinesAreListed(t *testing.T) {
	g, secrets := newGuard(t, detectors.Settings{}), fake.New(1)
	body := []string{secrets.Expand("MII«A30»/«A30»"), secrets.Expand("«A31»+«A32»"), secrets.Expand("Q«A9»==")}
	lines := slices.Concat([]string{secrets.Expand("-----BEGIN «KEY»-----")}, body, []string{secrets.Expand("-----END «KEY»-----"), "Kept"})
	each := func(format, separator string) string {
		var all []string
		for i, line := range lines {
			all = append(all, fmt.Sprintf(format, 1000+i, line))
		}
		return strings.Join(all, separator)
	}
	rows := "[" + each(`{"lineNumber":%d,"last":true,"text":%q}`, ",") + "]"
	for _, doc := range []string{
		"[" + each("%[2]q", ", ") + "]", rows, quote(rows),
		strings.NewReplacer("/", `\/`, "+", `\u002B`).Replace(rows),
		quote(each("Keys/id_rsa:%d:%s", "\n")), quote(each("%6d\t%s", "\n")),
	} {
		out, _, err := g.Conceal([]byte(doc))
		shows := func(line string) bool { return strings.Contains(string(out), line[:min(len(line), 20)]) }
		if err != nil || !json.Valid(out) || slices.ContainsFunc(body, shows) || !shows("Kept") ||
			strings.Count(string(out), "lineNumber") != strings.Count(doc, "lineNumber") {
			t.Errorf("%s\nbecame %s, %v", doc, out, err)
		}
	}
}

func TestMarkers(t *testing.T) {
	g := newGuard(t, detectors.Settings{Allow: []detectors.Allow{{Regex: "SECRET"}}})
	for _, arguments := range []string{`{"a":"x [[SECRET:JWT]]"}`, `{"a":"\u005b[SECRET:github-token]]"}`} {
		if got := rejection(t, g.CheckCall("", []byte(arguments))); got.Detector != guard.MarkerDetector || got.Field != "a" {
			t.Errorf("got %+v", got)
		}
	}
	if err := g.CheckCall("", []byte(`{"a":"markers look like [[SECRET:<DETECTOR>]]"}`)); err != nil {
		t.Error(err)
	}
}

func cleanWrite() guard.Write {
	const sentence = "The deploy failed twice because the cache was cold, so warm it before the next release. "
	return guard.Write{
		Content: strings.Repeat(sentence, 12)[:950], Verbatim: "warm it first",
		Source: []byte(`{"tool":"claude-code","turn":12}`), Entities: []string{"deploy cache", "release"},
	}
}

func BenchmarkCleanWrite(b *testing.B) {
	g, write := newGuard(b, detectors.Settings{}), cleanWrite()
	b.ReportAllocs()
	for b.Loop() {
		if err := g.CheckWrite(write); err != nil {
			b.Fatal(err)
		}
	}
}
