//go:build cgo

package sqlite

import (
	"context"
	"errors"
	"time"

	"github.com/mattn/go-sqlite3"
	"golang.org/x/sys/unix"

	"github.com/memsweep/memsweep/sources"
)

// access is a way of reading a database, written as the URI parameters that select it.
type access string

const (
	// unlocked is for a file that holds the whole database. It takes no lock and makes no side
	// file, so no writer can notice it. A read counts only if the file is unchanged after it.
	unlocked access = "mode=ro&immutable=1"
	// sharedWAL joins the application's WAL, where readers do not block writers.
	sharedWAL access = "mode=ro&readonly_shm=1"
)

// database chooses how to read a file, and chooses again whenever a writer changes the facts.
// Its methods are for one goroutine at a time, except for isValid.
type database struct {
	file    *file
	maxWait time.Duration
	note    func(string)

	access access
	stamp  stamp
	// conns is empty between a change and the next read. The first does all but parallel reading.
	conns []*conn
	// overtaken rises with each read that a commit voids, and falls with each that counts.
	overtaken int
	// broken is why the database can no longer be opened, so that no later table waits again.
	broken error
	// scratch is the folder of the private copy, if there is one.
	scratch string
}

func (d *database) close() {
	d.disconnect()
	d.file.Close()
	d.removeScratch()
}

func (d *database) disconnect() {
	for _, c := range d.conns {
		c.close()
	}
	d.conns = nil
}

// isValid reports whether all that the connections have read so far is one state of the database.
func (d *database) isValid() bool { return d.access != unlocked || d.file.unchangedSince(d.stamp) }

// mostHalvings takes a batch down to a few rows.
const mostHalvings = 6

// batchSize shrinks until a batch fits between two commits. A read lock would end the race, but
// would fail the commits of a writer that has no busy timeout.
func (d *database) batchSize() int { return sources.BatchSize >> (d.overtaken / 2) }

// try calls read until it has run undisturbed by writers, and returns the result of that call.
func (d *database) try(ctx context.Context, read func(*conn) error) error {
	started := time.Now()
	for d.broken == nil {
		if err := ctx.Err(); err != nil {
			return err
		}
		file, stamp := d.file, d.stamp
		err := d.attempt(ctx, read)
		if !isPassing(err) {
			d.overtaken = max(d.overtaken-1, 0)
			return err
		}
		if codeOf(err) != sqlite3.ErrBusy {
			d.disconnect()
		}
		switch waited := time.Since(started); {
		case d.file != file: // Making the private copy was no waiting.
			started = time.Now()
		case waited > d.maxWait && errors.Is(err, errHiddenWAL):
			d.broken = err
		case waited > d.maxWait:
			d.broken = errBusy
		case d.stamp != stamp:
			d.overtaken = min(d.overtaken+1, 2*mostHalvings)
		default:
			time.Sleep(min(waited/64, time.Millisecond))
		}
	}
	return d.broken
}

func (d *database) attempt(ctx context.Context, read func(*conn) error) error {
	if err := d.connect(ctx); err != nil {
		if !isPassing(err) {
			d.broken = err
		}
		return err
	}
	err := read(d.conns[0])
	if !d.isValid() {
		return errChanged
	}
	return err
}

// isPassing reports whether an error comes from what a writer is doing at this moment.
func isPassing(err error) bool {
	switch codeOf(err) {
	case sqlite3.ErrBusy, sqlite3.ErrReadonly, sqlite3.ErrProtocol:
		return true
	}
	return errors.Is(err, errChanged) || errors.Is(err, errHiddenWAL)
}

// connect opens the first connection, unless it is open.
func (d *database) connect(ctx context.Context) (err error) {
	if len(d.conns) > 0 {
		return nil
	}
	if d.stamp, err = d.file.stamp(); err != nil {
		return err
	}
	if d.file.beingWritten() {
		return errChanged
	}
	if d.access, err = d.choose(ctx); err == nil {
		err = d.addConn()
	}
	if err == nil {
		return nil
	}
	_ = d.file.setSharedLock(unix.F_UNLCK)
	if !d.file.unchangedSince(d.stamp) {
		return errChanged // The fault may have been a write half done.
	}
	return err
}

func (d *database) addConn() error {
	c, err := connect(d.file.Name(), string(d.access))
	if err != nil {
		return err
	}
	if d.access == unlocked {
		c.readAhead()
	}
	d.conns = append(d.conns, c)
	return nil
}

func (d *database) choose(ctx context.Context) (access, error) {
	if d.file.wasReplaced() {
		return "", errReplaced
	}
	if err := d.stamp.checkHeader(); err != nil {
		return "", err
	}
	switch hot, err := d.file.hasHotJournal(); {
	case err != nil:
		return "", err
	case hot:
		return "", d.recoverCopy(ctx, journalSuffix, "a writer left a hot journal")
	}
	if err := d.stamp.checkSize(); err != nil {
		return "", err
	}
	if d.stamp.usesWAL() {
		return d.chooseForWAL(ctx)
	}
	return unlocked, nil
}

func (d *database) chooseForWAL(ctx context.Context) (access, error) {
	switch shared, err := d.file.hasSharedWAL(); {
	case err != nil:
		return "", err
	case !shared && d.file.inUse():
		return "", errHiddenWAL // Unless the application is just opening or closing it.
	case !shared && d.stamp.walSize == 0:
		return unlocked, nil
	case !shared:
		return "", d.recoverCopy(ctx, walSuffix, "the -wal file has no -shm file beside it")
	}
	// An application that closes deletes the side files, and SQLite would then create them anew
	// under our user. The lock stops that, and passes to the connection.
	if d.file.setSharedLock(unix.F_RDLCK) != nil {
		return "", errChanged
	}
	if shared, _ := d.file.hasSharedWAL(); !shared {
		return "", errChanged
	}
	return sharedWAL, nil
}
