package main

import (
	"context"
	"errors"

	"github.com/memsweep/memsweep/sources"
	"github.com/memsweep/memsweep/sources/sqlite"
)

func openSQLite(path string, isStore bool) sources.Source {
	if isStore {
		return sqlite.New(path)
	}
	return metDatabase{sqlite.New(path)}
}

// metDatabase is one that a search turned up. Programs leave many that have no tables yet.
type metDatabase struct{ sources.Source }

func (d metDatabase) Read(ctx context.Context, sink sources.Sink) { d.Source.Read(ctx, metSink{sink}) }

type metSink struct{ sources.Sink }

func (s metSink) Fail(table *sources.Table, err error) {
	if errors.Is(err, sqlite.ErrNoTables) {
		s.Skip(table, "SQLite database without tables")
		return
	}
	s.Sink.Fail(table, err)
}
