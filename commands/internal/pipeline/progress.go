package pipeline

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
)

// progress shows a bar on a terminal, once a run has taken a while.
type progress struct {
	// bytes is how much the current pass has read. total is the size of the input, and is not positive if that is unknown.
	// Other goroutines set both while the bar is drawn.
	bytes, total atomic.Int64
	// stop removes the bar, and waits until it is gone. It may be called more than once.
	stop func()
	// makeWayForOutput removes the bar, if the output goes to the terminal too.
	makeWayForOutput func()
}

const (
	barDelay       = 400 * time.Millisecond
	redrawInterval = 200 * time.Millisecond
)

func startProgress(o Options) *progress {
	p := &progress{stop: func() {}, makeWayForOutput: func() {}}
	if !o.StderrIsTerminal || o.Quiet {
		return p
	}
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	p.stop = sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
	if o.Write != nil && o.Write.IsTerminal {
		p.makeWayForOutput = p.stop
	}
	go func() {
		defer close(stopped)
		p.draw(o, stopping)
	}()
	return p
}

// draw redraws the bar at intervals, until stopping is closed.
func (p *progress) draw(o Options, stopping <-chan struct{}) {
	var bar *progressbar.ProgressBar
	var shownTotal int64
	for wait := barDelay; ; wait = redrawInterval {
		select {
		case <-time.After(wait):
		case <-stopping:
			if bar != nil {
				_ = bar.Clear()
			}
			return
		}
		total := p.total.Load()
		done := p.bytes.Load()
		if total > 0 {
			done = min(done, total-1) // A full bar stops drawing, but another pass may follow.
		} else {
			total = unknownTotal
		}
		hasNewPassBegun := bar != nil && total > 0 && done < bar.State().CurrentNum
		if bar == nil || shownTotal != total || hasNewPassBegun {
			bar = newBar(total, o.Stderr)
			shownTotal = total
		}
		_ = bar.Set64(done)
		// The bar redraws only when its count has moved, so a spinner in its description shows that a waiting run is alive.
		const spinner = `|/-\`
		phase := time.Now().UnixMilli() / redrawInterval.Milliseconds() % int64(len(spinner))
		bar.Describe("tsthin " + string(spinner[phase]) + " " + humanize.Bytes(uint64(done)))
	}
}

// unknownTotal makes the library show a spinner in place of a bar.
const unknownTotal = -1

func newBar(total int64, out io.Writer) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetWidth(24),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(true),
		progressbar.OptionSpinnerType(9),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
}
