package readers

import (
	"slices"

	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// wordColumnCheck doubts a text column that has had only a few distinct words, and then shows a number.
// It may be a column of numbers whose sensor started out by reporting "Bad".
//
// More words may follow, and prove that the column is text after all. So the doubt normally waits for the end of the input.
// It is raised at the first number in two cases: if the input is live, or if a condition such as v<50 expects numbers there.
type wordColumnCheck struct {
	watch    *infer.WordWatch
	isLive   bool
	compared []int // the text columns that a condition compares with a number, by order
}

func (t *Table) newWordColumnCheck(plan *table.ReadPlan) wordColumnCheck {
	compared := t.testedColumns((*condition.Test).OrdersTextByNumber)
	watched := compared
	if plan.WatchesTextColumns {
		watched = t.Schema.All()
	}
	return wordColumnCheck{watch: t.inferred.NewWordWatch(watched), isLive: t.dataset.mode.isLive, compared: compared}
}

// doubtsIn takes the next batch, and returns the doubts that do not wait for the end of the input.
func (c *wordColumnCheck) doubtsIn(b *blockBatch) []*table.DoubtError {
	canWait := func(doubt *table.DoubtError) bool { return !c.isLive && !slices.Contains(c.compared, doubt.Column) }
	return slices.DeleteFunc(c.watch.Add(blockForInference{batch: b}, b.wordTallies), canWait)
}

// doubtAtEnd is called after the last batch. It returns a doubt, or nil.
func (c *wordColumnCheck) doubtAtEnd() error {
	if doubts := c.watch.Doubts(); len(doubts) > 0 {
		return doubts[0]
	}
	return nil
}
