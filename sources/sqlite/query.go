//go:build cgo

package sqlite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/memsweep/memsweep/sources"
)

// column qualifies a name, because SQLite takes an unknown name in quotes for a string.
func column(name string) string { return "t." + quote(name) }

// from forbids indexes, which can be stale or need a collation that only the application has.
func from(table string) string { return " FROM " + quote(table) + " AS t NOT INDEXED" }

// start opens the statement that reads the rows for which the condition holds, in stored order.
// The extra columns follow those of the selection.
func (t *table) start(c *conn, condition string, extra []string) error {
	for _, name := range t.collations {
		// The order of a stand-in is wrong, so such a table is only ever read from start to end.
		if err := c.driver.RegisterCollation(name, strings.Compare); err != nil {
			return err
		}
	}
	cells := slices.Clone(t.cells)
	if t.oversized {
		for i, cell := range cells {
			cells[i] = fmt.Sprintf("iif(octet_length(%[1]s) > %[2]d, NULL, %[1]s)", cell, sources.MaxCell)
		}
	}
	sql := "SELECT " + strings.Join(append(cells, extra...), ", ") + from(t.name)
	if condition != "" {
		sql += " WHERE " + condition
	}
	var order []string
	for _, key := range t.order {
		term := column(key.name) + " COLLATE " + key.collation
		if key.descending {
			term += " DESC"
		}
		order = append(order, term)
	}
	if len(order) > 0 {
		sql += " ORDER BY " + strings.Join(order, ", ")
	}
	return c.start(sql)
}

func (l *layout) orderColumns() (names []string) {
	for _, key := range l.order {
		names = append(names, column(key.name))
	}
	return names
}

// after returns the condition for the rows that follow the one with this key, or "" if the key
// cannot be written exactly.
func (l *layout) after(key *sources.Batch) string {
	values := make([]string, len(key.Cells))
	for i, cell := range key.Cells {
		switch value := key.Bytes(cell); cell.Kind {
		case sources.TextCell:
			values[i] = fmt.Sprintf("(x'%x' || '')", value)
		case sources.BlobCell:
			values[i] = fmt.Sprintf("x'%x'", value)
		default:
			if _, err := strconv.ParseInt(string(value), 10, 64); err != nil {
				return ""
			}
			values[i] = string(value)
		}
		values[i] += " COLLATE " + l.order[i].collation
	}
	beyond := ">"
	if l.order[0].descending {
		beyond = "<"
	}
	return fmt.Sprintf("(%s) %s (%s)", strings.Join(l.orderColumns(), ", "), beyond, strings.Join(values, ", "))
}

// lookup returns the expression for a lookup. It is NULL unless an index of an ordinary table leads
// to the row, since anything else would search that table once for every row of this one.
func lookup(c *conn, table string, l sources.Lookup, via, alias string) (string, error) {
	const detail = 3
	expression := fmt.Sprintf("(SELECT %[1]s.%[2]s FROM %[3]s AS %[1]s WHERE %[1]s.%[4]s = %[5]s)",
		alias, quote(l.Value), quote(l.Table), quote(l.Key), via)
	plan, err := c.query("EXPLAIN QUERY PLAN SELECT " + expression + from(table))
	if isPassing(err) {
		return "", err
	}
	if !slices.ContainsFunc(plan, func(step record) bool {
		return strings.HasPrefix(step.text(detail), "SEARCH "+alias+" USING") && !strings.Contains(step.text(detail), "USING AUTOMATIC")
	}) {
		return "NULL", nil
	}
	return expression, nil
}
