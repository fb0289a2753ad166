package pipeline

import (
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
	// yield makes way for output, if that goes to the terminal too.
	yield func()
}

const (
	barDelay = 400 * time.Millisecond
	barPace  = 200 * time.Millisecond
)

func startProgress(o Options) *progress {
	p := &progress{stop: func() {}, yield: func() {}}
	if !o.IsTerminal || o.Quiet {
		return p
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	p.stop = sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
	if o.Write != nil && o.Write.IsTerminal {
		p.yield = p.stop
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
		total, done := p.total.Load(), p.bytes.Load()
		if total > 0 {
			done = min(done, total-1) // A full bar stops drawing, but another pass may follow.
		} else {
			total = -1
		}
		if bar == nil || shownTotal != total || done < bar.State().CurrentNum && total > 0 {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(o.Stderr), progressbar.OptionSetWidth(24),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true),
				progressbar.OptionSpinnerType(9), progressbar.OptionSetSpinnerChangeInterval(0))
		}
		shownTotal, _ = total, bar.Set64(done)
		// The bar redraws only when its count has moved, and a waiting run must still show life.
		spinner := `|/-\`
		bar.Describe("tsthin " + string(spinner[time.Now().UnixMilli()/barPace.Milliseconds()%4]) + " " + humanize.Bytes(uint64(done)))
	}
}
