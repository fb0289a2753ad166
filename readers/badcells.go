package readers

import (
	"cmp"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// How a converter turns the cells that it cannot read into bad rows.

// cellFault is why a cell was not read. One of problem, topic and isMissingTime is set.
type cellFault struct {
	// problem is the end of the message, such as "is not a number".
	problem   string
	hasAdvice bool // problem also says how to get the cell read
	// contradictsDateOrder is for a date whose day and month are in the opposite order to its column's.
	// Other rows may then be misread too, so the row is bad even if the job can do without times.
	contradictsDateOrder bool

	// topic makes the fault a doubt: the cell may prove readable once the schema is revised.
	topic        table.Topic
	reportedText string // if set, the doubt carries this in place of the cell's text

	isMissingTime bool
}

func (f *cellFault) isDoubt() bool { return f.topic != "" }

func (f *cellFault) concernsOnlyItsCell() bool { return !f.isDoubt() && !f.contradictsDateOrder }

var (
	missingTime = &cellFault{isMissingTime: true}
	doubtedMark = &cellFault{topic: table.DecimalMark}
)

// badRow describes the row of a cell that was not read. Its line counts within the block, until locateBadRows converts it.
func (c *converter) badRow(row int32, column int, text []byte, why *cellFault) table.BadRow {
	bad := table.BadRow{Row: row, Place: table.Place{Line: c.batch.block.Line(int(row))}, HasAdvice: why.hasAdvice}
	name := fault.Quote(c.schema.Columns[column].Name)
	switch {
	case why.isDoubt():
		bad.Doubt = &table.DoubtError{Topic: why.topic, Column: column, Value: cmp.Or(why.reportedText, string(text))}
	case why.isMissingTime:
		bad.Problem = fmt.Sprintf("the time in column %s is missing", name)
	default:
		bad.Problem = fmt.Sprintf("%s in column %s %s", fault.Quote(text), name, why.problem)
	}
	return bad
}

// rejectAllRows makes every row bad for lack of a time.
func (c *converter) rejectAllRows() {
	b := c.batch
	b.Times = table.Resize(b.Times, b.Len)
	for row := range b.Len {
		place := table.Place{Line: b.block.Line(row)}
		b.Bad = append(b.Bad, table.BadRow{Row: int32(row), Place: place, Problem: "the row has no time"})
	}
}

// noteBadValue adds a bad row for a cell other than the time.
func (c *converter) noteBadValue(row int32, column int, text []byte, why *cellFault) {
	if c.isDropped(row) {
		return // The row has failed --where or --hours, so its other cells do not matter.
	}
	// Only a row's first bad value is noted, since a wide row can have thousands.
	// A doubt is noted regardless, since it outranks a bad value; see faultWeight.
	if !why.isDoubt() {
		if isFirst := c.markBadValue(row); !isFirst {
			return
		}
	}
	bad := c.badRow(row, column, text, why)
	bad.InValue = true
	c.batch.Bad = append(c.batch.Bad, bad)
}

// markBadValue records that a row has a bad value, and reports whether that is the row's first.
func (c *converter) markBadValue(row int32) bool {
	// Most batches have no bad value, so the list is made only when the first is found.
	if len(c.hasBadValue) == 0 {
		c.hasBadValue = append(c.hasBadValue, make([]bool, c.batch.block.Len())...)
	}
	isFirst := !c.hasBadValue[row]
	c.hasBadValue[row] = true
	return isFirst
}

// tidyBadRows leaves one entry in b.Bad for each bad row, in input order. On entry, b.Bad starts with the lines
// that could not be split into cells, and goes on with an entry for each bad cell.
func (c *converter) tidyBadRows() {
	b := c.batch
	unsplitCount := len(b.block.UnsplitLines())
	b.Bad = append(b.Bad[:unsplitCount], oneFaultPerRow(b.Bad[unsplitCount:])...)
	// An unsplit line has the same Row as the row below it. The sort is stable, so the line stays in front.
	slices.SortStableFunc(b.Bad, func(x, y table.BadRow) int { return cmp.Compare(x.Row, y.Row) })
}

// oneFaultPerRow keeps the weightiest fault of each row.
func oneFaultPerRow(faults []table.BadRow) []table.BadRow {
	slices.SortStableFunc(faults, func(x, y table.BadRow) int {
		return cmp.Or(cmp.Compare(x.Row, y.Row), cmp.Compare(weightOf(y), weightOf(x)))
	})
	return slices.CompactFunc(faults, func(x, y table.BadRow) bool { return x.Row == y.Row })
}

// faultWeight ranks the faults of a row: a doubt above a bad time, and that above a bad value.
type faultWeight int

const (
	badValueWeight faultWeight = iota // it may be ignored in a row beyond --from and --to
	badTimeWeight                     // --from and --to cannot excuse it, but --on-bad-row skip can
	doubtWeight                       // it is never skipped
)

func weightOf(bad table.BadRow) faultWeight {
	switch {
	case bad.Doubt != nil:
		return doubtWeight
	case bad.InValue:
		return badValueWeight
	}
	return badTimeWeight
}
