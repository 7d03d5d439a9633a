package scancli

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/memsweep/memsweep/sources"
)

// watcher sees each table before the scanner does. Only then is it known which files a walk, an
// include or a link leads to, and so whether one of them is an output.
type watcher struct {
	output *Output
	// baseline may be nil.
	baseline fs.FileInfo
	// abort ends the scan.
	abort func(error)

	lock sync.Mutex
	// readers says which source first met each Postgres table.
	readers map[serverTable]*watchedSource
}

type serverTable struct{ server, name string }

// repeats reports whether an earlier source has the table too: an address has many spellings.
func (w *watcher) repeats(source *watchedSource, table *sources.Table) bool {
	if table.Kind != sources.Postgres {
		return false
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	key := serverTable{table.Source, table.Name}
	w.readers[key] = cmp.Or(w.readers[key], source)
	return w.readers[key] != source
}

// servers lists the Postgres databases that were met.
func (w *watcher) servers() []string {
	names := map[string]bool{}
	for table := range w.readers {
		names[table.server] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// ownFile says why a table is one of this run's own reports, or returns "".
// A report's fingerprints look like secrets, and would make each scan find more than the last.
func (w *watcher) ownFile(table *sources.Table) string {
	if table.Kind == sources.Postgres {
		return ""
	}
	if w.baseline == nil && !slices.ContainsFunc(w.output.files, func(f *outputFile) bool { return f.existing != nil }) {
		return ""
	}
	info, _ := os.Stat(table.Source)
	if os.SameFile(info, w.baseline) {
		return "the baseline of this scan"
	}
	file := w.output.replacing(info)
	if file == nil {
		return ""
	}
	// A database is never opened here, since closing it would drop its reader's locks.
	if table.Kind == sources.SQLite || !file.expendable() {
		w.abort(file.errIsInput())
	}
	return "replaced by this report"
}

type watchedSource struct {
	sources.Source
	watcher *watcher
}

func (s *watchedSource) Read(ctx context.Context, sink sources.Sink) {
	s.Source.Read(ctx, watchedSink{sink, s.watcher, s})
}

type watchedSink struct {
	sources.Sink
	watcher *watcher
	source  *watchedSource
}

func (s watchedSink) Begin(table *sources.Table) sources.Stream {
	if s.watcher.repeats(s.source, table) {
		return nil
	}
	if reason := s.watcher.ownFile(table); reason != "" {
		s.Sink.Skip(table, reason)
		return nil
	}
	return s.Sink.Begin(table)
}

func (s watchedSink) Skip(table *sources.Table, reason string) {
	if s.watcher.ownFile(table); !s.watcher.repeats(s.source, table) {
		s.Sink.Skip(table, reason)
	}
}

func (s watchedSink) Fail(table *sources.Table, err error) {
	// A failure is reported even if it repeats, but it still names its server.
	s.watcher.ownFile(table)
	s.watcher.repeats(s.source, table)
	s.Sink.Fail(table, err)
}
