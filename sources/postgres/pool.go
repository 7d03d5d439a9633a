package postgres

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// pool lends out connections, which it opens as they are needed. All but one are optional: the
// pool shrinks when the server refuses one.
type pool struct {
	config *pgconn.Config
	size   int
	idle   chan *conn
	// permits holds a token for each connection that may still be opened.
	permits chan struct{}
	left    atomic.Int32
	opened  atomic.Bool
	// exhausted ends, with the cause, when not even one connection can be opened.
	exhausted context.Context
	exhaust   context.CancelCauseFunc
}

func newPool(config *pgconn.Config, size int) *pool {
	p := &pool{config: config, size: size, idle: make(chan *conn, size), permits: make(chan struct{}, size)}
	p.exhausted, p.exhaust = context.WithCancelCause(context.Background())
	p.left.Store(int32(size))
	for range size {
		p.permits <- struct{}{}
	}
	return p
}

// use runs work on a connection, and ends whatever transaction it leaves open.
// If ctx ends first, the connection is closed and the error is the context's cause.
func (p *pool) use(ctx context.Context, work func(*conn) error) error {
	c, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	stop := c.closeWith(ctx)
	err = work(c)
	if settled := c.settle(); stop() && settled {
		p.idle <- c
	} else {
		c.close()
		p.permits <- struct{}{}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (p *pool) acquire(ctx context.Context) (*conn, error) {
	for ctx.Err() == nil {
		select {
		case c := <-p.idle:
			return c, nil
		case <-p.exhausted.Done():
			return nil, context.Cause(p.exhausted)
		default:
		}
		select {
		case c := <-p.idle:
			return c, nil
		case <-p.permits:
			if c := p.open(ctx); c != nil {
				return c, nil
			}
		case <-p.exhausted.Done():
			return nil, context.Cause(p.exhausted)
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

// open spends a permit, and returns nil if that gave no connection.
func (p *pool) open(ctx context.Context) *conn {
	c, err := dial(ctx, p.config)
	// The backend of a connection that was just closed counts against the limit for a moment.
	for try := 0; try < 10 && p.left.Load() == 1 && isServerFull(err) && sleep(ctx, 200*time.Millisecond); try++ {
		c, err = dial(ctx, p.config)
	}
	switch {
	case err == nil:
		p.opened.Store(true)
	case ctx.Err() != nil:
		p.permits <- struct{}{}
	case p.left.Add(-1) == 0, !p.opened.Load() && !isServerFull(err): // A wrong password is tried once.
		p.exhaust(err)
	}
	return c
}

func (p *pool) close() {
	for len(p.idle) > 0 {
		(<-p.idle).close()
	}
}
