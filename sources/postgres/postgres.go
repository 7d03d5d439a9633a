// Package postgres reads every table of a Postgres database, without changing or blocking it.
//
// Each table is read in a read-only transaction of its own, under a lock taken before the
// snapshot. A table that someone else needs, or that changed since it was listed, is put off to
// the next round, which lists the tables again.
package postgres

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/memsweep/memsweep/sources"
)

const (
	maxReaders = 4
	maxRounds  = 5
)

// New returns the database at a URL or a keyword/value address. The PG variables, the service
// file and .pgpass fill in what the address omits. A bad address is reported by Read.
func New(dsn string) sources.Source {
	return &source{dsn: dsn, rangeBytes: 8 << 20, lockWait: 2 * time.Second, pause: 250 * time.Millisecond}
}

type source struct {
	dsn string
	// rangeBytes is the size of the pieces in which a large table is shared out.
	rangeBytes int64
	lockWait   time.Duration
	// pause, times the round, precedes another try at the tables that were put off.
	pause time.Duration
}

// scan is one reading of a source.
type scan struct {
	*source
	sink     sources.Sink
	label    string
	pool     *pool
	watchdog *watchdog
	// seen holds the relations that are accounted for, or have an open stream.
	seen         map[identity]bool
	lockTimeouts atomic.Int32
}

func (src *source) Read(ctx context.Context, sink sources.Sink) {
	address, err := parseAddress(src.dsn)
	if err != nil {
		sink.Fail(&sources.Table{Kind: sources.Postgres, Source: "postgres"}, err)
		return
	}
	s := &scan{
		source: src, sink: sink, label: address.String(), seen: map[identity]bool{},
		pool: newPool(address.config, min(max(sink.Workers(), 1), maxReaders)), watchdog: startWatchdog(ctx, address.config),
	}
	defer s.pool.close()
	defer s.watchdog.stop()
	if len(address.ignored) > 0 {
		s.note("ignored settings meant for other clients: %s", strings.Join(address.ignored, ", "))
	}
	if address.unverified() {
		s.note("the server's identity is not verified; use sslmode=verify-full")
	}
	if err := s.run(ctx); err != nil {
		sink.Fail(&sources.Table{Kind: sources.Postgres, Source: s.label}, explain(err))
	}
}

func (s *scan) run(ctx context.Context) error {
	var putOff []*job
	for round := 1; ; round++ {
		catalog, err := s.list(ctx)
		if err != nil {
			giveUp(putOff)
			return err
		}
		if round == 1 {
			s.describe(catalog)
			if !catalog.hasTables() {
				s.begin(catalog)
				return errNoTables
			}
		}
		s.withdraw(putOff, catalog)
		putOff = s.readAll(ctx, s.begin(catalog))
		// There is always a second round, for the tables that were created during the first.
		if round == maxRounds || round > 1 && len(putOff) == 0 {
			giveUp(putOff)
			return nil
		}
		if len(putOff) > 0 {
			sleep(ctx, time.Duration(round)*s.pause)
		}
	}
}

func (s *scan) list(ctx context.Context) (found *catalog, err error) {
	for range maxRounds {
		err = s.pool.use(ctx, func(c *conn) error {
			found, err = readCatalog(c, s.lockWait)
			return err
		})
		if !isFalseStart(err) && !isTransient(err) {
			break
		}
	}
	return found, err
}

func (s *scan) describe(c *catalog) {
	if c.otherDatabases != "" {
		s.note("other databases on this server were not scanned: %s", c.otherDatabases)
	}
	if c.hasLossyColumns() {
		s.note("tsvector columns hold only lower-cased pieces of words, in which most credentials cannot be recognised")
	}
}

// begin opens a stream for each table that is not yet accounted for and that the sink wants.
func (s *scan) begin(c *catalog) []*job {
	var jobs []*job
	for _, rel := range c.unseen(s.seen) {
		for _, id := range rel.covers() {
			s.seen[id] = true
		}
		table := rel.table(s.label)
		if reason := rel.skipReason(); reason != "" {
			s.sink.Skip(table, reason)
			continue
		}
		if stream := s.sink.Begin(table); stream != nil {
			s.sink.Expect(rel.bytes)
			jobs = append(jobs, newJob(c, rel, table, stream))
		}
	}
	return jobs
}

// readAll ends the stream of each job, except for those that it returns for another try.
func (s *scan) readAll(ctx context.Context, jobs []*job) (putOff []*job) {
	var group errgroup.Group
	group.SetLimit(s.pool.size)
	for _, j := range jobs {
		group.Go(func() error {
			j.err = s.read(ctx, j)
			j.finishProgress()
			if !isTransient(j.err) {
				j.stream.End(explain(j.err))
			}
			return nil
		})
	}
	_ = group.Wait() // Errors stay with their jobs.
	for _, j := range jobs {
		if isTransient(j.err) {
			putOff = append(putOff, j)
		}
	}
	return putOff
}

// withdraw makes room for a fresh start at each job, as its table is now defined.
func (s *scan) withdraw(jobs []*job, c *catalog) {
	for _, j := range jobs {
		j.stream.End(sources.ErrWithdrawn)
		for _, id := range j.covers() {
			delete(s.seen, id)
		}
		if c.byName[j.name] == nil {
			s.sink.Skip(j.described, "dropped or renamed during the scan")
		}
	}
}

func giveUp(jobs []*job) {
	for _, j := range jobs {
		j.stream.End(explain(j.err))
	}
}

func (s *scan) note(format string, subjects ...any) {
	s.sink.Note(s.label, fmt.Sprintf(format, subjects...))
}

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
