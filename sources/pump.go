package sources

import (
	"context"
	"errors"
	"io"
	"sync"
)

// Pump scans, on up to workers goroutines, an input that only one can read at a time. They take
// turns to call fill on an empty batch and then scan it, so reading overlaps with scanning and the
// data stays in the cache of the core that read it.
//
// fill ends the input with io.EOF or another error. What it added in that call is still scanned.
func Pump(ctx context.Context, stream Stream, workers int, fill func(*Batch) error) error {
	var (
		turn    sync.Mutex
		group   sync.WaitGroup
		started = 1
		ended   error
		work    func()
	)
	next := func(batch *Batch) bool {
		turn.Lock()
		defer turn.Unlock()
		if ended == nil {
			ended = ctx.Err()
		}
		if ended != nil {
			return false
		}
		batch.Reset()
		// Workers start one by one, so an input of one batch starts none.
		if ended = fill(batch); ended == nil && started < workers {
			started++
			group.Go(work)
		}
		return true
	}
	work = func() {
		batch := TakeBatch()
		defer batch.Release()
		for next(batch) {
			stream.Scan(batch)
		}
	}
	work()
	group.Wait()
	if errors.Is(ended, io.EOF) {
		return nil
	}
	return ended
}

var batches = sync.Pool{New: func() any { return new(Batch) }}

// TakeBatch returns an empty batch, with memory from an earlier one where possible.
func TakeBatch() *Batch { return batches.Get().(*Batch) }

// Release gives the batch's memory up for reuse.
func (b *Batch) Release() {
	b.Reset()
	batches.Put(b)
}
