package stores

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/sources"
)

// Document reads JSON objects as records, with their members for columns. It reuses its memory, so
// it is not safe for concurrent use. The zero value is ready.
type Document struct {
	View   *View
	Record Record

	table   *sources.Table
	names   [][]byte
	ends    []int
	input   bytes.Buffer
	decoder jsontext.Decoder
}

// Read sets View and Record for a document of the file. A string member is decoded, and any other
// is left as written. A damaged object keeps the members before the damage; other values have none.
func (d *Document) Read(table *sources.Table, doc []byte) {
	d.split(doc)
	// Neighbouring records mostly have the same members.
	if d.table == table && slices.EqualFunc(d.View.Names, d.names, func(a string, b []byte) bool { return a == string(b) }) {
		return
	}
	names := make([]string, len(d.names))
	for i, name := range d.names {
		names[i] = string(name)
	}
	d.table, d.View = table, OfMembers(table, names)
}

// ColumnAt returns the index of the member that holds the document's byte at offset, or -1.
func (d *Document) ColumnAt(offset int) int {
	if i, _ := slices.BinarySearch(d.ends, offset+1); i < len(d.ends) {
		return i
	}
	return -1
}

func (d *Document) split(doc []byte) {
	d.names, d.ends, d.Record = d.names[:0], d.ends[:0], d.Record[:0]
	d.input = *bytes.NewBuffer(doc)
	d.decoder.Reset(&d.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, err := d.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return
	}
	for d.decoder.PeekKind() == '"' {
		name, named := d.next(doc)
		value, ok := d.next(doc)
		if !named || !ok {
			return
		}
		d.names, d.ends = append(d.names, name), append(d.ends, int(d.decoder.InputOffset()))
		d.Record = append(d.Record, value)
	}
}

func (d *Document) next(doc []byte) (value []byte, ok bool) {
	token, err := d.decoder.ReadValue()
	if err != nil {
		return nil, false
	}
	end := int(d.decoder.InputOffset())
	value = doc[end-len(token) : end]
	switch token.Kind() {
	case 'n':
		return nil, true
	case '"':
		if value = value[1 : len(value)-1]; bytes.IndexByte(value, '\\') >= 0 {
			value = jsonwalk.Unescape(nil, value)
		}
	}
	return value, true
}

// Member returns the string or number that a JSON object has under a name, or nil.
func Member(object []byte, name string) (value []byte) {
	// Whatever stands before a fault in the JSON is as good as the rest.
	_ = jsonwalk.Walk(object, func(leaf *jsonwalk.Leaf) bool {
		scalar := leaf.Kind == jsonwalk.String || leaf.Kind == jsonwalk.Number
		if scalar && len(leaf.Path) == 1 && leaf.Path[0].Index < 0 && string(leaf.Path[0].Key) == name {
			value = bytes.Clone(leaf.Text)
		}
		return value == nil
	})
	return value
}
