// Package stores recognises the tables and exports of common memory stores by their columns.
//
// Recognition only adds meaning to a finding: which id, which scope, which state. It never decides
// what is scanned. All that is known of the stores is the one table in layouts.go.
package stores

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// Reference is the store whose MCP tools can forget and supersede a memory.
const Reference = "reference"

const unknownRemedy = "the store is not recognised; remove the text with the program that wrote it"

// layout describes one kind of record.
//
// Its fields refer to values by name: "scope" is a column, "payload.user_id" is a member of a JSON
// column or the result of a lookup in that table, and "key:bubbleId" is the part of the column that
// lies between that prefix and the next colon. Columns that are absent count as null.
type layout struct {
	store string
	// table is the usual name. It must match unless anyName is set; a file goes by its base name.
	table   string
	anyName bool
	// filesOnly keeps a layout that asks for little from claiming database tables.
	filesOnly bool
	// has lists the columns that must be there.
	has []string

	// id lists the columns that the store's API takes. If it is empty, or null in a row, the key serves.
	id []string
	// scope lists alternatives: the first that is set counts.
	scope   []string
	kind    string
	lookups []sources.Lookup

	history     bool
	invalidated []test
	// credentials are the columns that are meant to hold them.
	credentials []cells
	encrypted   []cells
	// derived are the fields that the store computes from others in the row.
	derived []string
	// pair is set where one column names the value in another.
	pair pair
	// index names a full-text table that copies these rows, if its name does not give that away.
	index string

	// remedy tells the owner how to remove such a record. It is empty where a plan's calls do.
	remedy string
}

// test holds if a value matches the glob or, with no glob, if it is set: not null, empty, 0 or false.
type test struct{ value, glob string }

// cells are those of a column, in the rows that pass the test if there is one.
type cells struct {
	column string
	where  test
}

type pair struct{ name, value string }

// recognise returns the first layout that fits. The last one fits everything.
func recognise(table string, file bool, columns []string) *layout {
	lacks := func(name string) bool { return indexOf(columns, name) < 0 }
	for i := range layouts {
		l := &layouts[i]
		if (l.anyName || sameName(l.table, table)) && (file || !l.filesOnly) && !slices.ContainsFunc(l.has, lacks) {
			return l
		}
	}
	return &layouts[len(layouts)-1]
}

// Remedy tells how to remove a record from a table or file. It is empty for the memories of the
// [Reference] store, which have tools for that.
func Remedy(origin *report.Origin) string {
	name := usualName(origin.Source.String(), origin.Table.String())
	best := -1
	for i := range layouts {
		switch l := &layouts[i]; {
		case l.store != origin.Store, l.store == "" && l.remedy == "":
		case l.table != "" && sameName(l.table, name):
			return l.remedy
		case l.store == "":
		// A partition's name starts with that of its table.
		case best < 0, l.table != "" && strings.HasPrefix(name, l.table+"_"):
			best = i
		}
	}
	if best < 0 {
		return unknownRemedy
	}
	return layouts[best].remedy
}

// Family returns a name that a table shares with its full-text index and with no table but those
// that the index copies. It needs names only, so it is the same whether or not a table can be read.
func Family(table *sources.Table) string {
	name := table.Name
	if table.IndexOf != "" {
		name = table.IndexOf
	}
	name = strings.ToLower(name)
	for i := range layouts {
		if l := &layouts[i]; l.index != "" && sameName(l.table, name) {
			name = l.index
			break
		}
	}
	name = strings.TrimPrefix(name, "fts_")
	for _, suffix := range [...]string{"_fts", "_fts3", "_fts4", "_fts5", "_search", "_content", "ies", "y", "s"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// IsIndex reports whether the table is a full-text copy of others, by its source's word or by its name.
func IsIndex(table *sources.Table) bool {
	return table.IndexOf != "" || table.Name != "" &&
		slices.ContainsFunc(layouts, func(l layout) bool { return l.index == table.Name })
}

// usualName is a table's name without its schema or, for no table, a file's without its endings.
func usualName(source, table string) string {
	if table == "" {
		name, _, _ := strings.Cut(filepath.Base(source), ".")
		return name
	}
	return table[len(Schema(table)):]
}

// Schema returns what stands before a table's own name, the dot included.
func Schema(table string) string { return table[:strings.LastIndexByte(table, '.')+1] }

func indexOf(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return sameName(name, other) })
}

// sameName ignores case, spaces and underscores, so that "Invalidated At" and "invalidatedAt" are
// both invalidated_at.
func sameName(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "_ "), strings.TrimLeft(b, "_ ")
		if a == "" || b == "" {
			return a == b
		}
		if a[0]|0x20 != b[0]|0x20 {
			return false
		}
		a, b = a[1:], b[1:]
	}
}
