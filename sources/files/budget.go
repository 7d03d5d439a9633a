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

// spares holds large buffers between uses, so that each worker does not come to keep one.
type spares chan []byte

// grow returns the buffer's content in one that has room for size bytes.
func (s spares) grow(buffer []byte, size int) []byte {
	if size <= cap(buffer) {
		return buffer
	}
	if size >= largeBuffer {
		select {
		case spare := <-s:
			if size <= cap(spare) {
				return append(spare[:0], buffer...)
			}
		default:
		}
	}
	return append(make([]byte, 0, max(size, min(2*cap(buffer), maxRecord+2*sources.BatchSize))), buffer...)
}

func (s spares) put(buffer []byte) {
	select {
	case s <- buffer:
	default:
	}
}

// budgeted is a stream whose large batches share a budget, and give their memory up once scanned.
type budgeted struct {
	sources.Stream
	budget *semaphore.Weighted
	spares spares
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
		b.spares.put(batch.Data)
		batch.Data = nil
		b.budget.Release(weight)
	}
}
