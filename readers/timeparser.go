package readers

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/infer"
)

// timeParser is the slow and complete reading of one cell of the time column. Each goroutine needs its own.
type timeParser struct {
	schema      *infer.Schema
	cachedClock *timestamp.Clock
	plain       []byte
	numbers     table.Numbers // a buffer for timeNumbers
	parts       partsReader
	zoneAdvice  string // cached from the first cell that had the name of a zone
}

// clock returns the parser of date-times, which is made at its first use. The fast paths use the same one.
func (p *timeParser) clock() *timestamp.Clock {
	if p.cachedClock == nil {
		p.cachedClock = &timestamp.Clock{
			Spelling:     p.schema.Spellings[p.schema.TimeColumns[0]],
			Zone:         p.schema.Time.Zone,
			NeedOffset:   p.schema.Time.NeedsOffset,
			RefuseOffset: !p.schema.Axis.Offsets,
		}
	}
	return p.cachedClock
}

// parse returns a cell's time. If its clock reading occurs twice, repeat is how much later the second one is.
func (p *timeParser) parse(cell table.Cell, marks *infer.Marks) (ticks, repeat int64, why *cellFault) {
	text := bytes.TrimSpace(cell.Text)
	if p.schema.Nulls.IsMissing(text) {
		return 0, 0, missingTime
	}
	if p.schema.Axis.Numeric {
		ticks, why = p.parseNumeric(cell, marks)
		return ticks, 0, why
	}
	// Recall reads beyond the end of the cell, so it gets a copy with room after it.
	var padded [timestamp.Slack]byte
	copy(padded[:], text)
	if ticks, ok := p.clock().Recall(padded[:], 0, len(text)); ok {
		return ticks, 0, nil
	}
	ticks, repeat, err := p.clock().Instant(text)
	if err != nil {
		return 0, 0, p.faultOf(err, text)
	}
	return ticks, repeat, nil
}

// parseWithoutYear reads a time whose format has no year. The year is filled in later, from the rows before it.
func (p *timeParser) parseWithoutYear(cell table.Cell) (timestamp.Reading, *cellFault) {
	text := bytes.TrimSpace(cell.Text)
	if p.schema.Nulls.IsMissing(text) {
		return timestamp.Reading{}, missingTime
	}
	clock := p.clock()
	reading, err := clock.Spelling.Parse(text)
	if err == nil && reading.HasOffset && clock.RefuseOffset {
		err = timestamp.ErrOffset
	}
	if err != nil {
		return reading, p.faultOf(err, text)
	}
	return reading, nil
}

func (p *timeParser) parseNumeric(cell table.Cell, marks *infer.Marks) (int64, *cellFault) {
	column := p.schema.TimeColumns[0]
	bare, power, hasUnit := p.schema.BareTime(cell)
	if !hasUnit {
		return 0, unitFault(bytes.TrimSpace(cell.Text), p.schema.Columns[column].Unit)
	}
	var isNumber bool
	p.plain, isNumber = infer.PlainNumber(p.plain[:0], bare, marks.Columns[column])
	if !isNumber || number.IsNaNOrInfinity(p.plain) {
		if marks.IsInDoubt(bare, column) {
			return 0, doubtedMark
		}
		return 0, &cellFault{problem: "is not a number, as the times before it are"}
	}
	p.plain = infer.Shift(p.plain, power)
	ticks, isExact, err := number.Fixed(p.plain, p.schema.Axis.Scale)
	if err == nil && (isExact || p.schema.Time.Rounds) {
		return ticks, nil
	}
	// The time does not fit the axis, but one with another scale may do: fewer decimal places make room for a time that is
	// too large, and more places hold a time that is too fine.
	_, _, errAsWhole := number.Fixed(p.plain, 0)
	isTooLarge := err != nil
	if errAsWhole == nil && (isTooLarge || p.schema.Time.MayRefine) {
		return 0, &cellFault{topic: table.TimeScale, reportedText: string(p.plain)}
	}
	return 0, &cellFault{problem: "is out of range: with the places that this column needs, a time must fit 64 bits"}
}

// unitFault returns the fault of a numeric time that lacks the unit of its column.
func unitFault(text []byte, unit string) *cellFault {
	if unit == infer.StopwatchUnit {
		return &cellFault{problem: "is not hours, minutes and seconds, as the times before it are"}
	}
	problem := "is no number of " + fault.Quote(unit) + ", as the times before it are"
	if isAmount(text) {
		return &cellFault{problem: problem + "; first rewrite the column in one unit", hasAdvice: true}
	}
	return &cellFault{problem: problem}
}

