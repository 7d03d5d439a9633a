package upstream

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const (
	minLargeResult = 1 << 20
	// maxHoldUp is the longest that one slow client can keep a result from the others.
	maxHoldUp = 3 * time.Second
)

// backlog paces a server that sends large results faster than they are masked and delivered, so
// that they wait in its pipe and not in memory.
type backlog struct{ room *semaphore.Weighted }

func newBacklog() backlog { return backlog{semaphore.NewWeighted(wire.MaxMessage)} }

// admit waits for room for a result, which takes that room until delivered is closed.
func (b backlog) admit(ctx context.Context, size int, delivered <-chan struct{}) {
	ctx, cancel := context.WithTimeout(ctx, maxHoldUp)
	defer cancel()
	if b.room.Acquire(ctx, int64(size)) == nil {
		go func() {
			<-delivered
			b.room.Release(int64(size))
		}()
	}
}
