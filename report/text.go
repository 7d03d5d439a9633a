package report

import (
	"strings"

	"github.com/memsweep/memsweep/detectors"
)

// Masker replaces every secret in a name or message by its sample.
type Masker interface {
	Mask(text string) string
}

// Text is a string that holds no secret. Only [Mask] and [Sample] make one, so a report has no
// room for unmasked input. It is not yet safe for a terminal or for markup: each format escapes it.
type Text struct{ masked string }

// Mask returns what may be shown of text.
func Mask(masker Masker, text string) Text {
	if text == "" {
		return Text{}
	}
	return Text{strings.ToValidUTF8(masker.Mask(text), "\uFFFD")}
}

// Sample returns what may be shown of a match in text.
func Sample(match *detectors.Match, text []byte) Text {
	return Text{strings.ToValidUTF8(match.Sample(text), "\uFFFD")}
}

func (t Text) String() string { return t.masked }

// IsZero reports whether the text is empty.
func (t Text) IsZero() bool { return t.masked == "" }

func (t Text) compare(other Text) int { return strings.Compare(t.masked, other.masked) }
