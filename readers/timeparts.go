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

// partsReader has the buffers for a time that is spread over several columns, such as year, month, day and hour.
// In this file, a part is one of those columns, and not an input.
type partsReader struct {
	values   [timestamp.MaxParts][]int64 // by row; -1 where the slow path has to decide
	declined []int32                     // the rows that the fast path has declined so far
	days     dayCache
	clocks   table.Texts                // a column of times of day
	cells    [timestamp.MaxParts][]byte // the parts of one row, which joinParts sets for parseParts
	joined   []byte
}

// clockParts has, for hours, minutes and seconds, the length of one, and the least value that the fast path declines.
var clockParts = [timestamp.MaxParts]struct {
	length time.Duration
	limit  uint64
}{
	timestamp.Hour:   {length: time.Hour, limit: 24},
	timestamp.Minute: {length: time.Minute, limit: 60},
	timestamp.Second: {length: time.Second, limit: 60},
}

// convertParts is the fast path for a time in parts. It sets each row's time to its midnight, and then adds the hours,
// minutes and seconds. It lists the rows that it cannot convert in c.misses.
func (c *converter) convertParts() {
	if !c.partsAreUsual() {
		c.misses = format.MissAll(c.batch.Len, c.misses[:0])
		return
	}
	r := &c.times.parts
	r.declined = r.declined[:0]
	if !c.fillMidnights(c.schema.TimeColumns[:timestamp.MinParts], c.midnightOfParts) {
		c.fillMidnightsFromNumbers()
	}
	for part := timestamp.Hour; part < len(c.schema.TimeColumns); part++ {
		c.addPart(part)
	}
	c.misses = append(c.misses[:0], sortedUnique(r.declined)...)
}

// sortedUnique sorts rows in place, and drops the repeats.
func sortedUnique(rows []int32) []int32 {
	slices.Sort(rows)
	return slices.Compact(rows)
}

// midnightOfParts returns the start of a row's day, from its cells for year, month and day.
func (c *converter) midnightOfParts(row int) (midnight int64, ok bool) {
	var parts [timestamp.MinParts]int
	for part := range parts {
		text := bytes.TrimSpace(c.batch.cell(c.schema.TimeColumns[part], row).Text)
		parts[part], ok = timestamp.WholePart(part, text)
		if !ok || c.schema.Nulls.IsMissing(text) {
			return 0, false
		}
	}
	return c.times.clock().PlaceDay(parts[timestamp.Year], parts[timestamp.Month], parts[timestamp.Day])
}

// fillMidnightsFromNumbers stands in for fillMidnights where that does not apply. It converts the three columns to numbers,
// and looks up one midnight for each stretch of rows with the same date.
func (c *converter) fillMidnightsFromNumbers() {
	years := c.convertPart(timestamp.Year, 1)
	months := c.convertPart(timestamp.Month, 1)
	days := c.convertPart(timestamp.Day, 1)
	for row := 0; row < len(days); {
		end := row + 1
		for end < len(days) && days[end] == days[row] && months[end] == months[row] && years[end] == years[row] {
			end++
		}
		midnight, hasMidnight := c.times.clock().PlaceDay(int(years[row]), int(months[row]), int(days[row]))
		c.startDay(row, end, midnight, hasMidnight && years[row] >= 0)
		row = end
	}
}

// startDay sets the times of some consecutive rows to their midnight. If they have none, it declines the rows.
func (c *converter) startDay(from, to int, midnight int64, hasMidnight bool) {
	if !hasMidnight {
		for row := from; row < to; row++ {
			c.times.parts.declined = append(c.times.parts.declined, int32(row))
		}
		return
	}
	times := c.batch.Times[from:to]
	for i := range times {
		times[i] = midnight
	}
}

// addPart adds the hours, the minutes or the seconds to the rows' times.
func (c *converter) addPart(part int) {
	column := c.schema.TimeColumns[part]
	if part == timestamp.Hour && c.schema.Time.EndsInClock {
		c.addClocks(column)
		return
	}
	length := int64(clockParts[part].length)
	limit := clockParts[part].limit
	done := 0
	if cells, ok := c.rawCells(column); ok && !c.tokensMayBeParts() {
		done = addTwoDigits(c.batch.Times, &cells, length, limit)
	}
	if done == c.batch.Len {
		return
	}
	// The remaining rows are converted as numbers. The -1 of an unreadable cell is beyond any limit, once it is unsigned.
	scale := int64(1)
	if part == timestamp.Second {
		scale = length // Only seconds may have a fraction on the fast path.
	}
	values := c.convertPart(part, float64(scale))
	length /= scale
	limit *= uint64(scale)
	for row := done; row < len(values); row++ {
		c.batch.Times[row] += values[row] * length
		if uint64(values[row]) >= limit {
			c.times.parts.declined = append(c.times.parts.declined, int32(row))
		}
	}
}

