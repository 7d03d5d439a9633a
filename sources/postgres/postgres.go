// Package postgres reads every table of a Postgres database.
package postgres

import (
	"context"
	"errors"

	"github.com/memsweep/memsweep/sources"
)

// New returns the database at a URL or a keyword/value address.
func New(dsn string) sources.Source { return source{dsn} }

type source struct{ dsn string }

func (s source) Read(_ context.Context, sink sources.Sink) {
	_, err := parseAddress(s.dsn)
	sink.Fail(&sources.Table{Kind: sources.Postgres, Source: "postgres"}, errors.Join(err, errors.ErrUnsupported))
}
