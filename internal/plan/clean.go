package plan

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/strict"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/internal/unpack"
	"github.com/memsweep/memsweep/sources"
)

const (
	// removed stands where a credential was.
	removed = "[removed]"
	// A removal can bring two stretches together that make a new hit, so cleaning repeats.
	maxRounds = 4
	// From minEcho bytes on, a value is also removed where it recurs as a word without its label,
	// and from minInWord on, inside longer words too.
	minEcho, minInWord = 4, 8
)

// replacement returns the arguments of a remember that supersedes a memory, or nil if there can be none.
func replacement(in *inspect.Inspector, view *stores.View, record stores.Record, id string) *Arguments {
	c := cleaner{inspector: in, values: map[string]bool{}}
	unpacker := unpack.New(in)
	for i, value := range record {
		hits, err := unpacker.Value(nil, view.Names[i], value)
		if err != nil {
			return nil
		}
		c.learn(hits)
	}
	value := func(name string) []byte {
		if i := view.Column(name); i >= 0 {
			return record[i]
		}
		return nil
	}
	scope, _ := view.Scope(record)
	kind, _ := view.Kind(record)
	content := c.clean(value("content"))
	// A memory in another scope would have other readers.
	if content == "" || !c.isClean(scope) || !c.isClean(kind) {
		return nil
	}
	return &Arguments{
		Content: content, Kind: string(kind), Scope: string(scope),
		Verbatim: c.clean(stores.Member(value("source"), "verbatim")),
		Links:    []Link{{Type: "supersedes", Dst: id}},
	}
}

// cleaner removes the credentials from the texts of one memory. The allow list spares none, since
// the server's guard may not share it.
type cleaner struct {
	inspector *inspect.Inspector
	// values are the secrets that any field of the memory holds.
	values map[string]bool
	long   *strings.Replacer
}

func (c *cleaner) learn(hits []inspect.Hit) {
	for i := range hits {
		match := &hits[i].Match
		if value := match.Value(hits[i].Text); !match.Example && len(value) >= minEcho && !repeatsUser(&hits[i]) {
			c.values[string(value)] = true
		}
	}
}

// repeatsUser recognises a URL whose password equals its user name, a word that the text needs.
func repeatsUser(hit *inspect.Hit) bool {
	m := &hit.Match
	return m.Rule.Name == strict.URLCredentials && m.Encoding() == "" &&
		bytes.Contains(hit.Text[m.Start:m.Secret.Start], m.Secret.Of(hit.Text))
}

// clean returns text without its credentials, or nothing if that fails or leaves no words.
func (c *cleaner) clean(text []byte) string {
	if !utf8.Valid(text) || unpack.Needed(sources.TextCell, text) {
		return ""
	}
	for round := range maxRounds {
		hits, ok := c.find(text)
		if !ok {
			break
		}
		// At first a label stays, for what it tells. If it makes a lead even so, it goes too.
		cleaned := []byte(c.withoutEchoes(cut(text, hits, round > 0)))
		if len(hits) == 0 && bytes.Equal(cleaned, text) {
			if !strings.ContainsFunc(strings.ReplaceAll(string(text), removed, ""), unicode.IsLetter) {
				break
			}
			// A token inside a longer word is no finding, but the plan must not print it either.
			if c.inspector.Mask(string(text)) != string(text) {
				break
			}
			return string(text)
		}
		text = cleaned
	}
	return ""
}

// find returns the hits in text as a scan sees them or, if there are none, in its raw bytes.
func (c *cleaner) find(text []byte) (hits []inspect.Hit, ok bool) {
	hits, err := c.inspector.Value(nil, "", text)
	if len(hits) == 0 {
		hits = c.inspector.Text(nil, "", text)
	}
	return hits, err == nil
}

func (c *cleaner) isClean(text []byte) bool {
	hits, ok := c.find(text)
	return ok && len(hits) == 0 && utf8.Valid(text)
}

// withoutEchoes removes the memory's secrets where they stand without what gave them away.
func (c *cleaner) withoutEchoes(text []byte) string {
	if c.long == nil {
		// The replacer prefers earlier pairs, so a value beats its own beginning.
		longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
		var pairs []string
		for _, value := range slices.SortedFunc(maps.Keys(c.values), longestFirst) {
			if len(value) >= minInWord {
				pairs = append(pairs, value, removed)
			}
		}
		c.long = strings.NewReplacer(pairs...)
	}
	var kept strings.Builder
	for rest := c.long.Replace(string(text)); rest != ""; {
		end := strings.IndexFunc(rest[1:], unicode.IsSpace) + 1
		word := rest[:cmp.Or(end, len(rest))]
		rest = rest[len(word):]
		for _, marks := range [...]string{" \t\r\n", " \t\r\n.,:;\"'`()", " \t\r\n.,:;\"'`()!?*"} {
			if bare := strings.Trim(word, marks); c.values[bare] {
				word = strings.Replace(word, bare, removed, 1)
			}
		}
		kept.WriteString(word)
	}
	return kept.String()
}

// cut replaces the hits' secrets, or with whole all that they match.
func cut(text []byte, hits []inspect.Hit, whole bool) []byte {
	var kept []byte
	at := 0
	for i := range hits {
		hit := &hits[i]
		span, mark := hit.Secret, removed
		switch {
		case hit.Span.End <= at:
			continue
		// The characters beside the secret share bits with it, and the rest could not be decoded anyway.
		case strings.HasPrefix(hit.Match.Encoding(), "base64"):
			span.Start = len(bytes.TrimRightFunc(text[:hit.Span.Start], isBase64))
			span.End = len(text) - len(bytes.TrimLeft(bytes.TrimLeftFunc(text[hit.Span.End:], isBase64), "="))
		case hit.Match.Encoding() != "", whole:
			span = hit.Span
		// Any stand-in would be a password again, so it goes with its colon.
		case hit.Match.Rule.Name == strict.URLCredentials && span.Start > 0 && text[span.Start-1] == ':':
			span, mark = detectors.Span{Start: span.Start - 1, End: span.End}, ""
		}
		if span.Start >= at {
			kept = append(append(kept, text[at:span.Start]...), mark...)
		}
		at = max(at, span.End)
	}
	return append(kept, text[at:]...)
}

func isBase64(r rune) bool { return r < utf8.RuneSelf && r != '.' && detectors.IsRunByte(byte(r)) }
