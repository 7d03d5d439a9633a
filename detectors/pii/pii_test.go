package pii_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/pii"
)

func newEngine(t testing.TB, names ...string) *detectors.Engine {
	t.Helper()
	rules, err := pii.Rules(names...)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := detectors.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// mark brackets the matches in a text, and names those of any detector but the expected one.
func mark(engine *detectors.Engine, text, expected string) string {
	var out strings.Builder
	done := 0
	for _, m := range engine.Find(nil, []byte(text)) {
		fmt.Fprintf(&out, "%s⟦%s⟧", text[done:m.Start], text[m.Start:m.End])
		if done = m.End; m.Rule.Name != expected {
			out.WriteString(m.Rule.Name)
		}
	}
	return out.String() + text[done:]
}

func unmark(text string) string { return strings.NewReplacer("⟦", "", "⟧", "").Replace(text) }

func TestLines(t *testing.T) {
	data, err := os.ReadFile("testdata/lines.txt")
	if err != nil {
		t.Fatal(err)
	}
	engine, section := newEngine(t), ""
	for want := range strings.SplitSeq(string(data), "\n") {
		if strings.HasPrefix(want, "[") && strings.HasSuffix(want, "]") {
			section = strings.Trim(want, "[]")
		} else if got := mark(engine, unmark(want), section); got != want && section != "" {
			t.Errorf("%s:\n got %s\nwant %s", section, got, want)
		}
	}
}

func TestColourCodesPartWords(t *testing.T) {
	for name, want := range map[string]string{
		pii.Email: "\x1b[1;32m⟦ann@example.com⟧\x1b[0m \x1b[32m⟦bo@example.com⟧",
		pii.Phone: "\x1b[32m⟦090-1111-2222⟧\x1b[0m",
	} {
		if got := mark(newEngine(t), unmark(want), name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestIPIsOptIn(t *testing.T) {
	const want = "⟦203.0.113.245⟧. ⟦198.51.100.7⟧:8443 ⟦10.0.0.1⟧-⟦10.0.0.9⟧/24 v1.2.3.4 1.2.3.4.5 256.1.1.1 10.0.22631.4461 version 1.2.3.4"
	if got := mark(newEngine(t, pii.IP), unmark(want), pii.IP); got != want {
		t.Errorf("got %s", got)
	}
	if got := mark(newEngine(t), unmark(want), ""); got != unmark(want) {
		t.Errorf("by default: %s", got)
	}
}

func TestExamplesMatchWholeAndShowNothing(t *testing.T) {
	engine := newEngine(t, pii.Names()...)
	rules, _ := pii.Rules(pii.Names()...)
	for _, rule := range rules {
		for _, example := range rule.Examples {
			text := []byte(example)
			found := engine.Find(nil, text)
			if len(found) != 1 || found[0].Rule.Name != rule.Name || found[0].End != len(text) || found[0].Sample(text) != "…" {
				t.Errorf("%s: %s", rule.Name, mark(engine, example, rule.Name))
			}
		}
	}
}

func TestUnknownNameListsTheKnown(t *testing.T) {
	if _, err := pii.Rules("mail"); err == nil || !strings.Contains(err.Error(), "email, credit-card") {
		t.Errorf("got %v", err)
	}
}

// withMod11 appends a check digit, by the weights as they are published.
func withMod11(body string, weights ...int) string {
	sum := 0
	for i, weight := range weights {
		sum += int(body[i]-'0') * weight
	}
	if sum%11 < 2 {
		return body + "0"
	}
	return body + fmt.Sprint(11-sum%11)
}

func TestOnlyTheRightCheckDigitMatches(t *testing.T) {
	for name, number := range map[string]struct {
		body     string
		complete func(string) string
	}{
		pii.MyNumber: {`[3-9]0[1-9]\d{8}`, func(s string) string { return withMod11(s, 6, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2) }},
		pii.CPF: {`\d{7}01`, func(s string) string {
			return withMod11(withMod11(s, 10, 9, 8, 7, 6, 5, 4, 3, 2), 11, 10, 9, 8, 7, 6, 5, 4, 3, 2)
		}},
		pii.CNPJ: {`[3-9A-Z][0-9A-Z]{9}01`, func(s string) string {
			return withMod11(withMod11(s, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2), 6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)
		}},
		pii.CreditCard: {`(4\d|5[1-5]|65)\d{13}`, func(s string) string {
			sum := 0
			for i, digit := range s {
				worth := int(digit-'0') << (1 - i%2)
				sum += worth/10 + worth%10
			}
			return s + fmt.Sprint(sum*9%10)
		}},
	} {
		engine := newEngine(t, name)
		rapid.Check(t, func(t *rapid.T) {
			right := number.complete(rapid.StringMatching(number.body).Draw(t, "body"))
			for digit := '0'; digit <= '9'; digit++ {
				text := right[:len(right)-1] + string(digit)
				if found := len(engine.Find(nil, []byte("番号は"+text+"です"))) == 1; found != (text == right) {
					t.Fatalf("%s: found %s: %v", name, text, found)
				}
			}
		})
	}
}

func TestUUIDsAndTimestampsStay(t *testing.T) {
	engine := newEngine(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`\d{7}[\da]-\d{4}-4\d{3}-[89a]\d{3}-\d{12}|1[5-9]\d{8}(\d{3}){0,3}|\d{1,3}\.\d{9,17}|`+
			`20\d\d0[1-9]1\d1\d[0-5]\d([0-5]\d)?|20\d\d-0[1-9]-0[1-9][T ]0\d:0\d:0\d(\.\d{3,9})? ?\+0\d:?00`).Draw(t, "text")
		if got := mark(engine, text, ""); got != text {
			t.Fatal(got)
		}
	})
}

func FuzzFind(f *testing.F) {
	f.Add("TEL(03)6854-4278 ＋８１　９０－８６５５－６６４５ a%40b.co 〒153-0387 12.ABC.345/01DE-35 \x1b[1ma@1.2.co")
	engine := newEngine(f, pii.Names()...)
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range engine.Find(nil, []byte(text)) {
			if m.Start >= m.End || m.End > len(text) || strings.ContainsAny(text[m.Start:m.End], "\"\\,;\t\r\n") {
				t.Fatalf("%s matched %v", m.Rule.Name, m.Span)
			}
		}
	})
}
