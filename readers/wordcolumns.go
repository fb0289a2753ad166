package readers

import (
	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// wordColumnCheck doubts a text column that has had only a few distinct words, and then shows a number.
// It may be a column of numbers whose sensor started out by reporting "Bad".
//
// More words may follow, and prove that the column is text after all. So the doubt normally waits for the end of the input.
// Live input may never end, so there it is raised at the first number.
type wordColumnCheck struct {
	watch  *infer.WordWatch
	isLive bool
}

func (t *Table) newWordColumnCheck(plan *table.ReadPlan) wordColumnCheck {
	// Even a job that computes on no column must know if a condition such as v<50 is about numbers.
	watched := t.testedColumns((*condition.Test).OrdersTextByNumber)
	if plan.WatchesTextColumns {
		watched = t.Schema.All()
	}
	return wordColumnCheck{watch: t.inferred.NewWordWatch(watched), isLive: t.dataset.mode.isLive}
}

// doubtsIn takes the next batch, and returns the doubts that cannot wait for the end of the input.
func (c *wordColumnCheck) doubtsIn(b *blockBatch) []*table.DoubtError {
	doubts := c.watch.Add(blockForInference{batch: b}, b.wordTallies)
	if !c.isLive {
		return nil
	}
	return doubts
}

// doubtAtEnd is called after the last batch. It returns a doubt, or nil.
func (c *wordColumnCheck) doubtAtEnd() error {
	if doubts := c.watch.Doubts(); len(doubts) > 0 {
		return doubts[0]
	}
	return nil
}
