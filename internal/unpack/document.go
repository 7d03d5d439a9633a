package unpack

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// document is the JSON form of a binary tree of values.
type document struct {
	json []byte
	// blobs are the values that JSON cannot carry. Each stands in json as null.
	blobs []innerBlob
	path  jsonwalk.Path
	// blurred is set if a letter or digit was taken for a number, and so may have been cut off a token.
	blurred bool
	err     error
}

type innerBlob struct {
	path jsonwalk.Path
	data []byte
}

func (d *document) reset() { d.json, d.blobs, d.path = d.json[:0], nil, d.path[:0] }

// allows reports whether a value may lie at the given depth, and notes the error if not.
func (d *document) allows(depth int) bool {
	if depth > jsonwalk.MaxDepth {
		d.err = jsonwalk.ErrTooDeep
	}
	return d.err == nil
}

func (d *document) addString(text []byte) {
	// The only error is for invalid UTF-8, which is replaced and is no part of any secret's format.
	d.json, _ = jsontext.AppendQuote(d.json, text)
}

func (d *document) addBlob(data []byte) {
	d.json = append(d.json, "null"...)
	d.blobs = append(d.blobs, innerBlob{slices.Clone(d.path), data})
}
