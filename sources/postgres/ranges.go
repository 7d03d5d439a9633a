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

// ranges shares the rows of a large table out among readers that see the same snapshot.
type ranges struct {
	*job
	// starts holds the ctid at which each range begins. The last range is open-ended.
	starts  []string
	claimed atomic.Int64
	workers int
}

// readRanges reads a table on the leader's connection and on any others that become free. The
// leader can finish alone, and it keeps its lock until the last range ends.
func (s *scan) readRanges(ctx context.Context, abort context.CancelCauseFunc, leader *conn, j *job, held lockedTable) error {
	starts, err := divide(leader, j, held.pages, held.bytes/s.rangeBytes+1)
	if err != nil {
		return err
	}
	r := &ranges{job: j, starts: starts, workers: max(s.sink.Workers()/s.pool.size, 1)}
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

// divide returns the starts of about that many ranges.
func divide(c *conn, j *job, pages, parts int64) ([]string, error) {
	starts := []string{"(0,0)"}
	if step := pages / parts; step > 0 {
		for page := step; page < pages; page += step {
			starts = append(starts, fmt.Sprintf("(%d,0)", page))
		}
		return starts, nil
	}
	// Large values are stored apart, so one page can stand for gigabytes. Such a table is divided by rows.
	rows, err := c.query(fmt.Sprintf(`SELECT min(ctid) FROM (SELECT ctid, ntile(%d) OVER (ORDER BY ctid) AS part %s) parts
		WHERE part > 1 GROUP BY part ORDER BY part`, parts, j.from()))
	for _, row := range rows {
		starts = append(starts, row[0])
	}
	return starts, err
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
	next := int(r.claimed.Add(1))
	if next > len(r.starts) {
		return false
	}
	sql := fmt.Sprintf("%s WHERE ctid >= '%s'", r.selectSQL, r.starts[next-1])
	if next < len(r.starts) {
		sql += fmt.Sprintf(" AND ctid < '%s'", r.starts[next])
	}
	c.queue(sql, r.formats)
	c.flush()
	return true
}
