package exec

import (
	"cmp"
	"errors"

	"tsthin/algo"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// lane is what one lane of a pass keeps from one batch to the next.
type lane struct {
	number    int
	directory *series.Directory
	aliases   series.Aliases
	stamper   series.Stamper
	visit     Visitor
	done      *algo.DoneError // nil until the visitor has returned one
}

// process takes the lane's runs of a batch to the visitor.
func (l *lane) process(b *table.Batch) error {
	runs, stampErr := l.stampedRuns(b)
	if l.done != nil {
		// The visitor wants no more rows. These were stamped only to resolve an earlier fold; see earlystop.go.
		return l.faultThatStillCounts(stampErr)
	}
	visitErr := l.visit(l.number, b, runs)
	if done, isDone := errors.AsType[*algo.DoneError](visitErr); isDone {
		l.done = done
		return l.faultThatStillCounts(stampErr)
	}
	return cmp.Or(visitErr, stampErr)
}

// stampedRuns returns the lane's runs of a batch, with their series numbers and final times.
// If a row's time cannot be worked out, it returns the rows before that one, and the fault.
func (l *lane) stampedRuns(b *table.Batch) ([]table.Run, error) {
	runs := l.aliases.Resolve(b, l.number, l.directory)
	if !l.stamper.IsNeeded() {
		return runs, nil
	}
	return l.stamper.Stamp(b, runs)
}

// unresolvedFold returns the fault of the first unresolved fold among the rows that the visitor has used, or nil.
// A fold is a time in the hour that daylight saving repeats. It is unresolved until later rows show which hour was meant.
func (l *lane) unresolvedFold() *table.RowError {
	fold := l.stamper.UnresolvedFold()
	if fold == nil || !l.hasUsed(fold.Position) {
		return nil
	}
	return fold
}

// firstUnresolvedFold returns the fault of the earliest unresolved fold of all lanes, or nil.
func firstUnresolvedFold(lanes []lane) error {
	var folds []error
	for i := range lanes {
		if fold := lanes[i].unresolvedFold(); fold != nil {
			folds = append(folds, fold)
		}
	}
	return earliestOf(folds)
}
