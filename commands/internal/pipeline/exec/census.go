package exec

import (
	"slices"

	"tsthin/internal/table"
)

// Census is what some reducers must know before their first row: the span of the
// input's times, and each series' numbers of rows and nulls.
// Each lane has its own counts, so Widen and Count may be called concurrently for different lanes.
type Census struct {
	lanes   []laneCensus
	columns int
}

type laneCensus struct {
	span   table.Range
	counts []int64 // for each series: its rows, then the nulls of each column
}

// NewCensus returns a census of no rows.
func NewCensus(lanes, columns int) *Census {
	c := &Census{lanes: make([]laneCensus, lanes), columns: columns}
	c.SetSpan(table.NoTimes)
	return c
}

// Span returns the least and greatest time.
func (c *Census) Span() table.Range {
	span := table.NoTimes
	for i := range c.lanes {
		span = span.Union(c.lanes[i].span)
	}
	return span
}

// SetSpan replaces the span by one that is known in another way.
func (c *Census) SetSpan(span table.Range) {
	for i := range c.lanes {
		c.lanes[i].span = span
	}
}

// Widen extends a lane's span to include the times of the runs.
func (c *Census) Widen(lane int, rows *table.Rows, runs []table.Run) {
	span := c.lanes[lane].span
	for _, run := range runs {
		times := rows.Times[run.From:run.To]
		runSpan := table.Range{From: times[0], Last: times[len(times)-1]}
		if !run.Rising {
			runSpan = table.Range{From: slices.Min(times), Last: slices.Max(times)}
		}
		span = span.Union(runSpan)
	}
	c.lanes[lane].span = span
}

// Count adds the rows and nulls of the runs to their series' counts. censusColumns[i] is the census column of rows.Numbers[i].
func (c *Census) Count(lane int, rows *table.Rows, runs []table.Run, censusColumns []int) {
	for _, run := range runs {
		counts := c.countersOf(lane, run.Series)
		counts[0] += int64(run.Len())
		for i, column := range censusColumns {
			if rows.Numbers[i].HasNull {
				values := rows.Numbers[i].Slice(int(run.From), int(run.To))
				counts[1+column] += int64(run.Len() - values.Points())
			}
		}
	}
}

// countersOf returns a series' part of laneCensus.counts, for reading or updating. It adds zeros for a new series.
func (c *Census) countersOf(lane int, series int32) []int64 {
	state := &c.lanes[lane]
	width := 1 + c.columns
	start := int(series) * width
	for len(state.counts) < start+width {
		state.counts = append(state.counts, 0)
	}
	return state.counts[start : start+width]
}

func (c *Census) rowCount(lane int, series int32) int64 { return c.countersOf(lane, series)[0] }

func (c *Census) pointCount(lane int, series int32, column int) int64 {
	counts := c.countersOf(lane, series)
	return counts[0] - counts[1+column]
}

// Confirms reports whether a guess was right about every series that has rows in this census.
func (c *Census) Confirms(guess *Census) bool {
	for lane := range c.lanes {
		for series := range int32(len(c.lanes[lane].counts) / (1 + c.columns)) {
			if counts := c.countersOf(lane, series); counts[0] > 0 && !slices.Equal(counts, guess.countersOf(lane, series)) {
				return false
			}
		}
	}
	return true
}
