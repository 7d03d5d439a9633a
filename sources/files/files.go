// Package files reads files, folders and standard input as a source: text, JSON, JSON Lines, CSV
// and TSV, plain or compressed with gzip or zstd. What a file holds is decided by its content.
package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/memsweep/memsweep/sources"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const (
	// A file from this size on is shared among the workers. A smaller one is one worker's job.
	largeFile = 1 << 20
	// largeAtOnce bounds memory, since each large file holds a batch for every worker. It is above
	// one because a file is decompressed on one core.
	largeAtOnce = 4
	// walkAhead lets the walk announce the work to come, for the progress bar.
	walkAhead = 4096
)

// Source is a set of files. A file that is reached in several ways is read once.
type Source struct {
	// Paths name files, named pipes, folders and [Stdin]. What is named is read or fails. In a
	// folder, whatever is not text is listed as skipped, and links are not followed.
	Paths []string
	// Found are files that a search turned up, each once. They are treated like those of a folder.
	Found []string
	// Stores are those of Paths that must hold something: to be empty means a wrong path or a failed export.
	Stores []string
	Stdin  io.Reader
	// OpenSQLite returns the reader of a database. Without it, databases count as binary files.
	OpenSQLite func(path string, isStore bool) sources.Source
}

// entry is a file that is to be read.
type entry struct {
	path string
	size int64
	// named is set if the user asked for this very file.
	named bool
	// store is set if it is one of [Source.Stores].
	store bool
	// piped is set if it can be read only once, and a read may block.
	piped bool
}

// run is the state of one [Source.Read].
type run struct {
	*Source
	sink       sources.Sink
	largeSlots chan struct{}
	budget     *semaphore.Weighted
	spares     spares

	mutex     sync.Mutex
	databases []entry
}

// Read implements [sources.Source].
func (s *Source) Read(ctx context.Context, sink sources.Sink) {
	r := &run{
		Source: s, sink: sink,
		largeSlots: make(chan struct{}, largeAtOnce), budget: semaphore.NewWeighted(largeBudget), spares: make(spares, largeAtOnce),
	}
	var sidecars []entry
	r.readAll(ctx, func(queue func(entry)) {
		r.walk(ctx, func(file entry) {
			if _, ok := databaseOf(file.path); ok && s.OpenSQLite != nil {
				sidecars = append(sidecars, file)
				return
			}
			queue(file)
		})
	})
	databases := make(map[string]bool, len(r.databases))
	for _, file := range r.databases {
		databases[file.path] = true
	}
	r.readAll(ctx, func(queue func(entry)) {
		for _, file := range sidecars {
			if database, _ := databaseOf(file.path); databases[database] {
				r.skip(file.path, "read as part of its SQLite database")
				continue
			}
			queue(file)
		}
	})
	// Databases come last: closing any descriptor of a file drops the locks that SQLite holds on it.
	for _, file := range r.databases {
		if ctx.Err() == nil {
			s.OpenSQLite(file.path, file.store).Read(ctx, sink)
		}
	}
}

// readAll reads, on the sink's number of workers, the files that list queues.
func (r *run) readAll(ctx context.Context, list func(queue func(entry))) {
	var (
		group   sync.WaitGroup
		queue   = make(chan entry, walkAhead)
		started int
	)
	list(func(file entry) {
		r.sink.Expect(file.size)
		if started < r.sink.Workers() {
			started++
			group.Go(func() {
				in := window{spares: r.spares}
				for file := range queue {
					if ctx.Err() == nil {
						r.read(ctx, file, &in)
					}
				}
			})
		}
		queue <- file
	})
	close(queue)
	group.Wait()
}

// read accounts for one file. The window lends its memory.
func (r *run) read(ctx context.Context, file entry, in *window) {
	workers := 1
	if file.piped || file.size >= largeFile {
		r.largeSlots <- struct{}{}
		defer func() { <-r.largeSlots }()
		workers = r.sink.Workers()
	}
	content, err := r.open(ctx, file)
	if err != nil {
		r.failListed(file.path, err)
		return
	}
	defer content.close()
	if err := content.decodeInto(in); err != nil {
		r.fail(file.path, err)
		return
	}

	name := extension(file.path)
	var unread error
	switch head := in.bytes(); {
	case len(head) == 0 && file.store && !isNoteExtension(name):
		r.fail(file.path, errors.New("the file is empty; check the path, and that whatever wrote it succeeded"))
		return
	case isSQLite(head, name, file.named):
		r.meetDatabase(file, content.compressed)
		return
	case !isBinary(head):
	case file.named || isTextExtension(name):
		// What is in plain sight is worth reporting, but the rest cannot be vouched for.
		unread = errors.New("this is binary data or text in an unknown encoding, so only its raw bytes were searched; " +
			"unpack it or save it as UTF-8")
	default:
		r.skip(file.path, "binary file")
		return
	}

	table := &sources.Table{Kind: sources.File, Source: file.path, Bytes: file.size}
	format := chooseFormat(in, name, table)
	stream := budgeted{r.sink.Begin(table), r.budget, r.spares}
	if stream.Stream == nil {
		return
	}
	fill := format(stream.Selection())
	err = sources.Pump(ctx, stream, workers, func(batch *sources.Batch) error {
		err := fill(batch)
		batch.Progress = content.progress()
		stream.admit(batch)
		return err
	})
	if err != nil {
		unread = explain(err)
	}
	stream.End(unread)
}

func (r *run) meetDatabase(file entry, compressed bool) {
	switch {
	case r.OpenSQLite == nil && !file.named:
		r.skip(file.path, "SQLite database; check it with scan-secrets")
	case r.OpenSQLite == nil:
		r.fail(file.path, errors.New("this is a SQLite database; check it with scan-secrets"))
	case compressed || file.piped:
		r.fail(file.path, errors.New("a SQLite database cannot be read from a pipe or while compressed; save it as a plain file and scan that"))
	default:
		r.sink.Expect(-file.size) // Its own reader announces it.
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.databases = append(r.databases, file)
	}
}

// databaseOf returns the database to which a file belongs, if it is named like a SQLite sidecar.
func databaseOf(path string) (string, bool) {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if database, ok := strings.CutSuffix(path, suffix); ok {
			return database, true
		}
	}
	return "", false
}

func (r *run) skip(path, reason string) {
	r.sink.Skip(&sources.Table{Kind: sources.File, Source: path}, reason)
}

func (r *run) fail(path string, err error) { Fail(r.sink, path, err) }

// failListed is for a file that was there a moment ago. Codex, for one, compresses its old sessions.
func (r *run) failListed(path string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it was removed or renamed during the scan; run the scan again")
	}
	r.fail(path, err)
}

// Fail records a file or folder that could not be opened, with the cause and the next step.
func Fail(sink sources.Sink, path string, err error) {
	sink.Fail(&sources.Table{Kind: sources.File, Source: path}, explain(err))
}
