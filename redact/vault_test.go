package redact

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func restore(t fataler, v *Vault, arguments string, grants ...Grant) string {
	out, _, err := v.Restore([]byte(arguments), grants...)
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func TestRestore(t *testing.T) {
	v := personal(t).NewVault(nil)
	mask(t, v, `{"name":"Al \"Q\" Roe, Jr","dob":19730528,"email":"al@example.com"}`)
	for arguments, want := range map[string]string{
		`{"a": [{"b": "Hi [[PII:NAME:1]]!"}], "n": 9007199254740993}`: `{"a": [{"b": "Hi Al \"Q\" Roe, Jr!"}], "n": 9007199254740993}`,
		`["[[PII:DOB:1]]", "on [[PII:DOB:1]]"]`:                       `[19730528, "on 19730528"]`,
		`{"[[PII:EMAIL:1]]": 1, "[[PII:DOB:1]]": 2}`:                  `{"al@example.com": 1, "19730528": 2}`,
		`"\u005b[PII:EMAIL:1]] [[PII:KIND:n]]"`:                       `"al@example.com [[PII:KIND:n]]"`,
		quote(`{"n":"[[PII:NAME:1]]","d":"[[PII:DOB:1]]"}`):           quote(`{"n":"Al \"Q\" Roe, Jr","d":19730528}`),
		quote("a,b\n[[PII:NAME:1]],\"[[PII:NAME:1]]\"\n"):             quote("a,b\n" + `"Al ""Q"" Roe, Jr","Al ""Q"" Roe, Jr"` + "\n"),
		quote("Hi, Bo\nDear [[PII:NAME:1]], welcome\n"):               quote("Hi, Bo\nDear Al \"Q\" Roe, Jr, welcome\n"),
		quote("Hi, Bo\nsay \"[[PII:NAME:1]]\" to him\n"):              quote("Hi, Bo\nsay \"Al \"Q\" Roe, Jr\" to him\n"),
	} {
		expect(t, restore(t, v, arguments), want)
	}
	if _, restored, _ := v.Restore([]byte(`["[[PII:DOB:1]]", "[[PII:DOB:1]] [[PII:NAME:1]]"]`)); restored != 3 {
		t.Errorf("restored %d", restored)
	}
}

func TestANumberStaysValidInsideCSVInsideJSON(t *testing.T) {
	v, sent := personal(t).NewVault(nil), quote("id,body\n1,\"{\"\"dob\"\":19730528}\"\n")
	masked := mask(t, v, sent)
	expect(t, masked, strings.Replace(sent, "19730528", `\"\"[[PII:DOB:1]]\"\"`, 1))
	expect(t, restore(t, v, masked), sent)
}

func TestGrantsLimitKindsAndArguments(t *testing.T) {
	v := personal(t).NewVault(nil)
	mask(t, v, "al@example.com 4111111111111111")
	grants := []Grant{{Kinds: []string{"email"}, Arguments: []string{"to", "cc"}}, {Arguments: []string{"billing"}}}
	expect(t, restore(t, v, `{"to":["[[PII:EMAIL:1]]"],"billing":{"x":"[[PII:CARD:1]]"}}`, grants...),
		`{"to":["al@example.com"],"billing":{"x":"4111111111111111"}}`)
	for _, arguments := range []string{`{"to":"[[PII:CARD:1]]"}`, `{"url":{"to":"[[PII:EMAIL:1]]"}}`, `{"to":1,"x":"{\"to\":\"[[PII:EMAIL:1]]\"}"}`} {
		if out, _, err := v.Restore([]byte(arguments), grants...); !errors.Is(err, ErrNotGranted) || out != nil {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

type sharedNumbers struct {
	last atomic.Uint64
	err  error
}

func (n *sharedNumbers) Next(string) (uint64, error) { return n.last.Add(1), n.err }

func TestASessionRestoresNothingOfAnother(t *testing.T) {
	r, numbers := personal(t), &sharedNumbers{}
	first, second := r.NewVault(numbers), r.NewVault(numbers)
	old := mask(t, first, `"ann@example.com"`)
	expect(t, mask(t, second, "bo@example.com"), "[[PII:EMAIL:2]]")
	for _, arguments := range []string{old, `"[[PII:EMAIL:02]]"`, `"[[PII:EMAIL:0]]"`, `"[[PII:NAME:2]]"`, `"[[PII:EMAIL:99999999999999999999999]]"`} {
		if _, _, err := second.Restore([]byte(arguments)); !errors.Is(err, ErrUnknownPlaceholder) {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

func TestAServerCannotNameAPlaceholder(t *testing.T) {
	v := personal(t).NewVault(nil)
	mask(t, v, "ann@example.com")
	for _, sent := range []string{
		`"send [[PII:EMAIL:1]]"`, `{"[[PII:EMAIL:1]]":1}`, `["\u005b[PI\u0049\u003aEMAIL:1]]"]`, `{"name":"[[PII:EMAIL:1]]"}`,
		quote(`["\u005b[PII:EMAIL:1]]"]`), `"[[PII:[[PII:EMAIL:1]]:1]]"`, quote("name,[[PII:EMAIL:1]]\na,b\nname,[[PII:EMAIL:1]]\n"),
	} {
		for _, passed := range []string{mask(t, v, sent), string(Defuse([]byte(sent)))} {
			if out := restore(t, v, passed); strings.Contains(out, "ann@") {
				t.Errorf("%s came back as %s", sent, out)
			}
		}
	}
	expect(t, string(Defuse([]byte(`{"name":"bo@example.com [[PII:A:1]]"}`))), `{"name":"bo@example.com [[PII-A:1]]"}`)
}

func TestAFailedCallLeavesTheVaultAsItWas(t *testing.T) {
	numbers := &sharedNumbers{}
	v := personal(t).NewVault(numbers)
	v.maxValues = 2
	mask(t, v, `{"name":"Ann Lee"}`)
	if out, _, err := v.Mask([]byte(`[{"name":"Bo Ek"},{"name":"Cy Ng"}]`)); !errors.Is(err, ErrVaultFull) || out != nil {
		t.Fatalf("got %s, %v", out, err)
	}
	numbers.err = errors.New("disk full")
	if _, _, err := v.Mask([]byte("di@example.com")); !errors.Is(err, numbers.err) {
		t.Fatalf("got %v", err)
	}
	numbers.err = nil
	expect(t, mask(t, v, "Ann Lee, Bo Ek, di@example.com"), "[[PII:NAME:1]], Bo Ek, [[PII:EMAIL:4]]")
	expect(t, mask(t, v, "A full vault still knows di@example.com"), "A full vault still knows [[PII:EMAIL:4]]")
	if _, _, err := v.Restore([]byte(`"[[PII:NAME:2]]"`)); !errors.Is(err, ErrUnknownPlaceholder) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentCalls(t *testing.T) {
	v := personal(t).NewVault(nil)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			for i := range 500 {
				record := fmt.Sprintf(`{"note":"ask Ann Lee%d","name":"Ann Lee%[1]d"}`, i)
				masked, _, err := v.Mask([]byte(record))
				restored, _, _ := v.Restore(masked)
				if err != nil || strings.Contains(string(masked), "Ann") || string(restored) != record || strings.Contains(v.Hide(record), "Ann") {
					t.Errorf("%s became %s and then %s: %v", record, masked, restored, err)
				}
			}
		})
	}
	calls.Wait()
	if len(v.entries) != 500 {
		t.Errorf("%d entries for 500 values", len(v.entries))
	}
}
