package redact

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/memsweep/memsweep/internal/jsonwalk"
)

const byteOrderMark = "\ufeff"

// wholeJSON cuts up a layer that is one JSON value or JSON Lines, and reports whether it is.
func (p *parser) wholeJSON(l *layer, must bool) (bool, error) {
	doc := bytes.TrimPrefix(l.text, []byte(byteOrderMark))
	if !must && !jsonwalk.Looks(doc) {
		return false, nil
	}
	visitor := leafVisitor{parser: p, layer: l, offset: len(l.text) - len(doc)}
	// Scalars in a row are more likely a column of CSV, or a card number after "[1]".
	scalarInRow := false
	err := jsonwalk.Walk(doc, func(leaf *jsonwalk.Leaf) bool {
		if scalarInRow = !must && len(leaf.Path) == 0 && len(bytes.TrimSpace(doc)) != len(leaf.Raw)+len(`""`); !scalarInRow {
			visitor.visit(leaf, jsonString)
		}
		return !scalarInRow
	})
	if errors.Is(err, jsonwalk.ErrTooDeep) || err != nil && must {
		return false, fmt.Errorf("the data cannot be masked: %w", err)
	}
	isJSON := err == nil && !scalarInRow
	if !isJSON {
		*l = layer{text: l.text}
	}
	return isJSON, nil
}

// leafVisitor turns the leaves of JSON into pieces, each with the field that it lies under.
type leafVisitor struct {
	parser *parser
	layer  *layer
	offset int
	// keys has an entry for each step of the path that is a key.
	keys []keyState
	// columns are the fields of rows that are arrays, as named by a header at columnDepth.
	columns     []field
	columnDepth int
	// listed says that the header had a key of its own, so that the first row is data.
	listed bool
}

type keyState struct {
	field
	role role
	// namesColumns is true of a key such as "columns".
	namesColumns bool
}

func (v *leafVisitor) visit(leaf *jsonwalk.Leaf, asString role) {
	switch leaf.Kind {
	case jsonwalk.Key:
		v.enter(leaf)
		// Half the leaves are keys, and in most of them only a user's pattern could match.
		if v.parser.hasPatterns || !isSchemaWord(leaf.Raw) {
			v.layer.add(v.offset+leaf.Start, leaf.Raw, leaf.Text, name, field{})
		}
	case jsonwalk.String:
		under := v.under(leaf)
		v.layer.add(v.offset+leaf.Start, leaf.Raw, leaf.Text, asString|under.role, under.field)
	case jsonwalk.Number:
		under := v.under(leaf)
		v.layer.add(v.offset+leaf.Start, leaf.Raw, leaf.Text, jsonNumber|under.role, under.field)
	case jsonwalk.Literal:
	}
}

func (v *leafVisitor) enter(key *jsonwalk.Leaf) {
	depth := len(key.Path)
	state := v.lastKey(key.Path[:depth-1])
	switch own := v.parser.classify(key.Text); {
	case state.kind == 0:
		state = keyState{field: own, namesColumns: namesColumns(key.Text)}
	case own.kind == 0:
		state.role = detail
	}
	for len(v.keys) < depth {
		v.keys = append(v.keys, keyState{})
	}
	v.keys[depth-1] = state
	if depth < v.columnDepth {
		v.columns, v.columnDepth, v.listed = nil, 0, false
	}
}

func (v *leafVisitor) lastKey(path jsonwalk.Path) keyState {
	for i, step := range slices.Backward(path) {
		if step.Index < 0 {
			return v.keys[i]
		}
	}
	return keyState{}
}

// under returns the state of the key above a value or, in a table of arrays, that of its column.
func (v *leafVisitor) under(leaf *jsonwalk.Leaf) keyState {
	path := leaf.Path
	state := v.lastKey(path)
	if state.kind != 0 || len(path) < 2 || path[len(path)-1].Index < 0 {
		return state
	}
	row, column := path[len(path)-2].Index, path[len(path)-1].Index
	switch {
	case row < 0 && state.namesColumns, row == 0 && !v.listed:
		if column == 0 {
			v.columns, v.columnDepth, v.listed = nil, len(path)-1, row < 0
		}
		for len(v.columns) < column {
			v.columns = append(v.columns, field{})
		}
		v.columns = append(v.columns[:column], v.parser.classify(leaf.Text))
	case row >= 0 && column < len(v.columns):
		state.field = v.columns[column]
	}
	return state
}

func namesColumns(key []byte) bool {
	switch string(key) {
	case "columns", "cols", "column_names", "columnNames", "header", "headers", "fields":
		return true
	}
	return false
}
