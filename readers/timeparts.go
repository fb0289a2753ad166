package readers

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// partsReader has the buffers for a time in three to six columns.
type partsReader struct {
	values [timestamp.MostParts][]int64 // by row; -1 where the slow path has to decide
	clocks table.Texts
	cells  [timestamp.MostParts][]byte
	joined []byte
}

// partScales has the factor that makes each part a whole number.
var partScales = [timestamp.MostParts]float64{1, 1, 1, 1, 1, 1e9}

// partLimits has the least value that each part cannot have on the fast path, and partLengths the nanoseconds in one.
var (
	partLimits  = [timestamp.MostParts]uint64{10000, 13, 32, 24, 60, 60e9}
	partLengths = [timestamp.MostParts]int64{timestamp.Hour: int64(time.Hour), int64(time.Minute), 1}
)

// convertParts is the fast path for a time in parts. It lists the rows that it leaves as misses.
func (c *converter) convertParts() {
	b := c.batch
	columns := c.schema.TimeColumns
	values := &c.times.parts.values
	if !c.partsAreUsual() {
		c.misses = format.MissAll(b.Len, c.misses[:0])
		return
	}
	for part, column := range columns {
		values[part] = table.Resize(values[part], b.Len)
		if part == timestamp.Hour && c.schema.Time.EndsInClock {
			c.convertClocks(c.fileColumn(column), values[part])
			continue
		}
		c.convertPart(column, partScales[part], values[part])
	}
	limits := partLimits
	lengths := partLengths
	if c.schema.Time.EndsInClock {
		limits[timestamp.Hour] = uint64(24 * time.Hour)
		lengths[timestamp.Hour] = 1
	}
	c.misses = c.misses[:0]
	clock := c.times.clock()
	years := values[timestamp.Year]
	months := values[timestamp.Month]
	days := values[timestamp.Day]
	var midnight int64
	var isPlaced bool
	for row := range b.Len {
		if row == 0 || days[row] != days[row-1] || months[row] != months[row-1] || years[row] != years[row-1] {
			midnight, isPlaced = clock.PlaceDay(int(years[row]), int(months[row]), int(days[row]))
			isPlaced = isPlaced && years[row] >= 0
		}
		instant := midnight
		isUsual := isPlaced
		for part := timestamp.Hour; part < len(columns); part++ {
			value := values[part][row]
			instant += value * lengths[part]
			isUsual = isUsual && uint64(value) < limits[part]
		}
		b.Times[row] = instant
		if !isUsual {
			c.misses = append(c.misses, int32(row))
		}
	}
}

// partsAreUsual reports whether the block can convert the parts as numbers.
func (c *converter) partsAreUsual() bool {
	columns := c.schema.TimeColumns
	isOdd := func(column int) bool { return c.fileColumn(column) < 0 || c.marks.Columns[column] == number.Unclear }
	return c.schema.Spellings[columns[0]].Format == "" && !slices.ContainsFunc(columns, isOdd)
}

// convertPart gives a column's numbers times a scale, or -1 where that is no whole number or may be null.
func (c *converter) convertPart(column int, scale float64, out []int64) {
	for row, value := range c.timeNumbers(column) {
		scaled := int64(value*scale + 0.5)
		if float64(scaled)/scale != value {
			scaled = -1
		}
		out[row] = scaled
	}
}

// timeNumbers converts a column of the time to floats. The cells that it leaves to the slow path are -1.
func (c *converter) timeNumbers(column int) []float64 {
	numbers := &c.times.numbers
	numbers.Reset(c.batch.Len)
	c.misses = c.batch.block.Numbers(c.fileColumn(column), c.marks.Columns[column], numbers, c.misses[:0])
	floats := numbers.Floats
	for _, row := range c.misses {
		floats[row] = -1
	}
	for _, token := range c.schema.Nulls.Numbers {
		for row, value := range floats {
			if value == token.Float {
				floats[row] = -1
			}
		}
	}
	return floats
}

// convertClocks gives the nanoseconds since midnight of a column of times of day.
func (c *converter) convertClocks(own int, out []int64) {
	clocks := &c.times.parts.clocks
	c.misses = c.batch.block.Texts(own, clocks, c.misses[:0])
	for _, row := range c.misses {
		clocks.Spans[row] = table.Span{}
	}
	hasTokens := c.schema.Nulls.HasTokens()
	for row := range out {
		nanos, rest, ok := timestamp.CutTimeOfDay(clocks.At(row))
		if !ok || len(rest) > 0 || hasTokens && c.schema.Nulls.IsToken(clocks.At(row)) {
			nanos = -1
		}
		out[row] = nanos
	}
}

// joinParts returns a row's parts with spaces between them. They also stay in c.times, each by itself.
func (c *converter) joinParts(row int) (table.Cell, *cellFault) {
	r := &c.times.parts
	r.joined = r.joined[:0]
	for part, column := range c.schema.TimeColumns {
		text := bytes.TrimSpace(c.batch.cell(column, row).Text)
		if c.schema.Nulls.IsMissing(text) {
			return table.Cell{}, missingTime
		}
		r.cells[part] = append(r.cells[part][:0], text...)
		r.joined = append(r.joined, ' ')
		r.joined = append(r.joined, text...)
	}
	return table.Cell{Kind: table.String, Text: r.joined[1:]}, nil
}

// parseParts is parse for the cells that joinParts has left.
func (p *timeParser) parseParts() (ticks, repeat int64, why *cellFault) {
	reading, err := timestamp.ParseParts(p.parts.cells[:len(p.schema.TimeColumns)])
	if err == nil {
		ticks, repeat, err = p.clock().Place(reading)
	}
	if err != nil {
		why = timeFault(err, nil)
		endsInHour := len(p.schema.TimeColumns) == timestamp.Hour+1 && !p.schema.Time.EndsInClock
		if hour, _ := number.Parse(p.parts.cells[timestamp.Hour]); endsInHour && hour.Float >= 30 {
			why.problem += "; if 930 means 9:30, give --time-format '%Y %m %d %H%M'"
		}
		return 0, 0, why
	}
	return ticks, repeat, nil
}

// badTime describes a row whose time was not read. A message about several columns names those that it concerns.
func (c *converter) badTime(row int32, text []byte, why *cellFault) table.BadRow {
	columns := c.schema.TimeColumns
	if why == missingTime {
		at := slices.IndexFunc(columns, func(column int) bool {
			return c.schema.Nulls.IsMissing(bytes.TrimSpace(c.batch.cell(column, int(row)).Text))
		})
		return c.badRow(row, columns[max(at, 0)], text, why)
	}
	bad := c.badRow(row, columns[0], text, why)
	if c.schema.HasTimeInParts() && !why.isDoubt() {
		bad.Problem = fmt.Sprintf("%s in columns %s %s", fault.Quote(text), fault.List(c.schema.Names(columns)), why.problem)
	}
	return bad
}

// TimeAdvice returns a clause that names the flags which would read the time column as dates, or "".
func (t *Table) TimeAdvice() string { return t.inferred.Time.Advice }
