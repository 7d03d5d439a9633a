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

// draw ignores errors: a bar that cannot be drawn is no reason to stop a scan.
func (p *progress) draw(terminal io.Writer) {
	const unknown = -1
	bar, spinner := newBar(terminal, 1), newBar(terminal, unknown)
	shown, drawn := bar, false
	ticker := time.NewTicker(redraw)
	defer ticker.Stop()
	for {
		select {
		case <-p.stopped:
			if drawn {
				// Unlike Clear, this also erases the ^C that the terminal has echoed.
				_, _ = io.WriteString(terminal, "\r\x1b[K")
			}
			return
		case <-ticker.C:
		}
		done, total := p.done.Load(), p.total.Load()
		if done == 0 {
			continue
		}
		_ = shown.Clear()
		// A pipe has no total, and an estimate can fall short.
		if shown = spinner; total > done {
			if shown = bar; total != bar.GetMax64() {
				bar.ChangeMax64(total)
			}
		}
		_, drawn = shown.Set64(done), true
	}
}

func newBar(terminal io.Writer, total int64) *progressbar.ProgressBar {
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(terminal), progressbar.OptionSetDescription("Scanning"), progressbar.OptionSetWidth(20),
		progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionShowTotalBytes(total > 0),
		progressbar.OptionSetSpinnerChangeInterval(0))
	bar.StartWithoutRender()
	return bar
}
