//go:build cgo

package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/mattn/go-sqlite3"

	"github.com/memsweep/memsweep/sources"
)

// maxAttempts is how often a table is started before a writer is deemed to have won.
const maxAttempts = 8

// table is the reading of one table.
type table struct {
	db      *database
	name    string
	workers int
	stream  sources.Stream

	*layout
	// version is that of the schema when layout was last known to hold.
	version int64
	// extent is the number of rowids from the lowest to the highest, or 0 if there are none.
	extent uint64
	// cells are the SQL expressions for the stream's selection.
	cells []string
	// oversized is set once a value over the limit was met. From then on such values read as null.
	oversized bool
}

func (t *table) describe(c *conn) (err error) {
	defer c.end()
	if t.version, err = c.begin(); err != nil {
		return err
	}
	if t.layout, err = describe(c, t.name); err != nil || t.rowid == "" {
		return err
	}
	ends, err := c.query(fmt.Sprintf("SELECT (SELECT min(%[1]s)%[2]s), (SELECT max(%[1]s)%[2]s)", column(t.rowid), from(t.name)))
	switch {
	case codeOf(err) == sqlite3.ErrCorrupt: // The rows before the damage are still worth reading.
	case err != nil:
		return err
	case ends[0][0] != nil:
		t.extent = min(uint64(ends[0].number(1))-uint64(ends[0].number(0)), math.MaxUint64-1) + 1
	}
	return nil
}

func (t *table) selectCells(c *conn) error {
	selection := t.stream.Selection()
	t.cells = t.cells[:0]
	for _, i := range selection.Columns {
		t.cells = append(t.cells, column(t.columns[i].Name))
	}
	earlier := map[string]string{}
	for i, wanted := range selection.Lookups {
		via := cmp.Or(earlier[wanted.Via], column(wanted.Via))
		expression, err := lookup(c, t.name, wanted, via, fmt.Sprint("lookup", i))
		if err != nil {
			return err
		}
		earlier[wanted.Table+"."+wanted.Value] = expression
		t.cells = append(t.cells, expression)
	}
	return nil
}

func (t *table) read(ctx context.Context) error {
	if err := t.db.try(ctx, t.selectCells); err != nil || len(t.cells) == 0 {
		return err
	}
	// Parallel readers need one snapshot, and so get one attempt.
	parallel := t.workers > 1 && t.extent >= minParallelRows
	for attempt := 1; ; attempt++ {
		var err error
		if parallel {
			err = t.readInParallel(ctx)
		} else {
			err = t.readInOrder(ctx)
		}
		for _, c := range t.db.conns {
			c.end()
		}
		switch {
		case err == nil && t.oversized:
			return errLargeCell
		case codeOf(err) == sqlite3.ErrTooBig && !t.oversized:
			t.oversized = true
		case codeOf(err) == sqlite3.ErrTooBig:
			return errLargeCell
		case err == nil, ctx.Err() != nil, !parallel && !errors.Is(err, errRestart):
			return err
		case attempt >= maxAttempts:
			return errRestless
		}
		parallel = false
		t.stream.Restart()
	}
}

// begin starts a transaction in which the table is known to have its layout.
func (t *table) begin(c *conn) (version int64, err error) {
	if version, err = c.begin(); err != nil || version == t.version {
		return version, err
	}
	now, err := describe(c, t.name)
	if err == nil && !now.equal(t.layout) {
		err = errAltered
	}
	return version, err
}
