package report

import (
	"bufio"
	"runtime"
	"sync"
)

// writeEach writes count items in order. Several goroutines take turns at a chunk of them, so that
// one makes text while another writes. They stop making text at the first error.
func writeEach(out *bufio.Writer, count int, add func(text []byte, index int) []byte) {
	const chunk, maxWorkers = 512, 4
	workers := min(runtime.GOMAXPROCS(0), maxWorkers, count/chunk+1)
	turns := make([]chan struct{}, workers)
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			var text []byte
			var err error
			for start := worker * chunk; start < count; start += workers * chunk {
				text = text[:0]
				for i := start; i < min(start+chunk, count) && err == nil; i++ {
					text = add(text, i)
				}
				<-turns[worker]
				_, err = out.Write(text)
				turns[(worker+1)%workers] <- struct{}{}
			}
		})
	}
	group.Wait()
}

// fetch returns findings[i] to a loop over them all. Sorted findings lie anywhere in memory, and
// loading a run of them together, instead of each when it is due, halves the time to write them.
func fetch(findings []*Finding, i int) *Finding {
	const run = 64
	if i%run == 0 {
		touch(first(findings[i:], run))
	}
	return findings[i]
}

// touch has a result, and is not inlined, so that the compiler keeps its loads.
//
//go:noinline
func touch(findings []*Finding) (sum byte) {
	for _, f := range findings {
		sum += f.ID[0] + byte(f.State)
		if !f.MemoryID.IsZero() {
			sum += f.MemoryID.masked[0]
		}
		if !f.Sample.IsZero() {
			sum += f.Sample.masked[0]
		}
	}
	return sum
}
