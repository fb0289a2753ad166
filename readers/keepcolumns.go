package readers

import (
	"tsthin/internal/condition"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// The reducer applies --keep and --keep-changes, so the reader only converts their columns. The columns of --keep are
// converted like those of --where, and the columns of --keep-changes like those that the dedupe command compares.

func (t *Table) timeTestsOfKeep() []columnTest {
	var tests []columnTest
	for _, test := range t.KeepTests {
		if test.Form == condition.Times {
			tests = append(tests, newColumnTest(test, t.inferred))
		}
	}
	return tests
}

// fillColumnsForKeep fills the columns of --keep and --keep-changes, which are the last of the plan's Numbers and Texts.
func (c *converter) fillColumnsForKeep() {
	otherNumbers, otherTexts := c.plan.ValueColumns()
	firstNumber := len(otherNumbers)
	firstText := len(otherTexts)
	b := c.batch
	plan := c.plan
	for i := firstNumber; i < len(plan.Numbers); i++ {
		if column := plan.Numbers[i]; c.schema.Columns[column].Kind == table.TimeColumn {
			c.fillKeepFlagTimes(column, &b.Numbers[i])
		} else {
			c.fillNumbers(column, &b.Numbers[i])
		}
	}
	for i := firstText; i < len(plan.Texts); i++ {
		use := asKey
		if i >= firstText+plan.ColumnsForKeep.TestedTextCount {
			use = asWatched
		}
		c.fillTexts(plan.Texts[i], &b.Texts[i], use)
	}
}

// fillKeepFlagTimes converts a column of date-times that --keep tests to nanoseconds since 1970.
func (c *converter) fillKeepFlagTimes(column int, out *table.Numbers) {
	// Each call fills c.filter.times anew. It is made for every test, since a fold is a fault if any one test gives
	// different results for its two instants.
	for _, test := range c.timeTestsOfKeep {
		if test.Column == column {
			c.fillTestedTimes(test)
		}
	}
	out.Reset(c.batch.Len)
	for row, instant := range c.filter.times {
		if instant == table.NoTime {
			out.Set(row, number.Number{Float: number.Null()})
		} else {
			out.Set(row, number.FromInt(instant))
		}
	}
}
