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
	// isPersonal says that one of the columns is masked.
	isPersonal bool
	// rowStep is the place in a path of the index of a row. A key above depth ends the table.
	rowStep, depth int
	// listed says that the names are no row, and open that their object has not ended.
	listed, open bool
	// waiting has the cells of an object's rows, by column, in case its list of names comes after them.
	waiting     [][]int32
	waitingStep int
}

// enter takes note of a key, which stands at an offset of the text.
func (t *arrayTable) enter(depth int, text []byte, at int) {
	leaves := func(object int) bool {
		return depth < object || depth == object && bytes.HasSuffix(trimEnd(text[:max(at-1, 0)]), []byte("{"))
	}
	if depth < t.depth {
		t.start(0, 0)
	}
	t.open = t.open && !leaves(t.rowStep)
	if leaves(t.waitingStep) {
		t.waiting, t.waitingStep = nil, 0
	}
}

// around returns the column whose cell is a list or an object that holds the value at a path.
func (t *arrayTable) around(path jsonwalk.Path) (column field, isInCell bool) {
	if len(t.columns) == 0 || len(path) <= t.rowStep+2 {
		return field{}, false
	}
	row, at := path[t.rowStep].Index, path[t.rowStep+1].Index
	if row < 0 || row == 0 && !t.listed || at < 0 || at >= len(t.columns) {
		return field{}, false
	}
	return t.columns[at], true
}

// cell returns the field of a value in a row, which is to be the layer's next piece.
func (t *arrayTable) cell(v *leafVisitor, leaf *jsonwalk.Leaf, isInCell bool) (found field) {
	step := len(leaf.Path) - 2
	row, column := leaf.Path[step].Index, leaf.Path[step+1].Index
	switch {
	case isInCell && !t.listed && t.isPersonal:
	case row == 0 && !t.listed:
		// A header may start with a null, which is not visited.
		if len(t.columns) == 0 || column < len(t.columns) || step != t.rowStep {
			t.start(step, step+1)
		}
		t.name(column, v.parser.classify(leaf.Text))
	case column < len(t.columns):
		found = t.columns[column]
	}
	if found.kind == 0 && len(leaf.Raw) > 0 {
		t.wait(leaf.Path, len(v.layer.pieces))
	}
	return found
}

func (t *arrayTable) wait(path jsonwalk.Path, piece int) {
	step := len(path) - 2
	for step > 0 && path[step-1].Index >= 0 {
		step--
	}
	column := path[step+1].Index
	if step == 0 || column >= tabular.MaxCells || t.waitingStep != 0 && step > t.waitingStep {
		return
	}
	if step != t.waitingStep {
		t.waiting, t.waitingStep = nil, step
	}
	t.waiting = grownTo(t.waiting, column)
	t.waiting[column] = append(t.waiting[column], int32(piece))
}

// list takes the name of a column from a list of them. All the lists of one object count.
func (t *arrayTable) list(l *layer, column, depth int, named field) {
	if !t.open || depth != t.depth {
		t.start(depth, depth)
		t.open = true
	}
	t.name(column, named)
	if named.kind == 0 || depth != t.waitingStep || column >= len(t.waiting) {
		return
	}
	for _, i := range t.waiting[column] {
		if int(i) < len(l.pieces) {
			l.pieces[i].field, l.fields = named, l.fields+1
		}
	}
	t.waiting[column] = nil
}

func (t *arrayTable) start(rowStep, depth int) {
	t.columns, t.rowStep, t.depth = nil, rowStep, depth
	t.listed, t.open, t.isPersonal = false, false, false
}

func (t *arrayTable) name(column int, named field) {
	if t.columns = grownTo(t.columns, column); t.columns[column].kind == 0 {
		t.columns[column] = named
	}
	t.isPersonal = t.isPersonal || named.kind != 0
}

// grownTo pads a slice with zeros until it has the index.
func grownTo[T any](items []T, index int) []T {
	if index < len(items) {
		return items
	}
	return append(items, make([]T, index+1-len(items))...)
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
