package scancli

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

// redraw is also the delay before the bar first shows, so a quick scan never has one.
const redraw = 150 * time.Millisecond

// progress draws on a goroutine of its own, so that a slow terminal never holds up a worker.
type progress struct {
	done, total atomic.Int64
	stopped     chan struct{}
	drawer      sync.WaitGroup
}

func startProgress(terminal io.Writer) *progress {
	p := &progress{stopped: make(chan struct{})}
	p.drawer.Go(func() { p.draw(terminal) })
	return p
}

func (p *progress) update(done, total int64) {
	p.done.Store(done)
	p.total.Store(total)
}

// stop erases the bar.
func (p *progress) stop() {
	close(p.stopped)
	p.drawer.Wait()
}

func (p *progress) draw(terminal io.Writer) {
	bar := progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(terminal), progressbar.OptionSetDescription("Scanning"), progressbar.OptionSetWidth(20),
		progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true))
	ticker := time.NewTicker(redraw)
	defer ticker.Stop()
	// A bar that cannot be drawn is no reason to stop a scan.
	for {
		select {
		case <-p.stopped:
			_ = bar.Clear()
			return
		case <-ticker.C:
			// The total is an estimate, and a bar that has once been full is never drawn again.
			done := p.done.Load()
			bar.ChangeMax64(max(p.total.Load(), done+1, bar.State().CurrentNum+1))
			_ = bar.Set64(done)
		}
	}
}
