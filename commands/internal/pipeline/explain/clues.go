package explain

import (
	"bytes"
	"context"
	"slices"

	"tsthin/internal/stablehash"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
)

// clue is what one column shows about some pairs of rows that are out of order.
type clue struct {
	column         int
	pairsToldApart int  // how many pairs have different cells in the column
	holdsClock     bool // two rows with the same time have different times of day in the column
	isUnique       bool // no value was seen at two different times, so the column is not a key
	distinctValues int  // among the rows that were surveyed
}

// compare notes what the column's cells in the two rows of a pair show.
func (c *clue) compare(pair series.Case, a, b []byte) {
	a = bytes.TrimSpace(a)
	b = bytes.TrimSpace(b)
	if bytes.Equal(a, b) {
		return
	}
	c.pairsToldApart++
	if pair.Time == pair.OtherTime && isClock(a) && isClock(b) {
		c.holdsClock = true
	}
}

// isClock reports whether a cell is a time of day. It needs a colon, since many a measurement could pass for HHMM.
func isClock(text []byte) bool {
	return bytes.Contains(text, []byte(":")) && timestamp.IsTimeOfDay(text)
}

// possibleKeys lists the text columns and the integer columns, apart from the time and the keys.
func (e *Explainer) possibleKeys() (texts, integers []int) {
	s := e.Schema
	others := s.Except(e.Keys, s.TimeColumns)
	integers = slices.DeleteFunc(s.OfKind(table.NumberColumn, others), func(column int) bool { return !s.Columns[column].Integers })
	return s.OfKind(table.TextColumn, others), integers
}

// newClues returns an empty clue for each possible key. It leaves out an integer column that is the only value column,
// since the job would have nothing to work on if that column became a key.
func (e *Explainer) newClues() (clues []clue) {
	texts, integers := e.possibleKeys()
	others := e.Schema.Except(e.Keys, e.Schema.TimeColumns)
	isOnlyValueColumn := func(column int) bool { return len(others) == 1 || slices.Equal(e.Values, []int{column}) }
	integers = slices.DeleteFunc(integers, isOnlyValueColumn)
	for _, column := range slices.Concat(texts, integers) {
		clues = append(clues, clue{column: column})
	}
	return clues
}

// maxCellsSurveyed bounds the time and the memory that it takes to tell whether values recur.
const maxCellsSurveyed = 1 << 20

// inquiry is a pass that finds the cells of some pairs of rows, and the columns whose values recur.
type inquiry struct {
	cases []series.Case
	clues []clue

	finder     *pairFinder        // its texts have a cell for each clue
	firstTimes []map[uint64]int64 // for each clue: the time at which each value came first, by its hash
	surveyed   int                // how many cells
}

// Remedies returns the remedies for some cases. It reads the input again to look for clues.
func (e *Explainer) Remedies(cases []series.Case) ([]Remedy, error) {
	q := inquiry{cases: cases, clues: e.newClues(), finder: e.newPairFinder(cases...)}
	if len(cases) == 0 || len(q.clues) == 0 {
		return e.remediesFromClues(cases, nil), nil
	}
	var columns []int
	for i := range q.clues {
		q.clues[i].isUnique = true
		q.firstTimes = append(q.firstTimes, map[uint64]int64{})
		columns = append(columns, q.clues[i].column)
	}
	// A fault in a later row only cuts the inquiry short. It must not hide the fault that is being explained.
	_ = e.ReadTexts(columns, q.visit)
	return e.remediesFromClues(cases, q.clues), context.Cause(e.Context)
}

func (q *inquiry) visit(b *table.Batch, runs []table.Run) error {
	for _, run := range runs {
		for i := int(run.From); i < int(run.To); i++ {
			if q.surveyed < maxCellsSurveyed {
				q.survey(b, i)
			}
			if q.finder.missing > 0 {
				q.collect(b, i)
			}
			// This is asked after each row, so that the clues do not depend on where the batches end.
			if q.isComplete() {
				return table.ErrStop
			}
		}
	}
	return nil
}

// isComplete reports whether all pairs are found, and each column that tells a pair apart is known to recur.
func (q *inquiry) isComplete() bool {
	if q.finder.missing > 0 {
		return false
	}
	isUndecided := func(c clue) bool { return c.pairsToldApart > 0 && c.isUnique }
	return q.surveyed >= maxCellsSurveyed || !slices.ContainsFunc(q.clues, isUndecided)
}

// survey counts the distinct values of each column, and notes if a value recurs at another time.
func (q *inquiry) survey(b *table.Batch, row int) {
	q.surveyed += len(q.clues)
	for i := range q.clues {
		text := b.Texts[i].At(row)
		if len(text) == 0 {
			continue
		}
		hash := stablehash.Hash(text)
		if first, seen := q.firstTimes[i][hash]; !seen {
			q.firstTimes[i][hash] = b.Time(row)
			q.clues[i].distinctValues++
		} else if first != b.Time(row) {
			q.clues[i].isUnique = false
		}
	}
}

// collect copies a row's cells if the row belongs to a case. Once all such rows are found, it compares the pairs.
func (q *inquiry) collect(b *table.Batch, row int) {
	q.finder.collect(b, row)
	if q.finder.missing > 0 {
		return
	}
	for _, pair := range q.cases {
		earlier, later := q.finder.rowsOf(pair)
		for i := range q.clues {
			q.clues[i].compare(pair, earlier.texts[i], later.texts[i])
		}
	}
}

func caseOf(violation *series.OrderViolation) series.Case {
	return series.Case{
		Key:   violation.Key,
		Place: violation.After.Place, Time: violation.After.Time,
		Other: violation.Before.Place, OtherTime: violation.Before.Time,
	}
}

// remediesFor returns the remedies for a violation. If the input cannot be read again, the clues come from its two rows alone.
func (e *Explainer) remediesFor(violation *series.OrderViolation) ([]Remedy, error) {
	cases := []series.Case{caseOf(violation)}
	if e.IsRewindable() {
		return e.Remedies(cases)
	}
	if violation.Before.Record == nil {
		return e.remediesFromClues(cases, nil), nil
	}
	before, beforeErr := e.Input.NewDecoder(true).Cells(&violation.Before)
	after, afterErr := e.Input.NewDecoder(true).Cells(&violation.After)
	var clues []clue
	if beforeErr == nil && afterErr == nil {
		clues = e.newClues()
	}
	for i, c := range clues {
		clues[i].compare(cases[0], before[c.column].Text, after[c.column].Text)
	}
	return e.remediesFromClues(cases, clues), nil
}
