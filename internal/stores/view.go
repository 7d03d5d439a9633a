package stores

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// View tells what the records of one table mean. It is immutable and safe for concurrent use.
type View struct {
	// Store names the recognised store, or is empty.
	Store string
	// Names are those of the columns, and then of the Lookups.
	Names   []string
	Lookups []sources.Lookup

	layout                 *layout
	id, key                []int
	physical               bool
	scope                  []ref
	kind                   ref
	invalidated            []check
	credentials, encrypted []place
	pairName, pairValue    int
	needed                 []bool
}

// OfTable recognises a table of [sources.Rows].
func OfTable(table *sources.Table) *View {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = column.Name
	}
	v := OfMembers(table, names)
	for i, column := range table.Columns {
		if column.Key > 0 {
			v.key, v.needed[i] = append(v.key, i), true
			v.physical = v.physical || column.Physical
		}
	}
	slices.SortFunc(v.key, func(a, b int) int { return table.Columns[a].Key - table.Columns[b].Key })
	return v
}

// OfMembers recognises the documents of a file that have these members. It keeps the slice.
func OfMembers(table *sources.Table, names []string) *View {
	file := table.Kind == sources.File
	l := recognise(usualName(table.Source, cmp.Or(table.Parent, table.Name)), file, names)
	v := &View{Store: l.store, Names: names, layout: l}
	if !file {
		v.addLookups(Schema(table.Name))
	}
	v.needed = make([]bool, len(v.Names))
	for _, lookup := range v.Lookups {
		v.resolve(lookup.Via)
	}
	for _, name := range l.id {
		v.id = append(v.id, v.resolve(name).column)
	}
	if slices.Contains(v.id, -1) {
		v.id = nil
	}
	for _, name := range l.scope {
		v.scope = append(v.scope, v.resolve(name))
	}
	for _, t := range l.invalidated {
		v.invalidated = append(v.invalidated, check{v.resolve(t.value), t.glob})
	}
	v.kind = v.resolve(l.kind)
	v.credentials, v.encrypted = v.places(l.credentials), v.places(l.encrypted)
	v.pairName, v.pairValue = v.resolve(l.pair.name).column, indexOf(v.Names, l.pair.value)
	return v
}

// Plain returns the view of text that is no record.
func Plain() *View {
	return &View{layout: &layouts[len(layouts)-1], kind: ref{column: -1}, pairName: -1}
}

// addLookups adds the layout's lookups that can start here. They stay within the table's schema.
func (v *View) addLookups(schema string) {
	for _, lookup := range v.layout.lookups {
		if via := indexOf(v.Names, lookup.Via); via >= 0 {
			lookup.Via = v.Names[via]
			v.Names = append(v.Names, lookup.Table+"."+lookup.Value)
			lookup.Table = schema + lookup.Table
			v.Lookups = append(v.Lookups, lookup)
		}
	}
}

func (v *View) resolve(name string) ref {
	if name == "" {
		return ref{column: -1}
	}
	r := ref{column: indexOf(v.Names, name)}
	if column, member, ok := strings.Cut(name, "."); ok && r.column < 0 {
		r = ref{column: indexOf(v.Names, column), member: member}
	} else if column, prefix, ok := strings.Cut(name, ":"); ok {
		r = ref{column: indexOf(v.Names, column), prefix: prefix + ":"}
	}
	if r.column >= 0 {
		v.needed[r.column] = true
	}
	return r
}

func (v *View) places(all []cells) (found []place) {
	for _, c := range all {
		p := place{column: indexOf(v.Names, c.column)}
		if c.where.value != "" {
			p.where = &check{v.resolve(c.where.value), c.where.glob}
		}
		if p.column >= 0 {
			found = append(found, p)
		}
	}
	return found
}

// HoldsMemories reports whether the records are memories of the [Reference] store.
func (v *View) HoldsMemories() bool { return v.Store == Reference && v.layout.remedy == "" }

// Needs reports whether a column must be read to locate a finding or to tell its state.
func (v *View) Needs(column int) bool { return v.needed[column] }

// Column returns the index of the named column, or -1.
func (v *View) Column(name string) int { return indexOf(v.Names, name) }

// Key returns the columns of the table's own key, in order.
func (v *View) Key() []int { return v.key }

// ID returns the columns that identify a record, and whether they last: a rowid or ctid does not.
func (v *View) ID(record Record) (columns []int, lasting bool) {
	if slices.ContainsFunc(v.id, func(i int) bool { return record[i] != nil }) {
		return v.id, true
	}
	return v.key, !v.physical
}

// UnstableKey reports whether records have no other id than their rowid or ctid.
func (v *View) UnstableKey() bool { return v.physical && len(v.id) == 0 }

// Scope returns a record's scope and the column that it comes from, or nil and -1.
func (v *View) Scope(record Record) (scope []byte, column int) {
	for _, r := range v.scope {
		if value := r.of(record); len(value) > 0 {
			return value, r.column
		}
	}
	return nil, -1
}

// Kind returns a memory's kind and the column that it comes from, or nil and -1.
func (v *View) Kind(record Record) (kind []byte, column int) { return v.kind.of(record), v.kind.column }

// State tells whether the store still serves a record.
func (v *View) State(record Record) report.State {
	if v.layout.history {
		return report.History
	}
	for i := range v.invalidated {
		if v.invalidated[i].holds(record) {
			return report.Invalidated
		}
	}
	return report.Live
}

// ByDesign reports whether a cell is meant to hold a credential.
func (v *View) ByDesign(record Record, column int) bool {
	return slices.ContainsFunc(v.credentials, func(p place) bool { return p.column == column && p.holds(record) })
}

// Encrypted counts a record's cells that are known to be encrypted.
func (v *View) Encrypted(record Record) (count int64) {
	for _, p := range v.encrypted {
		if len(record[p.column]) > 0 && p.holds(record) {
			count++
		}
	}
	return count
}

// Encrypts reports whether [View.Encrypted] can be above zero.
func (v *View) Encrypts() bool { return len(v.encrypted) > 0 }

// Pair returns the column that names the value in another, and that other. Either is -1 if there is none.
func (v *View) Pair() (name, value int) {
	if v.pairName < 0 {
		return -1, -1
	}
	return v.pairName, v.pairValue
}

// Derived reports whether a field, which holds text, is a copy that is computed from its row.
func (v *View) Derived(field string, text []byte) bool {
	return slices.Contains(v.layout.derived, field) || isTSVector(text)
}

// isTSVector recognises the text form of a Postgres tsvector, as in 'fat':2 'rat':3A.
func isTSVector(text []byte) bool {
	if len(text) == 0 || text[0] != '\'' {
		return false
	}
	lexemes := bytes.TrimRight(text, "0123456789ABC,")
	return bytes.HasSuffix(lexemes, []byte("':")) || bytes.HasSuffix(lexemes, []byte("'"))
}
