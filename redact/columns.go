package redact

import (
	"bytes"

	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/internal/tabular"
)

// arrayTable follows JSON whose rows are arrays. Their columns are named by the first row, or by a
// list beside them: of strings, or of objects with a name.
type arrayTable struct {
	columns []field
	// depth is that of the key above the names, and listed says that they are no row.
	depth  int
	listed bool
	// waiting has the cells of an object's rows, by column, in case its list of names comes after them.
	waiting      [][]int32
	waitingDepth int
}

// enter takes note of a key, which stands at an offset of the text.
func (t *arrayTable) enter(depth int, text []byte, at int) {
	if depth < t.depth {
		t.columns, t.depth, t.listed = nil, 0, false
	}
	if depth <= t.waitingDepth && (depth < t.waitingDepth || bytes.HasSuffix(trimEnd(text[:max(at-1, 0)]), []byte("{"))) {
		t.waiting, t.waitingDepth = nil, 0
	}
}

// cell returns the field of a value in a row, which is to be the layer's next piece.
func (t *arrayTable) cell(v *leafVisitor, leaf *jsonwalk.Leaf) (found field) {
	depth := len(leaf.Path) - 2
	row, column := leaf.Path[depth].Index, leaf.Path[depth+1].Index
	if row == 0 && !t.listed {
		t.name(column, depth+1, v.parser.classify(leaf.Text))
	} else if column < len(t.columns) {
		found = t.columns[column]
	}
	if depth > 0 && found.kind == 0 && len(leaf.Raw) > 0 && column < tabular.MaxCells {
		if depth != t.waitingDepth {
			t.waiting, t.waitingDepth = nil, depth
		}
		t.waiting = grownTo(t.waiting, column)
		t.waiting[column] = append(t.waiting[column], int32(len(v.layer.pieces)))
	}
	return found
}

// list takes the name of a column from a list of them.
func (t *arrayTable) list(l *layer, column, depth int, named field) {
	t.name(column, depth, named)
	if named.kind == 0 || depth != t.waitingDepth || column >= len(t.waiting) {
		return
	}
	for _, i := range t.waiting[column] {
		if int(i) < len(l.pieces) {
			l.pieces[i].field, l.fields = named, l.fields+1
		}
	}
	t.waiting[column] = nil
}

func (t *arrayTable) name(column, depth int, named field) {
	if column == 0 {
		t.columns, t.depth, t.listed = nil, depth, false
	}
	t.columns = grownTo(t.columns, column)[:column+1]
	t.columns[column] = named
}

// grownTo pads a slice with zeros until it has the index.
func grownTo[T any](items []T, index int) []T {
	return append(items, make([]T, max(index+1-len(items), 0))...)
}

// listRole is what a key says of a table's columns.
type listRole uint8

const (
	listsColumns listRole = iota + 1
	// describesColumns holds objects; a list of strings under such a key is something else.
	describesColumns
	namesColumn
)

func listRoleOf(key []byte) listRole {
	switch string(key) {
	case "columns", "cols", "column_names", "columnNames", "header", "headers", "fields":
		return listsColumns
	case "meta", "metaData", "columnMetadata":
		return describesColumns
	case "name", "Name", "column_name", "columnName":
		return namesColumn
	}
	return 0
}
