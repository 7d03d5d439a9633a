package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/loose"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// MaxEmbedding is the number of times that JSON may stand inside a JSON string.
const MaxEmbedding = 16

// maxField bounds a hit's path, which would otherwise be copied whole for every hit beneath a huge key.
const maxField = 4 << 10

var errTooEmbedded = fmt.Errorf("JSON is embedded in strings more than %d times over", MaxEmbedding)

// Hit is one finding in a value. It holds unmasked data, and is valid as long as the value is.
type Hit struct {
	// Match lies in Text.
	Match detectors.Match
	// Text is the value itself or, in JSON, the decoded key or string.
	Text []byte
	// Field is the field's name followed by the JSON path, as in "source.notes[2]". Mask it.
	Field string
	// Span and Secret are those of Match, in the value as it is written.
	Span, Secret detectors.Span
}

// inspection is the state of one call. They are kept for reuse.
type inspection struct {
	*Inspector
	hits    []Hit
	matches []detectors.Match
	field   string
	// paths holds the place in each of the documents that are open, one inside a string of another.
	paths []jsonwalk.Path
	name  []byte
	err   error
}

var inspections = sync.Pool{New: func() any { return new(inspection) }}

func (in *Inspector) begin(dst []Hit, field string) *inspection {
	s := inspections.Get().(*inspection)
	s.Inspector, s.hits, s.field, s.err = in, dst, field, nil
	s.name = append(s.name[:0], field...)
	return s
}

func (s *inspection) end() ([]Hit, error) {
	hits, err := s.hits, s.err
	s.hits = nil
	inspections.Put(s)
	return hits, err
}

// Value appends the hits in value to dst, in order. A clean value allocates nothing.
//
// JSON is decoded and walked to every key and leaf, JSON inside strings too; anything else is
// text. The name of the field, which may be empty, starts each hit's path and counts as a label:
// the value of a field named "password" is a lead.
//
// An error says that a limit was passed. The hits that were found still stand.
func (in *Inspector) Value(dst []Hit, field string, value []byte) ([]Hit, error) {
	s := in.begin(dst, field)
	s.search(s.name, value)
	return s.end()
}

// Text is like Value for a piece of plain text, which is never taken for JSON.
func (in *Inspector) Text(dst []Hit, field string, text []byte) []Hit {
	s := in.begin(dst, field)
	s.matches = in.engine.Find(s.matches, text)
	s.text(nil, text, s.matches)
	s.matches = s.matches[:0]
	hits, _ := s.end()
	return hits
}

// IsLabel reports whether the name of a field announces a credential.
func (in *Inspector) IsLabel(field string) bool {
	return in.assignment != nil && loose.IsLabel([]byte(field))
}

// search adds the hits of a value that may be JSON. The label is the key or column that holds it.
func (s *inspection) search(label, value []byte) {
	// The matches of the documents further out are still in use.
	outer := len(s.matches)
	s.matches = s.engine.Find(s.matches, value)
	s.value(label, value, s.matches[outer:])
	s.matches = s.matches[:outer]
}

// value is search for a value whose raw bytes are known to have the given matches.
func (s *inspection) value(label, value []byte, raw []detectors.Match) {
	if jsonwalk.Looks(value) {
		everyLeaf := s.mustWalk(value) || s.isLabel(label)
		if !everyLeaf && len(raw) == 0 || s.document(label, value, raw, everyLeaf) {
			return
		}
	}
	s.text(label, value, raw)
}

func (s *inspection) isLabel(label []byte) bool { return s.assignment != nil && loose.IsLabel(label) }

