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
	bytes, total atomic.Int64
	stop         func()
	// makeWayForOutput removes the bar, if the output goes to the terminal too.
	makeWayForOutput func()
}

const (
	barDelay = 400 * time.Millisecond
	barPace  = 200 * time.Millisecond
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

func (p *progress) draw(o Options, stopping <-chan struct{}) {
	var bar *progressbar.ProgressBar
	var shownTotal int64
	for wait := barDelay; ; wait = barPace {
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
		if bar == nil || shownTotal != total || total > 0 && done < bar.State().CurrentNum {
			bar = newBar(total, o.Stderr)
			shownTotal = total
		}
		_ = bar.Set64(done)
		// The bar redraws only when its count has moved, and a waiting run must still show life.
		const spinner = `|/-\`
		phase := time.Now().UnixMilli() / barPace.Milliseconds() % int64(len(spinner))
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
