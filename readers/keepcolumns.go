package readers

import (
	"tsthin/internal/condition"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// The columns of --keep are read as those of --where are, and those of --keep-changes as dedupe's.

func (t *Table) keepFlagTimeTests() []columnTest {
	var tests []columnTest
	for _, test := range t.KeepTests {
		if test.Form == condition.Times {
			tests = append(tests, newColumnTest(test, t.inferred))
		}
	}
	return tests
}

// fillKeepFlagColumns fills the columns of --keep and --keep-changes, which are the last of the plan's Numbers and Texts.
func (c *converter) fillKeepFlagColumns() {
	otherNumbers, otherTexts := c.plan.WithoutKeepFlagColumns()
	firstNumber := len(otherNumbers)
	firstText := len(otherTexts)
	b := c.batch
	plan := c.plan
	for i := firstNumber; i < len(plan.Numbers); i++ {
		if column := plan.Numbers[i]; c.schema.Columns[column].Kind == table.TimeColumn {
			c.fillKeptTimes(column, &b.Numbers[i])
		} else {
			c.fillNumbers(column, &b.Numbers[i])
		}
	}
	for i := firstText; i < len(plan.Texts); i++ {
		use := asKey
		if i >= firstText+plan.KeepFlagColumns.TestedTextCount {
			use = asWatched
		}
		c.fillTexts(plan.Texts[i], &b.Texts[i], use)
	}
}

// fillKeptTimes gives date-times as nanoseconds. Each test of the column has its say on a clock reading that occurs twice.
func (c *converter) fillKeptTimes(column int, out *table.Numbers) {
	for _, test := range c.keepFlagTimeTests {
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
