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
	pairsToldApart int  // the pairs whose cells differ
	holdsClock     bool // it tells two rows of one time apart by times of day
	isUnique       bool // no value was seen at two times, so it is no key of series
	distinctValues int  // how many were seen
}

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

// possibleKeys lists the text columns and the integer ones, but for the time and the keys.
func (e *Explainer) possibleKeys() (texts, integers []int) {
	s := e.Schema
	others := s.Except(e.Keys, s.TimeColumns)
	integers = slices.DeleteFunc(s.OfKind(table.NumberColumn, others), func(column int) bool { return !s.Columns[column].Integers })
	return s.OfKind(table.TextColumn, others), integers
}

// newClues leaves out an integer column without which the job would have nothing to work on.
func (e *Explainer) newClues() (clues []clue) {
	texts, integers := e.possibleKeys()
	others := e.Schema.Except(e.Keys, e.Schema.TimeColumns)
	integers = slices.DeleteFunc(integers,
		func(column int) bool { return len(others) == 1 || slices.Equal(e.Values, []int{column}) })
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

	finder   *pairFinder        // its texts have a cell for each clue
	firstAt  []map[uint64]int64 // for each clue: the time at which each hashed value came first
	surveyed int
}

// Remedies reads the input again for the remedies of some cases.
func (e *Explainer) Remedies(cases []series.Case) ([]Remedy, error) {
	q := inquiry{cases: cases, clues: e.newClues(), finder: e.newPairFinder(cases...)}
	if len(cases) == 0 || len(q.clues) == 0 {
		return e.fromClues(cases, nil), nil
	}
	var columns []int
	for i := range q.clues {
		q.clues[i].isUnique = true
		q.firstAt = append(q.firstAt, map[uint64]int64{})
		columns = append(columns, q.clues[i].column)
	}
	// A fault in a later row only cuts the inquiry short. It must not hide the fault that is being explained.
	_ = e.ReadTexts(columns, q.visit)
	return e.fromClues(cases, q.clues), context.Cause(e.Context)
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
		}
	}
	isUndecided := func(c clue) bool { return c.pairsToldApart > 0 && c.isUnique }
	isSurveyDone := q.surveyed >= maxCellsSurveyed || !slices.ContainsFunc(q.clues, isUndecided)
	if q.finder.missing == 0 && isSurveyDone {
		return table.ErrStop
	}
	return nil
}

func (q *inquiry) survey(b *table.Batch, row int) {
	q.surveyed += len(q.clues)
	for i := range q.clues {
		text := b.Texts[i].At(row)
		if len(text) == 0 {
			continue
		}
		hash := stablehash.Hash(text)
		if first, seen := q.firstAt[i][hash]; !seen {
			q.firstAt[i][hash] = b.Time(row)
			q.clues[i].distinctValues++
		} else if first != b.Time(row) {
			q.clues[i].isUnique = false
		}
	}
}

// collect keeps the cells of a row that is in a case. With the last such row, it compares the pairs.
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

// explainViolation goes by the two rows alone if the input cannot be read again.
func (e *Explainer) explainViolation(violation *series.OrderViolation) ([]Remedy, error) {
	cases := []series.Case{caseOf(violation)}
	if e.IsRewindable() {
		return e.Remedies(cases)
	}
	if violation.Before.Record == nil {
		return e.fromClues(cases, nil), nil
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
	return e.fromClues(cases, clues), nil
}
