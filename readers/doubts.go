package readers

import "tsthin/internal/table"

// doubtWatch looks for the signs of a wrong schema that the converter does not itself report as bad rows.
// It takes batches in input order.
//
// It ends a batch at the first such sign, and adds the doubt to its bad rows. So exactly the rows before the sign
// are used, however the input was cut into blocks. That matters to a job that stops early or cannot start over.
type doubtWatch struct {
	plan      *table.ReadPlan
	table     *Table
	unitLines unitLineCheck
	wordCheck wordColumnCheck
}

func (t *Table) newDoubtWatch(plan *table.ReadPlan) *doubtWatch {
	return &doubtWatch{plan: plan, table: t, wordCheck: t.newWordColumnCheck(plan)}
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
	// A column that the schema lacks (newcolumns.go).
	for _, column := range b.newColumns {
		if w.table.mayAffectJob(column, w.plan) {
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
	// A number that speaks against its file's decimal mark, such as 1,5 in a file that was assumed to have decimal points.
	if stray := b.strayComma; stray != nil {
		place := b.Source.Place(stray.row)
		doubts = append(doubts, &table.DoubtError{Topic: table.DecimalMark, Place: place, Column: stray.column, Value: stray.text})
	}
	// A number in a column that was taken for text (wordcolumns.go).
	return append(doubts, w.wordCheck.doubtsIn(b)...)
}