// document adds the hits of JSON, or reports that it has to be read as text. Unless everyLeaf is
// set, it searches only the leaves that a raw match touches.
func (s *inspection) document(label, doc []byte, raw []detectors.Match, everyLeaf bool) bool {
	depth, first := len(s.paths), len(s.hits)
	if depth > MaxEmbedding {
		s.err = errTooEmbedded
		return false
	}
	s.paths = append(s.paths, nil)
	var pair namedValue
	err := jsonwalk.Walk(doc, func(leaf *jsonwalk.Leaf) bool {
		own := pair.labelOf(leaf, label)
		for len(raw) > 0 && raw[0].End <= leaf.Start {
			raw = raw[1:]
		}
		if everyLeaf || len(raw) > 0 && raw[0].Start < leaf.Start+len(leaf.Raw) {
			before := len(s.hits)
			s.paths[depth] = leaf.Path
			s.search(own, leaf.Text)
			s.locate(s.hits[before:], leaf)
			// A key in an array of lines has its body in the leaves after its header.
			goesOn := len(raw) > 0 && raw[0].End > leaf.Start+len(leaf.Raw)
			if last := len(s.hits) - 1; last >= before && goesOn && raw[0].Rule == s.hits[last].Match.Rule {
				s.hits[last].Match.Example = raw[0].Example
			}
		}
		return true
	})
	s.paths = s.paths[:depth]
	if err != nil {
		s.hits = s.hits[:first]
	}
	if errors.Is(err, jsonwalk.ErrTooDeep) {
		s.err = err
	}
	return err == nil
}

// locate moves hits from a leaf's text to its document.
func (s *inspection) locate(hits []Hit, leaf *jsonwalk.Leaf) {
	if len(hits) == 0 {
		return
	}
	offsets := leaf.Offsets()
	// The walker reuses the memory of a decoded leaf.
	var kept, from []byte
	for i := range hits {
		h := &hits[i]
		h.Span.Start, h.Secret.Start = offsets.Raw(h.Span.Start), offsets.Raw(h.Secret.Start)
		h.Secret.End, h.Span.End = offsets.Raw(h.Secret.End), offsets.Raw(h.Span.End)
		if len(leaf.Text) == len(leaf.Raw) {
			continue
		}
		if len(from) == 0 || &from[0] != &h.Text[0] {
			kept, from = bytes.Clone(h.Text), h.Text
		}
		h.Text = kept
	}
}

// text adds the hits of plain text, given its matches.
func (s *inspection) text(label, text []byte, matches []detectors.Match) {
	if len(matches) == 0 && s.assignment != nil && len(label) > 0 {
		if m, ok := loose.Assigned(label, text); ok {
			m.Rule, m.Tier = s.assignment, s.assignment.Tier
			matches = []detectors.Match{m}
		}
	}
	if len(matches) == 0 {
		return
	}
	field := s.path()
	for i := range matches {
		m := &matches[i]
		s.hits = append(s.hits, Hit{Match: *m, Text: text, Field: field, Span: m.Span, Secret: m.Secret})
	}
}

func (s *inspection) path() string {
	if len(s.paths) == 0 {
		return s.field
	}
	path := append(make([]byte, 0, 128), s.field...)
	for _, inner := range s.paths {
		for i, step := range inner {
			// Whole steps only: half of a token in a key would slip past the masking.
			if len(path)+len(step.Key) > maxField {
				return string(append(path, "…"...))
			}
			path = inner[i : i+1].Append(path)
		}
	}
	return string(path)
}

// namedValue follows the members of {"name": "DB_PASSWORD", "value": …}, in which a value's label
// is the string before it.
type namedValue struct{ name []byte }

// labelOf returns the label of a leaf. A document that is one string has the outer label.
func (n *namedValue) labelOf(leaf *jsonwalk.Leaf, outer []byte) []byte {
	switch {
	case leaf.Kind == jsonwalk.Key:
		return nil
	case len(leaf.Path) == 0:
		return outer
	}
	key, name := leaf.Path[len(leaf.Path)-1].Key, n.name
	n.name = leaf.Raw
	if bytes.EqualFold(key, []byte("value")) {
		return name
	}
	return key
}