// bounds parses the least and greatest time from a file's statistics.
// It returns false if they cannot be trusted: one is unreadable or a fold, or they are out of order.
func (p *timeParser) bounds(least, greatest table.Cell, marks *infer.Marks) (table.Range, bool) {
	from, fromRepeat, fromFault := p.parse(least, marks)
	last, lastRepeat, lastFault := p.parse(greatest, marks)
	areRead := fromFault == nil && lastFault == nil
	areUnique := fromRepeat == 0 && lastRepeat == 0
	return table.Range{From: from, Last: last}, areRead && areUnique && from <= last
}

// timeFault turns an error from parsing a date-time into a fault. That is a doubt if a revised schema could read the cell.
func timeFault(err error, text []byte) *cellFault {
	switch {
	case errors.Is(err, timestamp.ErrOrder):
		return &cellFault{topic: table.DateOrder}
	case errors.Is(err, timestamp.ErrOffset):
		return &cellFault{topic: table.TimeOffset}
	case errors.Is(err, timestamp.ErrNoOffset):
		return &cellFault{problem: "has no offset, so --tz needs --input-tz", hasAdvice: true}
	case errors.Is(err, timestamp.ErrNoSuchDay) && timestamp.OrderShownBy(text) != timestamp.UnknownOrder:
		problem := err.Error() + " in this column's order of day and month (--date-order sets it)"
		return &cellFault{problem: problem, contradictsDateOrder: true}
	}
	return &cellFault{problem: err.Error()}
}

// faultOf is timeFault, with advice on the spelling.
func (p *timeParser) faultOf(err error, text []byte) *cellFault {
	if remedy := remedyForLongHours(text); remedy != "" && p.clock().Spelling.Format.Cycle() == timestamp.Daily {
		return &cellFault{problem: "is no time of day; if the hours count on from a start, " + remedy, hasAdvice: true}
	}
	if errors.Is(err, timestamp.ErrSyntax) || errors.Is(err, timestamp.ErrZoneName) {
		needsOnlyZone := errors.Is(err, timestamp.ErrZoneName) && p.schema.Time.Zone == nil
		return &cellFault{problem: p.spellingProblem(err, text), hasAdvice: needsOnlyZone}
	}
	return timeFault(err, text)
}

// remedyForLongHours returns advice for a time whose hours go past the end of a day, and "" for any other text.
// 25:10:00 can be read as a duration, but 25:10 cannot, since it might also be minutes and seconds.
func remedyForLongHours(text []byte) string {
	switch {
	case timestamp.RunsPastDay(text):
		return "give --time-unit s in place of --time-format and --start-date"
	case timestamp.RunsPastDay([]byte(string(text) + ":00")):
		return "first rewrite the column in seconds"
	}
	return ""
}

// spellingProblem says what is wrong with a cell's spelling, with advice on flags where they could help.
func (p *timeParser) spellingProblem(err error, text []byte) string {
	problem := err.Error()
	hasZoneName := errors.Is(err, timestamp.ErrZoneName)
	if format := p.clock().Spelling.Format; format != "" && !hasZoneName {
		problem = "does not match --time-format " + fault.Argument(string(format))
	}
	withoutAdvice := strings.TrimSuffix(problem, " (--time-format gives one)")
	switch {
	case hasZoneName:
		// Only one such row is reported, so the search for advice is not repeated.
		if p.zoneAdvice == "" {
			p.zoneAdvice = p.adviseOnZoneName(text)
		}
		return withoutAdvice + "; " + p.zoneAdvice
	case p.schema.Time.IsUnreadable:
		const usualAdvice = "give its spelling with --time-format, or choose another column with --time"
		return withoutAdvice + "; " + cmp.Or(p.schema.Time.Advice, usualAdvice)
	case !bytes.ContainsAny(text, "0123456789"):
		return withoutAdvice // No format makes a time of a word.
	}
	return problem
}

func (p *timeParser) adviseOnZoneName(text []byte) string {
	if zone := p.clock().Spelling.SuggestZone(text); zone != "" {
		return "give the one that is meant, as in --input-tz " + zone
	}
	format := "a --time-format that spells that name out"
	if formats := timestamp.SuggestLiteralFormats([][]byte{text}); len(formats) == 1 {
		format = "--time-format " + fault.Argument(string(formats[0]))
	}
	return "if every row ends so, give " + format + " and, if it is a zone, its offset with --input-tz"
}
