package detectors

// Span is the byte range [Start, End) of a text.
type Span struct{ Start, End int }

// Of returns the bytes of text that the span covers.
func (s Span) Of(text []byte) []byte { return text[s.Start:s.End] }

// Overlaps reports whether the spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Match is a rule and a byte range of the text that was searched.
type Match struct {
	Rule *Rule
	// Tier is the rule's, except that whatever appears only after decoding is at most loose.
	Tier Tier
	// Cell is the index of the text among those of [Engine.FindEach].
	Cell int
	// Span covers the whole match: a token, a URL up to its host, a label and its value.
	Span
	// Secret is the part of Span that must not be seen. A check may leave it empty to mean all.
	Secret Span
	// Shown counts the leading bytes of Span that a sample may show.
	Shown int
	// Label is what a sample shows of a value whose key or column lies outside the text.
	Label string
	// Example marks a well-known documentation value, and TestMode a key for a provider's sandbox.
	Example, TestMode bool
	// Expires is the expiry that the credential itself states, in Unix seconds, or 0.
	Expires int64

	decoded *decoded
}

// decoded is a match in the text that an encoded region stands for.
type decoded struct {
	encoding string
	text     []byte
	match    Match
}

// Encoding says how the match was encoded, outermost first, as in "base64" or "percent+base64".
// It is empty for a match in plain sight.
func (m *Match) Encoding() string {
	if m.decoded == nil {
		return ""
	}
	return m.decoded.encoding
}

// Sample returns all that may be shown of a match in text: its public part and an ellipsis.
func (m *Match) Sample(text []byte) string {
	m, text = m.plain(text)
	return m.Label + string(text[m.Start:m.Start+m.Shown]) + "…"
}

// Value returns the secret itself, decoded. It is for keyed fingerprints and never for output.
func (m *Match) Value(text []byte) []byte {
	m, text = m.plain(text)
	return m.Secret.Of(text)
}

// Whole returns all the matched bytes, decoded. It is for allow lists and never for output.
func (m *Match) Whole(text []byte) []byte {
	m, text = m.plain(text)
	return m.Of(text)
}

func (m *Match) plain(text []byte) (*Match, []byte) {
	if m.decoded == nil {
		return m, text
	}
	return &m.decoded.match, m.decoded.text
}
