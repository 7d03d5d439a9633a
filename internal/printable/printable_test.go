package printable

import "testing"

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"notes/日本語 é.md":      "notes/日本語 é.md",
		"a::b ##c":            "a::b ##c",
		"می\u200cخواهم":       "می\u200cخواهم",
		"\x1b[2Jx\r\ny\x7f":   `\x1b[2Jx\r\ny\x7f`,
		"\u009b31m\u202etxt":  `\u009b31m\u202etxt`,
		"a\u2028b\U000e0041":  `a\u2028b\U000e0041`,
		"bad\x9b":             "bad\uFFFD",
		"  ::error::x":        `  \x3a:error::x`,
		"a ##[error] ##vso[x": `a ##\x5berror] ##vso\x5bx`,
	} {
		if got := String(text); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	}
}