// tokensMayBeParts reports whether a token of --null could be the number of a part.
func (c *converter) tokensMayBeParts() bool {
	return slices.ContainsFunc(c.schema.Nulls.Numbers, func(token number.Number) bool {
		return token.Float >= 0 && token.Float <= timestamp.LastYear
	})
}

// partsAreUsual reports whether the block can convert the parts as numbers.
func (c *converter) partsAreUsual() bool {
	columns := c.schema.TimeColumns
	isOdd := func(column int) bool { return c.fileColumn(column) < 0 || c.marks.Columns[column] == number.Unclear }
	return c.schema.Spellings[columns[0]].Format == "" && !slices.ContainsFunc(columns, isOdd)
}

// convertPart returns each row's number in one part, multiplied by scale.
// The result is -1 where the product is not a whole number. It is negative where the cell needs the slow path.
func (c *converter) convertPart(part int, scale float64) []int64 {
	out := table.Resize(c.times.parts.values[part], c.batch.Len)
	c.times.parts.values[part] = out
	for row, value := range c.timeNumbers(c.schema.TimeColumns[part]) {
		scaled := int64(value*scale + 0.5)
		if float64(scaled)/scale != value {
			scaled = -1
		}
		out[row] = scaled
	}
	return out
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

// addClocks adds a column of times of day to the rows' times.
func (c *converter) addClocks(column int) {
	hasTokens := c.schema.Nulls.HasTokens()
	times := c.batch.Times
	spelling := c.times.clock().Spelling
	cells, isRaw := c.rawCells(column)
	done := 0
	if isRaw && !hasTokens {
		done = addFullClocks(times, &cells, spelling.ClockSeparator())
	}
	r := &c.times.parts
	// --time-format may not allow other forms than HH:MM:SS, so the slow path has to check those.
	if spelling.Format != "" {
		for row := done; row < len(times); row++ {
			r.declined = append(r.declined, int32(row))
		}
		return
	}
	if isRaw && !hasTokens {
		done = addBareClocks(times, done, &cells)
	}
	if done == len(times) {
		return
	}
	c.misses = c.batch.block.Texts(c.fileColumn(column), &r.clocks, c.misses[:0])
	for _, row := range c.misses {
		r.clocks.Spans[row] = table.Span{}
	}
	for row := done; row < len(times); row++ {
		text := r.clocks.At(row)
		nanos, ok := plainClock(text)
		times[row] += nanos
		if !ok || hasTokens && c.schema.Nulls.IsToken(text) {
			r.declined = append(r.declined, int32(row))
		}
	}
}

// plainClock reads a time of day that has nothing after it but AM or PM.
func plainClock(text []byte) (nanos int64, ok bool) {
	nanos, rest, ok := timestamp.CutTimeOfDay(text)
	if ok && len(rest) > 0 {
		return timestamp.ApplyMeridiem(nanos, rest)
	}
	return nanos, ok
}

// joinParts returns a row's parts as one cell, with spaces between them. It also copies each part to c.times.parts.cells.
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

// parseParts is parse for a time in parts. It reads the cells that joinParts has just copied.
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
			why.hasAdvice = timestamp.Format("%H%M").Reads(p.parts.cells[timestamp.Hour])
		}
		return 0, 0, why
	}
	return ticks, repeat, nil
}

// badTime describes a row whose time was not read. If the time is missing, the message names the first column that is.
// For any other fault of a time in parts, it names all the columns.
func (c *converter) badTime(row int32, text []byte, why *cellFault) table.BadRow {
	columns := c.schema.TimeColumns
	if why.isMissingTime {
		firstMissing := slices.IndexFunc(columns, func(column int) bool {
			return c.schema.Nulls.IsMissing(bytes.TrimSpace(c.batch.cell(column, int(row)).Text))
		})
		return c.badRow(row, columns[max(firstMissing, 0)], text, why)
	}
	bad := c.badRow(row, columns[0], text, why)
	if c.schema.HasTimeInParts() && !why.isDoubt() {
		bad.Problem = fmt.Sprintf("%s in columns %s %s", fault.Quote(text), fault.List(c.schema.Names(columns)), why.problem)
	}
	return bad
}

// TimeAdvice returns a clause that names the flags which would read the time column as dates, or "".
func (t *Table) TimeAdvice() string { return t.inferred.Time.Advice }
