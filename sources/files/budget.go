package files

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/memsweep/memsweep/sources"
)

const (
	// A buffer from this size on has held an unusually large record, such as an inline image.
	largeBuffer = 1 << 20
	// largeBudget is the most that such buffers hold at once, however many workers there are.
	largeBudget = 2 * maxRecord
)

// budgeted is a stream whose large batches share a budget, and give their memory up once scanned.
type budgeted struct {
	sources.Stream
	budget *semaphore.Weighted
}

func weight(batch *sources.Batch) int64 {
	if cap(batch.Data) < largeBuffer {
		return 0
	}
	return int64(min(cap(batch.Data), largeBudget))
}

// admit waits for room. It is called in the reader's turn, so nothing more is read meanwhile.
func (b budgeted) admit(batch *sources.Batch) {
	if weight := weight(batch); weight > 0 {
		// Whoever holds the budget is scanning, and so gives it back even if the scan is stopped.
		_ = b.budget.Acquire(context.Background(), weight)
	}
}

func (b budgeted) Scan(batch *sources.Batch) {
	b.Stream.Scan(batch)
	if weight := weight(batch); weight > 0 {
		batch.Data = nil
		b.budget.Release(weight)
	}
}
