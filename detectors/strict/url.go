package strict

import (
	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// documentedPasswords are what manuals write in a password's place.
const documentedPasswords lex.Words = " password pass passwd pwd pw secret mypassword mypass mysecret mysecretpassword" +
	" yourpassword changeme example token bar senha p "

func urlProbe(embedded bool) detectors.Probe {
	// The second anchor is how some JSON writers spell the first.
	anchors := []string{"://", `:\/\`}
	if embedded {
		anchors[0] = ":/" // A URL that has become a path has lost a slash.
	}
	return detectors.Probe{Anchors: anchors, Check: matchURL}
}

func matchURL(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	u, ok := lex.ReadURL(text, at, false)
	if !ok {
		return dst, at // The next candidate has a slash, which is where reading stopped at the latest.
	}
	password := detectors.Span{Start: u.Password, End: u.Host - 1}
	return append(dst, detectors.Match{
		Span:    detectors.Span{Start: u.Scheme, End: u.End},
		Secret:  password,
		Shown:   u.User - u.Scheme,
		Example: documentedPasswords.Has(password.Of(text)),
	}), u.Host
}
