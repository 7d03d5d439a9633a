package redact

import (
	"bytes"
	"cmp"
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
	keys  []keyState
	table arrayTable
}

type keyState struct {
	field
	role role
	list listRole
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
		state = keyState{field: own, list: listRoleOf(key.Text)}
	case own.kind == 0:
		state.role = detail
	}
	v.keys = grownTo(v.keys, depth-1)
	v.keys[depth-1] = state
	v.table.enter(depth, v.layer.text, v.offset+key.Start)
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
	path, depth := leaf.Path, len(leaf.Path)
	state := v.lastKey(path)
	isKey := func(depth int) bool { return path[depth-1].Index < 0 }
	switch column, isInCell := v.table.around(path); {
	case state.kind == 0 && column.kind != 0:
		state = keyState{field: column, role: detail}
	case state.list == namesColumn && depth > 2 && isKey(depth) && !isKey(depth-1) && isKey(depth-2):
		if above := v.keys[depth-3].list; above == listsColumns || above == describesColumns {
			// Such objects may describe anything, so they count as a list only if they name a field.
			named := v.parser.classify(leaf.Text)
			v.table.list(v.layer, path[depth-2].Index, depth-2, named)
			v.table.listed = v.table.listed || named.kind != 0
		}
	case state.kind != 0 || depth < 2 || isKey(depth):
	case !isKey(depth - 1):
		state.field = cmp.Or(v.table.cell(v, leaf, isInCell), state.field)
	case state.list == listsColumns:
		v.table.list(v.layer, path[depth-1].Index, depth-1, v.parser.classify(leaf.Text))
		v.table.listed = true
	}
	return state
}
