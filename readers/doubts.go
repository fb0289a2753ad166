package readers

import (
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// doubtWatch looks for the signs of a wrong schema that the converter does not itself report as bad rows.
// It takes batches in input order.
//
// It ends a batch at the first such sign, and adds the doubt to its bad rows. So exactly the rows before the sign
// are used, however the input was cut into blocks. That matters to a job that stops early or cannot start over.
type doubtWatch struct {
	plan      *table.ReadPlan
	isLive    bool
	unitLines unitLineCheck
	wordWatch *infer.WordWatch
}

func (t *Table) newDoubtWatch(plan *table.ReadPlan) *doubtWatch {
	wordWatch := new(infer.WordWatch) // It watches no column.
	if plan.WatchesTextColumns {
		// A column that started with words may prove to hold numbers, with only a few words among them.
		wordWatch = t.inferred.NewWordWatch()
	}
	return &doubtWatch{plan: plan, isLive: t.dataset.mode.isLive, wordWatch: wordWatch}
}

func (w *doubtWatch) check(b *blockBatch) {
	var first *table.DoubtError
	for _, doubt := range w.observe(b) {
		if first == nil || doubt.Place.Before(first.Place) {
			first = doubt
		}
	}
	if first != nil {
		b.endAtDoubt(first)
	}
}

// observe takes in the next batch, and returns the doubts that it raises.
func (w *doubtWatch) observe(b *blockBatch) []*table.DoubtError {
	var doubts []*table.DoubtError
	// A column that the schema lacks.
	for _, column := range b.newColumns {
		if w.plan.WouldUse != nil && w.plan.WouldUse(column) {
			doubts = append(doubts, &table.DoubtError{Topic: table.ColumnAdded, Place: column.Place, Value: column.Name})
		}
	}
	// A line that was taken for units, but recurs among the data (unitlines.go).
	// A skim leaves lines out, so it cannot make this check.
	if !w.plan.Skim {
		if doubt := w.unitLines.doubtIn(b); doubt != nil {
			doubts = append(doubts, doubt)
		}
	}
	// A decimal comma in a file that was assumed to have no decimal commas.
	if comma := b.strayComma; comma != nil {
		place := b.Source.Place(comma.row)
		doubts = append(doubts, &table.DoubtError{Topic: table.DecimalMark, Place: place, Column: comma.column, Value: comma.text})
	}
	// A number in a column that was taken for text. Many more words may follow, and show that the column is text after all.
	// So this doubt is normally raised only after the last batch, by doubtWatch.finish.
	// Live input may never end, so there it is raised at once.
	numbersAmongWords := w.wordWatch.Add(blockForInference{batch: b}, b.wordTallies)
	if w.isLive {
		doubts = append(doubts, numbersAmongWords...)
	}
	return doubts
}

// finish is called after the last batch. It returns a doubt if a text column has had numbers and only a few distinct words.
func (w *doubtWatch) finish() error {
	if doubts := w.wordWatch.Doubts(); len(doubts) > 0 {
		return doubts[0]
	}
	return nil
}
