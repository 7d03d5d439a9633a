package redact

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
)

// hit is a range of a piece to mask. Its id is -1 until it is known to be an entry's value.
type hit struct {
	detectors.Span
	id   int32
	kind *kind
}

// maskText masks what the detectors find in a piece, and the values that recur in it.
func (m *masker) maskText(text []byte, p *piece, matches []detectors.Match, quote string) {
	m.hits = m.hits[:0]
	m.addMatches(text, p, matches)
	detected := len(m.hits)
	if !m.noKnown {
		m.recall(m.Vault, text, p)
	}
	if m.lender != nil {
		m.recall(m.lender, text, p)
	}
	if len(m.hits) > max(detected, 1) {
		m.hits = merge(m.hits)
	}
	if len(m.hits) > 0 && p.is(jsonNumber) && (m.hits[0].Start > 0 || m.hits[0].End < len(text)) {
		m.hits = append(m.hits[:0], hit{Span: detectors.Span{End: len(text)}, id: -1, kind: m.hits[0].kind})
	}
	done := 0
	for _, h := range m.hits {
		if h.id < 0 {
			h.id = m.admit(h.Of(text), h.kind, p)
		} else {
			m.err = m.issue(h.id, p.is(jsonNumber))
		}
		if m.err != nil {
			return
		}
		m.defuse(text[done:h.Start], int(p.start)+done)
		m.replace(detectors.Span{Start: int(p.start) + h.Start, End: int(p.start) + h.End}, h.id, p, quote)
		done = h.End
	}
	m.defuse(text[done:], int(p.start)+done)
}

func (m *masker) addMatches(text []byte, p *piece, matches []detectors.Match) {
	for i := range matches {
		found := &matches[i]
		if p.reference && len(bytes.Trim(text, "0123456789")) == 0 && slices.Contains(m.redactor.builtIn, found.Rule.Name) {
			continue
		}
		m.hits = append(m.hits, hit{Span: found.Span, id: -1, kind: m.kind(m.redactor.kinds[found.Rule.Name])})
	}
}

// recall finds a vault's values in a piece.
func (m *masker) recall(from *Vault, text []byte, p *piece) {
	// One kanji can be a whole name, and a long value is not indexed. Either counts if it is all.
	if len(text) > longestRecurring || len(text) == 3 && utf8.RuneCount(text) == 1 && text[0] >= 0xe4 {
		if id := from.find(text); id >= 0 {
			m.addKnown(from, id, detectors.Span{End: len(text)})
			return
		}
	}
	from.words.find(text, &m.offsets, &from.valueTable, func(start, end int, id int32) {
		isSchema := p.is(name) && isSchemaWord(text[start:end])
		if !isSchema && (!p.is(jsonNumber) || start == 0) {
			m.addKnown(from, id, detectors.Span{Start: start, End: end})
		}
	})
}

// isSchemaWord reports whether a key is in lower case. It then stays, even if some "name" was the same.
func isSchemaWord(key []byte) bool {
	for _, c := range key {
		if c-'a' >= 26 && c != '_' {
			return false
		}
	}
	return true
}

func (m *masker) addKnown(from *Vault, id int32, span detectors.Span) {
	found := hit{Span: span, id: id, kind: from.kindOfEntry(id)}
	if from != m.Vault {
		found.id, found.kind = -1, m.kind(found.kind.name)
	}
	m.hits = append(m.hits, found)
}

// merge sorts hits and joins those that overlap, so that no part of either stays readable.
func merge(hits []hit) []hit {
	slices.SortStableFunc(hits, func(a, b hit) int { return a.Start - b.Start })
	merged := hits[:1]
	for _, h := range hits[1:] {
		switch last := &merged[len(merged)-1]; {
		case h.Start >= last.End:
			merged = append(merged, h)
		case h.End > last.End:
			last.End, last.id = h.End, -1
		}
	}
	return merged
}
