//go:build cgo

package sqlite

import (
	"context"
	"errors"

	"github.com/memsweep/memsweep/sources"
)

// cursor reads a table in stored order, on one connection at a time. When a writer voids a batch,
// it goes on after the last row that was delivered.
type cursor struct {
	*table
	// delivered is set after the first batch, which was read under the schema of firstVersion.
	delivered    bool
	firstVersion int64
	// remaining is the condition for the rows not yet delivered, or empty if there is none.
	remaining string
}

func (t *table) readInOrder(ctx context.Context) error {
	cur := &cursor{table: t}
	return sources.Pump(ctx, t.stream, t.workers, func(batch *sources.Batch) error {
		var remaining string
		err := t.db.try(ctx, func(c *conn) (err error) {
			batch.Reset()
			remaining, err = cur.fill(c, batch)
			return err
		})
		if err != nil && (t.db.broken != nil || errors.Is(err, ctx.Err())) {
			batch.Reset() // No attempt was valid, so it may be torn.
		}
		cur.delivered, cur.remaining = true, remaining
		return err
	})
}

// fill reads one batch and returns the condition for the rows after it.
func (cur *cursor) fill(c *conn, batch *sources.Batch) (remaining string, err error) {
	defer func() {
		if err != nil {
			c.end()
		}
	}()
	if c.rows == nil {
		if err := cur.open(c); err != nil {
			return "", err
		}
	}
	if err := c.rows.fill(batch, len(cur.cells), cur.db.batchSize()); err != nil || cur.order == nil {
		return "", err
	}
	key, err := c.rows.current(len(cur.cells), len(cur.order))
	if err != nil {
		return "", err
	}
	return cur.after(key), nil
}

func (cur *cursor) open(c *conn) error {
	version, err := cur.begin(c)
	switch {
	case err != nil:
		return err
	case !cur.delivered:
		cur.firstVersion = version
	case cur.remaining == "", version != cur.firstVersion: // VACUUM renumbers rows, and counts as a new schema.
		return errRestart
	}
	return cur.start(c, cur.remaining, cur.orderColumns())
}
