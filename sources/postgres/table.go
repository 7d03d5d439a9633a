package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/memsweep/memsweep/sources"
)

// patientLockWaits bounds the time that a migration which holds every table can cost.
const patientLockWaits = 20

// job is one try at a table.
type job struct {
	*relation
	described *sources.Table
	stream    sources.Stream
	err       error

	// selectSQL fetches the selected columns bare, since a cast could run a user's function.
	selectSQL string
	formats   []int16
	types     []*valueType
	// denied names the selected columns that may hold text and that the role may not read.
	denied []string

	// unreported is the work that was announced and is not yet part of a batch's progress.
	unreported atomic.Int64
	oversized  atomic.Int64
}

func newJob(catalog *catalog, rel *relation, described *sources.Table, stream sources.Stream) *job {
	j := &job{relation: rel, described: described, stream: stream}
	j.unreported.Store(rel.bytes)
	var list []string
	add := func(c column) {
		if !c.granted {
			c.sql = "NULL"
		}
		list, j.types, j.formats = append(list, c.sql), append(j.types, c.valueType), append(j.formats, c.valueType.wireFormat())
	}
	selection := stream.Selection()
	for _, index := range selection.Columns {
		c := rel.columns[index]
		if add(c); !c.granted && c.valueType.form != scalar {
			j.denied = append(j.denied, c.name)
		}
	}
	for _, lookup := range selection.Lookups {
		add(rel.follow(lookup, catalog.byName[lookup.Table]))
	}
	j.selectSQL = "SELECT " + strings.Join(list, ", ") + " " + rel.from()
	return j
}

func (s *scan) read(ctx context.Context, j *job) error {
	if err := j.refusal(); err != nil {
		return err
	}
	if j.unpopulated {
		s.note("the materialized view %s was never refreshed and holds no rows", j.name)
		return nil
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	err := s.pool.use(ctx, func(c *conn) error {
		held, err := s.open(c, j)
		if err != nil {
			return err
		}
		defer s.watchdog.guard(held.pid, abort)()
		if j.splittable && held.bytes > s.rangeBytes {
			return s.readRanges(ctx, abort, c, j, held)
		}
		c.queue(j.selectSQL, j.formats)
		c.queue("ROLLBACK", nil)
		c.flush()
		return sources.Pump(ctx, j.stream, s.sink.Workers(), newRowReader(c, j).fill)
	})
	if err == nil && len(j.leaves) > 0 {
		s.note("the partitions that this role may not read directly were read through %s", j.name)
	}
	switch {
	case err != nil:
		return err
	case len(j.denied) > 0:
		return fmt.Errorf("this role lacks SELECT on the columns %s; %s", strings.Join(j.denied, ", "), grantAdvice)
	case j.oversized.Load() > 0:
		return fmt.Errorf("the limit of %d MiB for a value or %d MiB for a row left values unscanned (%d); export them and scan the files",
			sources.MaxCell>>20, maxRow>>20, j.oversized.Load())
	}
	return nil
}

// lockedTable is what is known of a table once it cannot change.
type lockedTable struct {
	pid          string
	pages, bytes int64
}

// open starts the table's transaction, locks the table and checks it, in one round trip.
func (s *scan) open(c *conn, j *job) (lockedTable, error) {
	wait := s.lockWait
	if s.lockTimeouts.Load() >= patientLockWaits {
		wait = time.Millisecond
	}
	c.begin(wait)
	c.queue(j.lockSQL(), nil)
	row, err := c.queryRow(j.checkSQL(), []byte(j.sql))
	switch {
	case isFalseStart(err):
		return lockedTable{}, errNotStarted
	case errors.Is(err, lockNotAvailable):
		s.lockTimeouts.Add(1)
		return lockedTable{}, err
	case err != nil:
		return lockedTable{}, err
	case row[1] != "t":
		return lockedTable{}, errUnprotected
	case row[2] != j.layout:
		return lockedTable{}, errChanged
	}
	held := lockedTable{pid: row[0], pages: number(row[3]), bytes: number(row[4])}
	// The listing's size is as old as the last ANALYZE.
	if more := held.bytes - j.bytes; more > 0 {
		s.sink.Expect(more)
		j.unreported.Add(more)
	}
	return held, nil
}

// ended vets the end of a result. Each statement looks the name up anew, and no lock keeps a
// schema from being renamed.
func (j *job) ended(c *conn) error {
	if c.origin != 0 && j.kind != largeObjectStore && strconv.FormatUint(uint64(c.origin), 10) != j.oid {
		return errChanged
	}
	return io.EOF
}

// progress returns the share of the announced work that a batch of this size stands for.
func (j *job) progress(size int) int64 {
	left := j.unreported.Add(-int64(size))
	return max(int64(size)+min(left, 0), 0)
}

func (j *job) finishProgress() {
	if left := j.unreported.Swap(0); left > 0 {
		j.stream.Scan(&sources.Batch{Progress: left})
	}
}
