//go:build cgo

package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/sources"
)

// maxListings bounds the search for tables that were created or renamed during the scan.
const maxListings = 10

func (s *source) Read(ctx context.Context, sink sources.Sink) {
	if err := s.read(ctx, sink); err != nil {
		sink.Fail(s.named(""), explain(err))
	}
}

func (s *source) read(ctx context.Context, sink sources.Sink) error {
	file, err := openFile(s.path)
	if err != nil {
		return err
	}
	db := &database{file: file, maxWait: s.maxWait, note: func(text string) { sink.Note(s.path, text) }}
	defer db.close()
	seen := map[string]bool{}
	for listing := range maxListings {
		var objects []object
		if err := db.try(ctx, func(c *conn) (err error) { objects, err = list(c); return err }); err != nil {
			return err
		}
		if listing == 0 {
			sink.Expect(db.stamp.size + db.stamp.walSize)
			if !slices.ContainsFunc(objects, func(o object) bool { return o.skip == "" }) {
				return ErrNoTables
			}
		}
		objects = slices.DeleteFunc(objects, func(o object) bool { return seen[o.name] })
		if len(objects) == 0 {
			return nil
		}
		for _, o := range objects {
			if err := ctx.Err(); err != nil {
				return err
			}
			seen[o.name] = s.readObject(ctx, sink, db, o)
		}
	}
	return errRestless
}

// readObject accounts for one table or view, unless it is gone since it was listed.
func (s *source) readObject(ctx context.Context, sink sources.Sink, db *database, o object) (exists bool) {
	described := s.named(o.name)
	if o.skip != "" {
		sink.Skip(described, o.skip)
		return true
	}
	t := &table{db: db, name: o.name, workers: sink.Workers()}
	switch err := db.try(ctx, t.describe); {
	case errors.Is(err, errAltered):
		return false
	case err != nil:
		sink.Fail(described, explain(err))
		return true
	}
	described.Columns = slices.Clone(t.columns)
	// Rowids that are spread more thinly than rows can be say nothing about their number.
	if t.extent <= uint64(db.stamp.size+db.stamp.walSize)/8 {
		described.Rows = int64(t.extent)
	}
	if o.index != nil {
		o.index.label(described)
	}
	if t.stream = sink.Begin(described); t.stream == nil {
		return true
	}
	if len(t.computed) > 0 {
		db.note(fmt.Sprintf("table %s: generated columns that are not stored were left out (%s)", o.name, strings.Join(t.computed, ", ")))
	}
	t.stream.End(explain(t.read(ctx)))
	return true
}
