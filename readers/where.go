package readers

import (
	"bytes"
	"errors"
	"slices"

	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// A worker applies --where before it converts the plan's columns, so that it can ignore the faults of dropped rows.
// If a test cannot read a row's cell, the row passes that test. It is then reported as a bad row, unless another test drops it.

// rowFilter is a converter's state for applying --where and --hours.
type rowFilter struct {
	tests []columnTest
	hours *condition.HoursMatcher // nil for none

	// These buffers hold the column that is being tested.
	numbers table.Numbers
	times   []int64
	texts   table.Texts
}

// columnTest is a test of one column, with the state that applying it needs. Each goroutine needs its own.
type columnTest struct {
	*condition.Matcher
	clock *timestamp.Clock // parses the cells, if the test's form is condition.Times
}

func newColumnTest(test *condition.Test, schema *infer.Schema) columnTest {
	clock := &timestamp.Clock{Spelling: schema.Spellings[test.Column], Zone: schema.Time.Zone, NeedOffset: schema.Time.NeedsOffset}
	return columnTest{Matcher: test.NewMatcher(), clock: clock}
}

func (t *Table) newRowFilter(spec *scanSpec) rowFilter {
	var f rowFilter
	for _, test := range spec.tests {
		f.tests = append(f.tests, newColumnTest(test, t.inferred))
	}
	// Under MarkUnmatched, --hours is left to the lanes, since times that lack their year are complete only there.
	if hours := t.dataset.options.Hours; hours != nil && spec.plan.Filter == table.DropUnmatched {
		f.hours = hours.NewMatcher(t.Schema.Axis)
	}
	return f
}

// applyWhere lists the rows that meet --where in the batch's Matches.
func (c *converter) applyWhere() {
	b := c.batch
	f := &c.filter
	b.IsFiltered = len(f.tests) > 0 || f.hours != nil
	b.Dropped = b.Dropped[:0]
	if !b.IsFiltered {
		return
	}
	b.Matches = append(b.Matches[:0], b.Index...)
	for _, test := range f.tests {
		if len(b.Matches) > 0 {
			c.applyTest(test)
		}
	}
	c.removeFaultsOfDroppedRows()
	if c.plan.Filter == table.MarkUnmatched {
		c.markDropped()
	}
}

func (c *converter) applyTest(test columnTest) {
	b := c.batch
	f := &c.filter
	firstBad := len(b.Bad)
	switch test.Form {
	case condition.Numbers:
		c.hasBadValue = c.hasBadValue[:0]
		c.fillNumbers(test.Column, &f.numbers)
		c.narrow(firstBad, func(rows []int32) []int32 { return test.Numbers(rows, &f.numbers) })
	case condition.Times:
		c.fillTestedTimes(test)
		c.narrow(firstBad, func(rows []int32) []int32 { return test.Times(rows, f.times) })
	case condition.Texts:
		c.fillTexts(test.Column, &f.texts, asKey)
		b.Matches = test.Texts(b.Matches, &f.texts)
	}
}

// narrow removes from the batch's Matches the rows that fail a test. meeting filters a list of rows by that test.
// b.Bad[firstBad:] are the rows whose cells the test could not read, which stay in Matches so that they are reported.
func (c *converter) narrow(firstBad int, meeting func(rows []int32) []int32) {
	b := c.batch
	unread := c.misses[:0]
	for _, bad := range b.Bad[firstBad:] {
		if _, isMatch := slices.BinarySearch(b.Matches, bad.Row); isMatch && !bad.Unsplit {
			unread = append(unread, bad.Row)
		}
	}
	b.Matches = meeting(b.Matches)
	if len(unread) > 0 {
		b.Matches = sortedUnique(append(b.Matches, unread...))
	}
	b.Dropped = b.Dropped[:0] // isDropped works it out again when it is needed.
}

// applyHours removes the rows outside --hours from the batch's Matches. The times must be filled already.
// A fold stays if either of its instants is within the hours, since only its lane can tell which is meant.
func (c *converter) applyHours() {
	b := c.batch
	hours := c.filter.hours
	folds := b.Folds
	isOutside := func(row int32) bool {
		for len(folds) > 0 && folds[0].Row < row {
			folds = folds[1:]
		}
		isFold := len(folds) > 0 && folds[0].Row == row
		return !hours.Holds(b.Times[row]) && (!isFold || !hours.Holds(b.Times[row]+folds[0].Repeat))
	}
	// The hour of a row with a bad time is unknown. Such rows are at the end of b.Bad, after the bad values that --where found.
	firstBad := len(b.Bad)
	for firstBad > 0 && !b.Bad[firstBad-1].InValue {
		firstBad--
	}
	c.narrow(firstBad, func(rows []int32) []int32 { return slices.DeleteFunc(rows, isOutside) })
	c.removeFaultsOfDroppedRows()
}

func (c *converter) removeFaultsOfDroppedRows() {
	b := c.batch
	b.Bad = slices.DeleteFunc(b.Bad, func(bad table.BadRow) bool { return !bad.Unsplit && c.isDropped(bad.Row) })
}

// isDropped reports whether a row has failed a test so far.
func (c *converter) isDropped(row int32) bool {
	b := c.batch
	if !b.IsFiltered {
		return false
	}
	if len(b.Dropped) == 0 {
		c.markDropped()
	}
	return b.Dropped[row]
}

// markDropped fills the batch's Dropped from its Matches. That is done on demand, since most batches never need it.
func (c *converter) markDropped() {
	b := c.batch
	b.Dropped = table.Resize(b.Dropped, b.Len)
	for row := range b.Dropped {
		b.Dropped[row] = true
	}
	for _, row := range b.Matches {
		b.Dropped[row] = false
	}
}

// nullUnmatched makes the texts of the dropped rows null.
func (c *converter) nullUnmatched(texts *table.Texts) {
	if !c.batch.IsFiltered {
		return
	}
	for row := range texts.Spans {
		if c.isDropped(int32(row)) {
			texts.Spans[row] = table.Span{}
		}
	}
}

// fillTestedTimes converts the date-times that a test compares into c.filter.times. Their column need not be the table's time.
func (c *converter) fillTestedTimes(test columnTest) {
	b := c.batch
	f := &c.filter
	f.times = table.Resize(f.times, b.Len)
	if fileColumn := c.fileColumn(test.Column); fileColumn >= 0 && !c.tokensMayBeDates(test.Column) {
		c.misses = b.block.Instants(fileColumn, test.clock, f.times, c.misses[:0])
	} else {
		c.misses = format.MissAll(b.Len, c.misses[:0])
	}
	for _, row := range c.misses {
		f.times[row] = table.NoTime
		text := bytes.TrimSpace(b.cell(test.Column, int(row)).Text)
		if c.isDropped(row) || c.schema.Nulls.IsMissing(text) {
			continue
		}
		instant, err := test.instant(text, c.ambiguous)
		if err == nil {
			f.times[row] = instant
			continue
		}
		bad := c.badRow(row, test.Column, text, timeFault(err, text))
		bad.InValue = true
		// These rows hold good data that a flag would make readable, so --on-bad-row skip must not drop them.
		bad.Fatal = errors.Is(err, errRepeatedReading) || errors.Is(err, timestamp.ErrNoOffset)
		b.Bad = append(b.Bad, bad)
	}
}

var errRepeatedReading = errors.New("occurs twice on that day, and only one meets the test; give --ambiguous earlier or later")

// instant parses a cell. A fold is an error only if --ambiguous is not given and just one of its two instants meets the test.
func (t columnTest) instant(text []byte, ambiguous Ambiguous) (int64, error) {
	instant, repeat, err := t.clock.Instant(text)
	switch {
	case err != nil:
		return 0, err
	case ambiguous == Later:
		return instant + repeat, nil
	case ambiguous == "" && t.MeetsTime(instant) != t.MeetsTime(instant+repeat):
		return 0, errRepeatedReading
	}
	return instant, nil
}
