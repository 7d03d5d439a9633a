//go:build cgo

package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/memsweep/memsweep/sources"
)

const (
	// minParallelRows is the extent from which a table is worth several connections.
	minParallelRows = 4096
	// maxReaders bounds the open files and the memory on a machine with very many cores.
	maxReaders = 32
	// rangeBytes is the amount of data to aim for in one range of rowids.
	rangeBytes = 2 << 20
)

// readInParallel shares out ranges of rowids among connections that all see one snapshot.
// Any error leaves it open which rows were read.
func (t *table) readInParallel(ctx context.Context) error {
	var readers []*conn
	err := t.db.try(ctx, func(*conn) (err error) { readers, err = t.pinReaders(); return err })
	if err != nil {
		return err
	}
	if len(readers) < 2 {
		return t.readInOrder(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	ranges := &rowidRanges{table: t, next: math.MinInt64}
	for _, c := range readers {
		group.Go(func() error { return t.readRanges(ctx, c, ranges) })
	}
	return group.Wait()
}

// pinReaders returns connections in transactions on the same snapshot. Unlocked ones share it for
// as long as the file is unchanged. In a WAL, a helper shares the first connection's if it saw no
// commit from before that one began until it began itself.
func (t *table) pinReaders() ([]*conn, error) {
	db := t.db
	for len(db.conns) < min(t.workers, maxReaders) {
		if db.addConn() != nil {
			break // The others can do without it.
		}
	}
	leader, helpers := db.conns[0], db.conns[1:]
	before := make([]int64, len(helpers))
	for i, c := range helpers {
		var err error
		if before[i], err = c.number("PRAGMA data_version"); err != nil {
			return nil, err
		}
	}
	if _, err := t.begin(leader); err != nil {
		leader.end()
		return nil, err
	}
	readers := []*conn{leader}
	for i, c := range helpers {
		if _, err := c.begin(); err == nil {
			if now, err := c.number("PRAGMA data_version"); err == nil && now == before[i] {
				readers = append(readers, c)
				continue
			}
		}
		c.end()
	}
	return readers, nil
}

func (t *table) readRanges(ctx context.Context, c *conn, ranges *rowidRanges) error {
	batch := sources.TakeBatch()
	defer batch.Release()
	// The width of a range adapts to the size of the rows and the gaps between their ids.
	for width := uint64(64); ; {
		condition, err := ranges.take(c, width)
		if err == nil {
			err = t.start(c, condition, nil)
		}
		if errors.Is(err, io.EOF) && t.db.isValid() {
			return nil
		}
		if err != nil {
			return err
		}
		size := 0
		for err == nil {
			batch.Reset()
			if err = c.rows.fill(batch, len(t.cells), sources.BatchSize); !t.db.isValid() {
				return errChanged
			}
			size += len(batch.Data)
			t.stream.Scan(batch)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		switch {
		case !errors.Is(err, io.EOF):
			return err
		case size < rangeBytes/2 && width <= math.MaxUint64/2:
			width *= 2
		case size > 2*rangeBytes && width > 1:
			width /= 2
		}
	}
}

// rowidRanges hands out consecutive ranges of rowids, each starting at a row that exists.
type rowidRanges struct {
	table *table
	turn  sync.Mutex
	next  int64
	ended bool
}

// take returns the condition for the next range, or io.EOF.
func (r *rowidRanges) take(c *conn, width uint64) (string, error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	if r.ended {
		return "", io.EOF
	}
	rowid := column(r.table.rowid)
	first, err := c.number(fmt.Sprintf("SELECT %[1]s%[2]s WHERE %[1]s >= %[3]d ORDER BY 1 LIMIT 1", rowid, from(r.table.name), r.next))
	if err != nil {
		return "", err
	}
	if first < r.next {
		return "", errCorrupt
	}
	last := first + int64(min(width-1, math.MaxInt64-uint64(first)))
	r.next, r.ended = last+1, last == math.MaxInt64
	return fmt.Sprintf("%s BETWEEN %d AND %d", rowid, first, last), nil
}
