// Package scanner turns the records of sources into masked findings and an account of what was read.
//
// Sources read on their own goroutines and scan each batch where it was read; the scanner bounds
// how many do so at once. The report is the same for any number of workers.
package scanner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// MaxWorkers is the largest number of batches that can be scanned at once.
const MaxWorkers = 1024

// Options say what to look for and where.
type Options struct {
	// Inspector decides what is a finding. It is required.
	Inspector *inspect.Inspector
	// Key makes the fingerprints. Without one, they are good for this scan only.
	Key *report.Key
	// Workers is the number of batches that are scanned at once. Zero means one for each core.
	Workers int

	// Tables and Columns are globs for what to scan; none means all. A column's glob may name the
	// table too, as in "memories.content". The members of a JSON record are its columns.
	Tables, Columns []string
	// Exclude holds globs for tables, for columns in the form "table.column", and for paths.
	Exclude []string
	Shard   Shard
	// List reads no records: the coverage says what would be read.
	List bool

	// Progress is told the work done and the estimated total, one call at a time. It must be quick.
	Progress func(done, total int64)
}

// Scanner is immutable and safe for concurrent use.
type Scanner struct{ options Options }

// New checks the options.
func New(options Options) (*Scanner, error) {
	if options.Inspector == nil {
		return nil, errors.New("a scanner needs an inspector")
	}
	if options.Workers < 0 || options.Workers > MaxWorkers {
		return nil, fmt.Errorf("--workers must be from 1 to %d, or 0 for one on each core", MaxWorkers)
	}
	if err := cmp.Or(options.Shard.check(), newFilter(&options).check()); err != nil {
		return nil, err
	}
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	if options.Key == nil {
		options.Key = report.RandomKey()
	}
	return &Scanner{options}, nil
}

// Scan reads the sources in turn. The report is never nil, and holds all that was found.
//
// Whatever could not be read is in the report's coverage and is no error. An error says that ctx
// ended or that a glob matched nothing; the report is then incomplete as well.
func (s *Scanner) Scan(ctx context.Context, all ...sources.Source) (*report.Report, error) {
	run := newRun(ctx, &s.options)
	for _, source := range all {
		if ctx.Err() == nil {
			run.read(source)
		}
	}
	return run.finish()
}

// errPanic stands for a panic, whose own message could quote scanned text.
var errPanic = errors.New("an internal error stopped the scan here; please report it")
