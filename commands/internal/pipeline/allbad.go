package pipeline

import (
	"sync"
	"sync/atomic"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/table"
)

// allBadWatch tells whether a pass has met nothing but bad rows, in which case skipping them is no advice.
// Its methods may be called concurrently.
type allBadWatch struct {
	batches    sync.Map // from each batch with a bad row to whether it has several, and no good one
	hasGoodRow atomic.Bool
}

// attach makes a pass show each batch before it is grouped, which cuts it short at its first bad row.
func (w *allBadWatch) attach(pass *exec.Pass) {
	source := pass.Source
	pass.Source = func(newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error {
		newWatchedPrepare := func() func(*table.Batch) {
			prepare := newPrepare()
			return func(b *table.Batch) {
				if len(b.Bad) > 0 {
					w.batches.Store(b, isAllBad(b))
				}
				prepare(b)
			}
		}
		return source(newWatchedPrepare, consume)
	}
}

func isAllBad(b *table.Batch) bool {
	present := 0
	for _, bad := range b.Bad {
		if !bad.Unsplit {
			present++
		}
	}
	return len(b.Bad) > 1 && present >= b.Len
}

// allBadSoFar takes the grouped batches in input order, and reports whether all rows so far are bad.
func (w *allBadWatch) allBadSoFar(b *table.Batch) bool {
	verdict, _ := w.batches.LoadAndDelete(b) // The map must not keep the batch alive.
	if b.Len > 0 {
		w.hasGoodRow.Store(true)
	}
	if len(b.Bad) == 0 || w.hasGoodRow.Load() {
		return false
	}
	return verdict == true
}
