package main

import (
	"strings"
	"testing"
)

func TestRedactReadsUnicodeAndRefusesTheRest(t *testing.T) {
	for input, want := range map[string]string{
		"\ufeffa名": "\ufeffa名", "\xff\xfea\x00\x0d\x54": "a名", "\xfe\xff\x00a\x54\x0d": "a名", "cut \xe5\x90": "cut \xe5\x90",
		"endere\xe7o,x": "", "a\x00b\x00": "",
	} {
		if got, err := readText(strings.NewReader(input)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", input, got, err)
		}
	}
}
