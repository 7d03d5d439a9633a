// Package jsonwalk visits the keys and leaves of JSON text, and ties each to its raw bytes.
package jsonwalk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting of objects and arrays that is walked.
const MaxDepth = 1000

// The errors of [Walk]. They never quote the text.
var (
	ErrMalformed = errors.New("not valid JSON")
	ErrTooDeep   = fmt.Errorf("JSON is nested deeper than %d levels", MaxDepth)
)

// Kind is the type of a leaf.
type Kind uint8

// The kinds of leaf. Literal stands for true, false and null.
const (
	Key Kind = iota
	String
	Number
	Literal
)

// Leaf is an object key or a scalar value. It is valid only during the visit.
type Leaf struct {
	Kind Kind
	// Text is the value, without quotation marks and with escapes decoded.
	Text []byte
	// Raw is the same part of the document as written, and Start is its offset.
	Raw   []byte
	Start int
	// Path leads to the value. For a key it leads to the member that the key names.
	Path Path
}

type walker struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	leaf    Leaf
	text    []byte
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

// Looks reports whether text opens like an object, an array or a string, after white space.
func Looks(text []byte) bool {
	for _, c := range text {
		if c > ' ' {
			return c == '{' || c == '[' || c == '"'
		}
	}
	return false
}

// Walk calls visit for every key and leaf of doc, in order, until visit returns false. The document
// may be a sequence of values, as JSON Lines is. Duplicate keys and invalid UTF-8 are kept.
// An error can come after visits, so a caller that then treats doc as text must discard their results.
func Walk(doc []byte, visit func(*Leaf) bool) error {
	w := walkers.Get().(*walker)
	defer walkers.Put(w)
	w.input = *bytes.NewBuffer(doc)
	w.decoder.Reset(&w.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	w.leaf.Path = w.leaf.Path[:0]
	for {
		isLeaf, err := w.next(doc)
		switch {
		case err == nil:
			if isLeaf && !visit(&w.leaf) {
				return nil
			}
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, ErrTooDeep):
			return err
		default:
			return ErrMalformed
		}
	}
}

// next reads one token, keeps the path up to date and reports whether the token is a leaf.
func (w *walker) next(doc []byte) (bool, error) {
	leaf := &w.leaf
	depth := len(leaf.Path)
	container, read := w.decoder.StackIndex(depth)
	start := int(w.decoder.InputOffset())
	if _, err := w.decoder.ReadToken(); err != nil {
		return false, err
	}
	// The decoder has checked what lies between the tokens. To ask it for the start costs a second read.
	for doc[start] <= ' ' || doc[start] == ',' || doc[start] == ':' {
		start++
	}
	end := int(w.decoder.InputOffset())
	if container == '[' {
		leaf.Path[depth-1].Index = int(read)
	}
	switch doc[start] {
	case '{', '[':
		if depth == MaxDepth {
			return false, ErrTooDeep
		}
		leaf.Path = append(leaf.Path, Step{Index: -1})
		return false, nil
	case '}', ']':
		leaf.Path = leaf.Path[:depth-1]
		return false, nil
	case '"':
		leaf.Kind, start, end = String, start+1, end-1
	case 't', 'f', 'n':
		leaf.Kind = Literal
	default:
		leaf.Kind = Number
	}
	leaf.Start = start
	leaf.Raw = doc[leaf.Start:end]
	leaf.Text = leaf.Raw
	escaped := bytes.IndexByte(leaf.Raw, '\\') >= 0
	switch {
	case container == '{' && read%2 == 0:
		if escaped {
			leaf.Text = Unescape(nil, leaf.Raw) // The path outlives the shared buffer.
		}
		leaf.Kind, leaf.Path[depth-1].Key = Key, leaf.Text
	case escaped:
		w.text = Unescape(w.text[:0], leaf.Raw)
		leaf.Text = w.text
	}
	return true, nil
}
