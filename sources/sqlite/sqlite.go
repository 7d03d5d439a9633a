// Package sqlite reads every table of a SQLite database without changing or creating a file beside
// it, and without getting in the way of a live writer.
//
// It needs cgo. Built without it, every source fails with a sentence that says so.
//
// Closing any descriptor of a file drops all of a process's locks on it. While a database is being
// read, the caller must therefore not open it, its side files, or a second source on it.
package sqlite

import (
	"errors"
	"time"

	"github.com/memsweep/memsweep/sources"
)

// maxWait is how long another program may keep a database locked before the scan gives up.
const maxWait = 5 * time.Second

// ErrNoTables fails a database in which there is nothing to read.
var ErrNoTables = errors.New("the database has no tables; check that this is the store's real path, with its -wal file beside it")

type source struct {
	path    string
	maxWait time.Duration
}

// New returns the database file at path as a source. Nothing is opened until it is read.
func New(path string) sources.Source { return &source{path: path, maxWait: maxWait} }

// named returns the table of that name or, for the empty name, the source as a whole.
func (s *source) named(name string) *sources.Table {
	return &sources.Table{Kind: sources.SQLite, Source: s.path, Name: name}
}
