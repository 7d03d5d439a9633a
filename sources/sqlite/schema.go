//go:build cgo

package sqlite

import (
	"slices"
	"strings"

	"github.com/memsweep/memsweep/sources"
)

// object is an entry of the schema that can be selected from.
type object struct {
	name string
	// skip is why the object is not read, or empty for a table that is.
	skip string
	// index is the full-text index of which this is a shadow table, or nil.
	index *virtualTable
}

// list reads the schema table itself: the pragmas that list tables also connect to the virtual ones.
func list(c *conn) ([]object, error) {
	records, err := c.query("SELECT name, type, rootpage, sql FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY name")
	if err != nil {
		return nil, err
	}
	objects := make([]object, len(records))
	shadows := map[string]*virtualTable{}
	for i, r := range records {
		o := &objects[i]
		o.name = r.text(0)
		switch {
		case r.text(1) == "view":
			o.skip = "a view stores nothing of its own"
		case r.number(2) == 0:
			virtual := parseVirtualTable(o.name, r.text(3))
			o.skip = virtual.skipReason()
			for _, shadow := range virtual.shadows() {
				shadows[shadow] = virtual
			}
			// SQL may spell the name of the content table in another case.
			if i := slices.IndexFunc(records, func(r record) bool { return strings.EqualFold(r.text(0), virtual.content) }); i >= 0 {
				virtual.content = records[i].text(0)
			}
		case strings.HasPrefix(o.name, "sqlite_"):
			o.skip = "SQLite's own bookkeeping"
		}
	}
	for i := range objects {
		objects[i].index = shadows[objects[i].name]
	}
	return objects, nil
}

// layout is how a table is stored.
type layout struct {
	// columns have their names in SQL, and include the rowid where there is no primary key.
	columns []sources.Column
	// computed names the generated columns that are not stored.
	computed []string
	// rowid is a name of the rowid that no column hides, or empty.
	rowid string
	// order is the key by which the rows are stored, or nil if reading cannot resume from it.
	order []orderColumn
	// collations are the application's own, without which SQLite will not open the table.
	collations []string
}

type orderColumn struct {
	name, collation string
	descending      bool
}

// describe returns errAltered if there is no such table.
func describe(c *conn, table string) (*layout, error) {
	const name, keyPosition, hidden, computed = 1, 5, 6, 2
	columns, err := c.query("PRAGMA table_xinfo(" + quote(table) + ")")
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, errAltered
	}
	l := new(layout)
	for _, r := range columns {
		if r.number(hidden) == computed {
			l.computed = append(l.computed, r.text(name))
			continue
		}
		// Any column can hold any value, whatever its declared type.
		l.columns = append(l.columns, sources.Column{Name: r.text(name), HoldsText: true, Key: int(r.number(keyPosition))})
	}
	// A table is its own index only if it is WITHOUT ROWID.
	key, err := c.query("PRAGMA index_xinfo(" + quote(table) + ")")
	if err != nil {
		return nil, err
	}
	if len(key) > 0 {
		return l, l.orderByKey(c, key)
	}
	for _, alias := range []string{"rowid", "_rowid_", "oid"} {
		if !slices.ContainsFunc(columns, func(r record) bool { return strings.EqualFold(r.text(name), alias) }) {
			l.orderByRowid(alias)
			break
		}
	}
	return l, nil
}

func (l *layout) orderByRowid(alias string) {
	l.rowid, l.order = alias, []orderColumn{{name: alias, collation: "BINARY"}}
	if !slices.ContainsFunc(l.columns, func(c sources.Column) bool { return c.Key > 0 }) {
		l.columns = append(l.columns, sources.Column{Name: alias, Key: 1, Physical: true})
	}
}

func (l *layout) orderByKey(c *conn, key []record) error {
	const name, descending, collation, isKey = 2, 3, 4, 5
	encoding, err := c.query("PRAGMA encoding")
	if err != nil {
		return err
	}
	// A key is written back as the bytes that were read, which UTF-16 does not keep.
	resumable := encoding[0].text(0) == "UTF-8"
	for _, r := range key {
		if !slices.Contains([]string{"BINARY", "NOCASE", "RTRIM"}, strings.ToUpper(r.text(collation))) {
			l.collations = append(l.collations, r.text(collation))
			resumable = false
		}
		if r.number(isKey) == 1 {
			l.order = append(l.order, orderColumn{r.text(name), r.text(collation), r.number(descending) == 1})
			resumable = resumable && r.number(descending) == key[0].number(descending)
		}
	}
	if !resumable {
		l.order = nil
	}
	return nil
}

func (l *layout) equal(other *layout) bool {
	return slices.Equal(l.columns, other.columns) && slices.Equal(l.order, other.order)
}
