package readers

import (
	"bytes"
	"math"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// fillTimes converts the time, which may be one column, a date and a time of day, or several parts such as year and month.
// It chooses a fast path, and then reads the rows that this has missed one by one.
func (c *converter) fillTimes() {
	b := c.batch
	column := c.schema.TimeColumns[0]
	fileColumn := c.fileColumn(column)
	mark := c.marks.Columns[column]
	b.Times = table.Resize(b.Times, b.Len)
	if c.schema.Time.LacksYear {
		b.Readings = table.Resize(b.Readings, b.Len)
	}
	switch {
	case c.schema.HasTimeInParts():
		c.convertParts()
	case fileColumn >= 0 && c.readsSerialDays() && mark != number.Unclear:
		c.convertSerialDays(column)
	case fileColumn < 0 || c.schema.Time.LacksYear || mark == number.Unclear || c.tokensMayBeDates(column):
		c.misses = format.MissAll(b.Len, c.misses[:0])
	case len(c.schema.TimeColumns) > 1:
		c.convertDateAndClock(fileColumn)
	case c.schema.Columns[column].Unit == infer.StopwatchUnit:
		c.convertStopwatch(fileColumn)
	case c.schema.Axis.Numeric && c.schema.Columns[column].Unit != "":
		c.convertTimeAmounts(column)
	case c.schema.Axis.Numeric:
		c.misses = b.block.Ticks(fileColumn, mark, c.schema.Axis.Scale, b.Times, c.misses[:0])
		c.missTicksNearTokens()
	default:
		if didConvert := c.convertBareDates(column); !didConvert {
			c.misses = b.block.Instants(fileColumn, c.times.clock(), b.Times, c.misses[:0])
		}
	}
	for _, row := range c.misses {
		c.fillTime(row, column)
	}
}

// readsSerialDays reports whether the time is one column of spreadsheet dates, such as 45292.5, with no zone to apply.
func (c *converter) readsSerialDays() bool {
	s := c.schema
	isSerial := len(s.TimeColumns) == 1 && s.Spellings[s.TimeColumns[0]].Format == timestamp.Excel
	return isSerial && s.Time.Zone == nil && !s.Time.NeedsOffset
}

func (c *converter) convertSerialDays(column int) {
	days := c.timeNumbers(column)
	c.misses = c.misses[:0]
	for row, serial := range days {
		clock, ok := timestamp.SerialClock(serial)
		c.batch.Times[row] = clock
		if !ok {
			c.misses = append(c.misses, int32(row))
		}
	}
}

// convertStopwatch is the fast path for cells such as 25:10:00.
func (c *converter) convertStopwatch(fileColumn int) {
	b := c.batch
	texts := &c.timesOfDay
	places := timestamp.PlacesOfNanosecond(c.schema.Axis.Unit) - c.schema.Axis.Scale
	c.misses = b.block.Texts(fileColumn, texts, c.misses[:0])
	if len(c.misses) > 0 || places < 0 || c.schema.Nulls.HasTokens() {
		c.misses = format.MissAll(b.Len, c.misses[:0])
		return
	}
	nanosPerTick := number.Pow10(places)
	for row := range b.Times {
		nanos, ok := timestamp.Stopwatch(texts.At(row))
		b.Times[row] = nanos / nanosPerTick
		if !ok || nanos%nanosPerTick != 0 {
			c.misses = append(c.misses, int32(row))
		}
	}
}

// tokensMayBeDates reports whether the fast paths could take a token of --null for a date-time.
func (c *converter) tokensMayBeDates(column int) bool {
	nulls := &c.schema.Nulls
	spelling := c.schema.Spellings[column]
	const minPackedDate = 1e7 // It has eight digits.
	mayBeDate := func(token number.Number) bool {
		return spelling.Format != "" || spelling.Packed && token.Float >= minPackedDate
	}
	return nulls.MayBeDate || slices.ContainsFunc(nulls.Numbers, mayBeDate)
}

// missTicksNearTokens adds to c.misses the numeric times that may equal a token of --null. The slow path compares them exactly.
func (c *converter) missTicksNearTokens() {
	before := len(c.misses)
	for _, token := range c.schema.Nulls.Numbers {
		ticks := token.Float * math.Pow10(c.schema.Axis.Scale)
		roundingError := 1 + math.Abs(ticks)*1e-14
		for row, time := range c.batch.Times {
			if math.Abs(float64(time)-ticks) <= roundingError {
				c.misses = append(c.misses, int32(row))
			}
		}
	}
	if len(c.misses) > before {
		c.misses = sortedUnique(c.misses)
	}
}

// convertDateAndClock is the fast path for a column of dates beside a column of times of day.
// It adds each time of day to its date's midnight. The rows for which that fails go to recallJoinedTimes.
func (c *converter) convertDateAndClock(fileDateColumn int) {
	b := c.batch
	fileClockColumn := c.fileColumn(c.schema.TimeColumns[1])
	if fileClockColumn < 0 || c.schema.Axis.Numeric {
		c.misses = format.MissAll(b.Len, c.misses[:0])
		return
	}
	r := &c.times.parts
	r.declined = r.declined[:0]
	didFillMidnights := c.startsWithPlainClock() && c.fillMidnights(c.schema.TimeColumns[:1], c.midnightOfDate)
	if didFillMidnights && len(r.declined) < b.Len {
		c.addClocks(c.schema.TimeColumns[1])
		r.declined = sortedUnique(r.declined)
	} else {
		r.declined = format.MissAll(b.Len, r.declined[:0])
	}
	c.misses = c.misses[:0]
	if len(r.declined) > 0 {
		c.recallJoinedTimes(r.declined, fileDateColumn, fileClockColumn)
	}
}

// startsWithPlainClock reports whether addClocks takes the first row, and so is likely to take the others.
func (c *converter) startsWithPlainClock() bool {
	if c.batch.Len == 0 {
		return false
	}
	text := bytes.TrimSpace(c.batch.cell(c.schema.TimeColumns[1], 0).Text)
	if c.times.clock().Spelling.Format != "" {
		return len(text) == len("00:00:00")
	}
	_, ok := plainClock(text)
	return ok
}

// convertBareDates is the fast path for one column of dates with no time of day.
// It returns false if the column is not like that.
func (c *converter) convertBareDates(column int) bool {
	if c.batch.Len == 0 {
		return false
	}
	first, err := c.schema.Spellings[column].Parse(bytes.TrimSpace(c.batch.cell(column, 0).Text))
	r := &c.times.parts
	r.declined = r.declined[:0]
	midnightOf := func(row int) (int64, bool) {
		ticks, repeat, why := c.times.parse(c.batch.cell(column, row), c.marks)
		return ticks, why == nil && repeat == 0
	}
	if err != nil || first.HasClock || !c.fillMidnights(c.schema.TimeColumns, midnightOf) {
		return false
	}
	c.misses = append(c.misses[:0], r.declined...)
	return true
}

func (c *converter) midnightOfDate(row int) (midnight int64, ok bool) {
	date := bytes.TrimSpace(c.batch.cell(c.schema.TimeColumns[0], row).Text)
	if c.schema.Nulls.IsMissing(date) {
		return 0, false
	}
	return c.times.clock().PlaceDate(date)
}

// recallJoinedTimes converts some rows by joining each one's date and time of day. That is quick if the result has the same
// form as a recent row's. If the block cannot give the two columns as texts, the rows are listed in c.misses instead.
func (c *converter) recallJoinedTimes(rows []int32, fileDateColumn, fileClockColumn int) {
	b := c.batch
	c.misses = b.block.Texts(fileDateColumn, &c.dates, c.misses[:0])
	c.misses = b.block.Texts(fileClockColumn, &c.timesOfDay, c.misses)
	if len(c.misses) > 0 {
		c.misses = append(c.misses[:0], rows...)
		return
	}
	clock := c.times.clock()
	hasTokens := c.schema.Nulls.HasTokens()
	var joined [timestamp.Slack]byte
	for _, row := range rows {
		date, timeOfDay := c.dates.At(int(row)), c.timesOfDay.At(int(row))
		size := len(date) + 1 + len(timeOfDay)
		isToken := hasTokens && (c.schema.Nulls.IsMissing(date) || c.schema.Nulls.IsMissing(timeOfDay))
		isRecalled := false
		if size <= len(joined) && len(date) > 0 && len(timeOfDay) > 0 && isBareDate(date) && !isToken {
			copy(joined[:], date)
			joined[len(date)] = ' '
			copy(joined[len(date)+1:], timeOfDay)
			b.Times[row], isRecalled = clock.Recall(joined[:], 0, size)
			if !isRecalled {
				b.Times[row], isRecalled = clock.RecallLoosely(joined[:size])
			}
		}
		// The slow path also teaches the clock this row's form, so that the next rows can be recalled.
		if !isRecalled {
			c.fillTime(row, c.schema.TimeColumns[0])
		}
	}
}

// isBareDate quickly tells that a date has no time of day: it is short, and has no colon.
func isBareDate(text []byte) bool {
	return len(text) <= len("2024-01-31") && bytes.IndexByte(text, ':') < 0
}

// fillTime converts one row that the fast path has missed.
func (c *converter) fillTime(row int32, column int) {
	b := c.batch
	cell := b.cell(column, int(row))
	var why *cellFault
	switch {
	case c.schema.HasTimeInParts():
		cell, why = c.joinParts(int(row))
	case len(c.schema.TimeColumns) > 1:
		cell, why = c.joinTimeOfDay(cell, int(row))
	}
	var ticks, repeat int64
	switch {
	case why != nil: // The cells could not be joined, so there is nothing to parse.
	case c.schema.Time.LacksYear:
		b.Readings[row], why = c.times.parseWithoutYear(cell)
	case c.schema.HasTimeInParts() && c.schema.Spellings[column].Format == "":
		ticks, repeat, why = c.times.parseParts()
	default:
		ticks, repeat, why = c.times.parse(cell, c.marks)
	}
	b.Times[row] = ticks
	switch {
	case why != nil && c.isDropped(row):
		b.Times[row] = table.NoTime
	case why != nil && c.plan.Time == table.TimeOptional && why.concernsOnlyItsCell():
		b.Times[row] = table.NoTime
	case why != nil:
		b.Bad = append(b.Bad, c.badTime(row, cell.Text, why))
	case c.ambiguous == Later:
		b.Times[row] += repeat
	case c.ambiguous == "" && repeat != 0:
		b.Folds = append(b.Folds, table.Fold{Row: row, Repeat: repeat})
	}
}

// joinTimeOfDay puts a row's time of day after its date. If the date has a time of its own, that must be midnight.
func (c *converter) joinTimeOfDay(date table.Cell, row int) (table.Cell, *cellFault) {
	text := bytes.TrimSpace(date.Text)
	timeOfDay := bytes.TrimSpace(c.batch.cell(c.schema.TimeColumns[1], row).Text)
	if c.schema.Nulls.IsMissing(text) || c.schema.Nulls.IsMissing(timeOfDay) {
		return table.Cell{}, missingTime
	}
	join := func(day []byte) table.Cell {
		c.scratch = append(c.scratch[:0], day...)
		c.scratch = append(c.scratch, ' ')
		c.scratch = append(c.scratch, timeOfDay...)
		return table.Cell{Kind: table.String, Text: c.scratch}
	}
	spelling := c.schema.Spellings[c.schema.TimeColumns[0]]
	if joined := join(text); isBareDate(text) || spelling.Format.Matches(joined.Text) {
		return joined, nil
	}
	day, isMidnight := spelling.CutClock(text)
	if !isMidnight {
		const problem = "has a time of day of its own, so the next column of --time cannot give one; to go by its own, give -t "
		return date, &cellFault{problem: problem + fault.Argument(c.schema.TimeName()), hasAdvice: true}
	}
	return join(day), nil
}
