package readers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// Settle reads as far as it takes to end a doubt that a scan or a decoder of this table has raised.
// It returns the table to start over with. The dataset must be rewindable.
func (t *Table) Settle(ctx context.Context, doubt *table.DoubtError) (*Table, error) {
	if err := t.learn(ctx, doubt); err != nil {
		return nil, err
	}
	return t.dataset.Describe(ctx, t.needs)
}

// learn finds out what is needed to settle a doubt, and records that in the dataset for the next Describe.
func (t *Table) learn(ctx context.Context, doubt *table.DoubtError) error {
	d := t.dataset
	// A doubt about a file's last record or decimal marks depends on that file alone.
	// The evidence for any other doubt may lie in a pruned file.
	isOfOneFile := doubt.Topic == table.LastRecord || doubt.Topic == table.DecimalMark
	if !isOfOneFile && d.hasPruned() {
		return d.openPruned(ctx) // If the doubt is still there, the next scan raises it again.
	}
	var err error
	switch doubt.Topic {
	case table.LastRecord:
		// The source has noted that its file is growing, so the next scan leaves that record out.
	case table.DecimalMark:
		if isFirstSurvey := d.learned.SurveyMarks(); !isFirstSurvey {
			return t.unclearMark(doubt)
		}
	case table.ColumnAdded:
		_, err = d.searchKeys(ctx)
	case table.UnitRow:
		d.keepUnitRows()
	case table.TimeScale:
		d.learned.NoteTime(t.inferred, doubt.Value)
	case table.TimeOffset:
		d.learned.NoteOffset()
	case table.RareNumbers:
		d.learned.NoteValues(t.inferred, doubt.Column)
		_, err = t.searchRareNumbers(ctx)
	case table.MixedUnits:
		d.learned.NoteMixedUnits(t.inferred, doubt.Column)
	case table.LateUnit:
		err = d.learned.FindUnit(ctx, sample{table: t}, t.inferred, doubt.Column)
	case table.ShortYear:
		err = d.learned.FindYearPlace(ctx, sample{table: t}, t.inferred, doubt.Column)
	case table.DateOrder:
		err = d.learned.FindDateOrder(ctx, sample{table: t}, t.inferred, doubt.Column)
	}
	if errors.Is(err, infer.ErrUndecided) {
		return t.Unsettled(doubt, "no other date tells")
	}
	return err
}

// The next three methods search for facts about which a scan would raise no doubt. Each may read the whole input.
// Each returns t itself if it finds nothing new, or if the input is live.

