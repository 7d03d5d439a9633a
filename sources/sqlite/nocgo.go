//go:build !cgo

package sqlite

import (
	"context"
	"errors"

	"github.com/memsweep/memsweep/sources"
)

func (s *source) Read(_ context.Context, sink sources.Sink) {
	sink.Fail(s.named(""), errors.New("reading SQLite needs cgo, which this build lacks; install a C compiler and rebuild with CGO_ENABLED=1"))
}
