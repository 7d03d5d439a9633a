package postgres

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	pollInterval   = 100 * time.Millisecond
	redialInterval = 10 * time.Second
)

// blockersSQL lists the backends for whose locks on a table or index someone waits.
const blockersSQL = `SELECT DISTINCT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE locktype = 'relation' AND NOT granted`

// watchdog makes a reader let go of its table when someone waits for it. An ALTER that waits for
// a reader would hold up all of the application's queries behind it.
//
// It has a connection of its own while a table is held for long, if the server allows one.
// Readers also look for themselves, between the ranges of a table.
type watchdog struct {
	stop func()

	mu    sync.Mutex
	holds map[string]*hold // by backend pid
}

type hold struct {
	since   time.Time
	release context.CancelCauseFunc
}

func startWatchdog(ctx context.Context, config *pgconn.Config) *watchdog {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	w := &watchdog{holds: map[string]*hold{}, stop: func() { cancel(); running.Wait() }}
	running.Go(func() {
		for sleep(ctx, pollInterval) {
			if w.longestHold() >= pollInterval && w.watch(ctx, config) != nil {
				sleep(ctx, redialInterval)
			}
		}
	})
	return w
}

// watch polls until no table is held.
func (w *watchdog) watch(ctx context.Context, config *pgconn.Config) error {
	c, err := dial(ctx, config)
	if err != nil {
		return err
	}
	defer c.close()
	// An idle connection gets to say goodbye, so only a poll is cut short.
	for w.longestHold() > 0 {
		stop := c.closeWith(ctx)
		c.begin(time.Second)
		err := w.yield(c)
		c.settle()
		stop()
		if err != nil || !sleep(ctx, pollInterval) {
			return err
		}
	}
	return nil
}

// yield asks, in the transaction of c, who is being waited for, and releases those tables.
func (w *watchdog) yield(c *conn) error {
	blockers, err := c.query(blockersSQL)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, blocker := range blockers {
		if held := w.holds[blocker[0]]; held != nil {
			held.release(errYielded)
		}
	}
	return err
}

// guard watches a backend until the returned function is called.
func (w *watchdog) guard(pid string, release context.CancelCauseFunc) (done func()) {
	held := &hold{time.Now(), release}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.holds[pid] = held
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.holds[pid] == held { // A pooler may have passed the backend on already.
			delete(w.holds, pid)
		}
	}
}

func (w *watchdog) longestHold() (longest time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, held := range w.holds {
		longest = max(longest, time.Since(held.since))
	}
	return longest
}
