package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memsweep/memsweep/sources"
)

// ranges shares the pages of a large table out among readers that see the same snapshot.
type ranges struct {
	*job
	pages, step int64
	claimed     atomic.Int64
	workers     int
}

// readRanges reads a table on the leader's connection and on any others that become free. The
// leader can finish alone, and it keeps its lock until the last range ends.
func (s *scan) readRanges(ctx context.Context, abort context.CancelCauseFunc, leader *conn, j *job, held lockedTable) error {
	r := &ranges{
		job: j, pages: held.pages, step: max(held.pages/(held.bytes/s.rangeBytes+1), 1),
		workers: max(s.sink.Workers()/s.pool.size, 1),
	}
	snapshot, err := leader.queryRow("SELECT pg_export_snapshot()")
	if err != nil {
		return err
	}
	wanted, enough := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	for range s.pool.size - 1 {
		helpers.Go(func() {
			if err := r.help(ctx, wanted, s.pool, snapshot[0]); err != nil {
				abort(err)
			}
		})
	}
	if err := r.read(ctx, leader, func() error { return s.watchdog.yield(leader) }); err != nil {
		abort(err)
	}
	enough()
	helpers.Wait()
	return context.Cause(ctx)
}

// help reads ranges if it can join the snapshot while it is wanted. Failing to join is no error.
func (r *ranges) help(ctx, wanted context.Context, pool *pool, snapshot string) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	stay := context.AfterFunc(wanted, leave)
	joined := false
	err := pool.use(ctx, func(c *conn) error {
		// A helper must not wait for a lock: it would queue behind DDL that waits for the leader.
		c.begin(time.Millisecond)
		c.queue("SET TRANSACTION SNAPSHOT '"+snapshot+"'", nil)
		if _, err := c.query(r.selectSQL + " LIMIT 0"); err != nil {
			return err
		}
		if joined = stay(); !joined {
			return nil
		}
		return r.read(ctx, c, func() error { return nil })
	})
	if !joined {
		return nil
	}
	return err
}

// read scans ranges until none is left, and calls between after each.
func (r *ranges) read(ctx context.Context, c *conn, between func() error) error {
	if !r.request(c) {
		return nil
	}
	rows := newRowReader(c, r.job)
	return sources.Pump(ctx, r.stream, r.workers, func(batch *sources.Batch) error {
		if err := rows.fill(batch); !errors.Is(err, io.EOF) {
			return err
		}
		if err := between(); err != nil {
			return err
		}
		if !r.request(c) {
			return io.EOF
		}
		return nil
	})
}

// request claims the next range, if there is one, and asks for its rows.
func (r *ranges) request(c *conn) bool {
	end := r.claimed.Add(r.step)
	start := end - r.step
	if start >= r.pages {
		return false
	}
	sql := fmt.Sprintf("%s WHERE ctid >= '(%d,0)'", r.selectSQL, start)
	if end < r.pages { // The last range is open-ended.
		sql += fmt.Sprintf(" AND ctid < '(%d,0)'", end)
	}
	c.queue(sql, r.formats)
	c.flush()
	return true
}