// WithAllKinds returns a table in which each column that is empty in the probe has the kind of its first cell.
func (t *Table) WithAllKinds(ctx context.Context) (*Table, error) {
	d := t.dataset
	for !d.mode.isLive {
		hasNewKinds, err := d.learned.FindKinds(ctx, sample{table: t}, t.inferred, d.options.Flags, t.Schema.All())
		if err != nil {
			return nil, err
		}
		if !hasNewKinds {
			break
		}
		t, err = d.Describe(ctx, t.needs)
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// WithMoreColumns is for a job that lacks a column to work on. It searches beyond the probe for new JSON keys.
// If there are none and the job works on all numeric columns, it searches for numbers in the columns that start out as words.
func (t *Table) WithMoreColumns(ctx context.Context) (*Table, error) {
	found, err := t.dataset.searchKeys(ctx)
	if err == nil && !found && t.needs.AllNumericColumns {
		found, err = t.searchRareNumbers(ctx)
	}
	if err != nil {
		return nil, err
	}
	if !found {
		return t, nil
	}
	return t.dataset.Describe(ctx, t.needs)
}

// WithSettledDecimalMarks is for a job that might never look at a cell that shows whether 1.234 has a decimal
// point or a thousands separator. If the probe leaves that open, it returns a table whose marks were decided from all cells.
func (t *Table) WithSettledDecimalMarks(ctx context.Context) (*Table, error) {
	d := t.dataset
	if d.mode.isLive || !t.inferred.MayHideComma || t.Schema.Origin.Delimiter == ',' {
		return t, nil
	}
	d.learned.SurveyMarks()
	return d.Describe(ctx, t.needs)
}

// searchRareNumbers reads the columns that start out as a few words, and reports whether any proves to be numeric.
// It does nothing after its first call, or under --stream.
func (t *Table) searchRareNumbers(ctx context.Context) (bool, error) {
	d := t.dataset
	if d.hasSearchedWords || d.mode.isLive {
		return false, nil
	}
	d.hasSearchedWords = true
	watch := t.inferred.NewWordWatch(t.Schema.All())
	if len(watch.Columns) == 0 {
		return false, nil
	}
	err := t.search(ctx, scanSpec{wordColumns: watch.Columns, tests: t.tests}, func(b *blockBatch) bool {
		watch.Add(blockForInference{batch: b}, b.wordTallies)
		return watch.IsAllText()
	})
	doubts := watch.Doubts()
	for _, doubt := range doubts {
		d.learned.NoteValues(t.inferred, doubt.Column)
	}
	return len(doubts) > 0, err
}

// cellDoubts words the doubts that concern one cell: what is wrong with the cell, and how the user can settle it.
// Where there is no advice, the mode's remedy is given.
var cellDoubts = map[table.Topic]struct{ problem, advice string }{
	table.DateOrder: {problem: "could be day first or month first", advice: "give --date-order dmy or mdy"},
	table.ShortYear: {problem: "could start with the year", advice: "give --date-order ymd, dmy or mdy"},
	table.RareNumbers: {
		problem: "is a number in a column that started out as words",
		advice:  "give --null for the words, or choose the value columns with -y",
	},
	table.MixedUnits: {
		problem: "lacks the unit of the cells before it",
		advice:  "leave that column out of -y, or first rewrite it in one unit",
	},
	table.LateUnit:    {problem: "has a unit, in a column that started out empty"},
	table.TimeOffset:  {problem: "has an offset, unlike the times before it", advice: "give their zone with --input-tz"},
	table.DecimalMark: {problem: "could hold a decimal comma or a thousands separator", advice: "give --decimal comma or point"},
	table.TimeScale:   {problem: "needs another precision than the times before it"},
}

// Unsettled is the error for a doubt that cannot be settled. why says what stands in the way.
func (t *Table) Unsettled(doubt *table.DoubtError, why string) error {
	remedy := t.dataset.mode.remedy
	subject := t.SpellPlace(doubt.Place) + ": " + fault.Quote(doubt.Value)
	switch doubt.Topic {
	case table.LastRecord:
		return fmt.Errorf("the last record of %s was still being written when it was read, and %s; %s", doubt.Value, why, remedy)
	case table.ColumnAdded:
		const orName = "or name the columns with --values if the command has it"
		return fault.Data(fmt.Sprintf("%s is a new key, and %s; %s, %s", subject, why, remedy, orName))
	case table.UnitRow:
		return fault.Data(fmt.Sprintf("%s was dropped as a unit row but comes again among the data, and %s; %s",
			subject, why, remedy))
	}
	words := cellDoubts[doubt.Topic]
	return fault.Data(fmt.Sprintf("%s %s, and %s; %s", t.cellInDoubt(doubt), words.problem, why, cmp.Or(words.advice, remedy)))
}

func (t *Table) cellInDoubt(doubt *table.DoubtError) string {
	name := t.Schema.Columns[doubt.Column].Name
	return fmt.Sprintf("%s: %s in column %s", t.SpellPlace(doubt.Place), fault.Quote(doubt.Value), fault.Quote(name))
}

// unclearMark is the error for a cell that is still in doubt after all cells were surveyed.
func (t *Table) unclearMark(doubt *table.DoubtError) error {
	marks := t.inferred.Marks[doubt.Place.Part]
	if marks.Columns[doubt.Column] != number.Unclear {
		return t.Unsettled(doubt, "no column of that file tells")
	}
	const message = "%s cannot be read safely: that column has cells whose separator could be a decimal mark " +
		"or stand between thousands, and the file also has %s; give --decimal point or comma"
	return fault.Data(fmt.Sprintf(message, t.cellInDoubt(doubt), fault.Quote(marks.Counterexample(doubt.Value))))
}
