package infer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// inferTime settles the time columns and their axis. A table without a time column gets a numeric axis, for its row numbers.
func (in *inference) inferTime(ctx context.Context, use table.TimeUse) error {
	s := in.schema
	s.Axis = timestamp.Axis{Numeric: true, Unit: in.flags.TimeUnit, Zone: cmp.Or(in.flags.Zone, in.flags.InputZone)}
	var err error
	s.TimeColumns, err = s.Find("--time", in.flags.Time)
	switch {
	case err != nil:
		return err
	case len(s.TimeColumns) > timestamp.MaxParts:
		return fault.Usage("--time takes one column, a date and a time of day, or Year,Month,Day and up to Hour,Minute,Second")
	case in.flags.Rate != nil:
		return in.setCadence()
	case in.flags.NoTime || use == table.TimeUnused:
		return nil
	case len(s.Columns) == 0:
		s.Axis.Unit = time.Nanosecond // The input is empty. With a unit, no duration in a flag is refused.
		return nil
	}
	s.TimeColumns, err = in.chooseTime(ctx)
	if use == table.TimeOptional && len(in.flags.Time) == 0 && fault.KindOf(err) == fault.KindUsage {
		return nil // No time column could be guessed, and the job can do without one.
	}
	if err != nil {
		return err
	}
	if err := in.dropSpareColumns(ctx); err != nil {
		return err
	}
	if err := in.checkFormatCoversTime(); err != nil {
		return err
	}
	return in.inferAxis(ctx)
}

// checkFormatCoversTime refuses a --time-format that has too few pieces for the time columns.
func (in *inference) checkFormatCoversTime() error {
	s := in.schema
	format := in.flags.TimeFormat
	switch {
	case format == "" || format.Covers(len(s.TimeColumns)):
		return nil
	case s.HasTimeInParts():
		return fault.Usage(fmt.Sprintf("--time-format %s must cover all of %s, with spaces between them; "+
			"a year, a month, a day and so on need none", fault.Quote(format), fault.List(s.Names(s.TimeColumns))))
	default:
		return fault.Usage(fmt.Sprintf("--time-format %s must cover both %s, with a space between them, as in '%%d.%%m.%%Y %%H:%%M'",
			fault.Quote(format), fault.List(s.Names(s.TimeColumns))))
	}
}

// chooseTime returns the columns of --time, or else guesses them.
func (in *inference) chooseTime(ctx context.Context) ([]int, error) {
	columns := in.schema.TimeColumns
	if len(columns) == 0 {
		var err error
		columns, err = in.findTime(ctx)
		if err != nil {
			return nil, err
		}
	}
	if err := in.refuseMisreadClock(ctx, columns); err != nil {
		return nil, err
	}
	return columns, nil
}

// setCadence sets the axis for --rate, which counts the seconds since the first row.
func (in *inference) setCadence() error {
	s := in.schema
	if column := in.columnNamed(table.AddedTime, s.All()); column >= 0 {
		const problem = "--rate adds a column %q, but the input has %s already; leave out --rate to use that, or rename it"
		return fault.Usage(fmt.Sprintf(problem, table.AddedTime, fault.Quote(s.Columns[column].Name)))
	}
	var err error
	s.Cadence, err = in.flags.Rate.Cadence(in.flags.TimeFlags)
	if err != nil {
		return fault.Usage("--rate " + err.Error())
	}
	s.Axis.Unit = time.Second
	s.Axis.Scale = s.Cadence.Scale
	return nil
}

// inferAxis sets the axis by what the time columns hold: declared timestamps or durations, numbers, parts or written dates.
func (in *inference) inferAxis(ctx context.Context) error {
	s := in.schema
	column := s.TimeColumns[0]
	isSingle := len(s.TimeColumns) == 1
	if c := s.Columns[column]; isSingle && c.Leaf != nil && c.Kind == table.TimeColumn {
		isUTC := c.Leaf.Meaning().UTC
		return in.setDateAxis(isUTC, !isUTC)
	}
	if leaf := s.Columns[column].Leaf; isSingle && leaf.IsDuration() {
		in.setDurationAxis(leaf.Meaning().Scale)
		return nil
	}
	if err := in.probe(ctx, s.TimeColumns); err != nil {
		return err
	}
	p := in.profiles[column]
	mayBeNumeric := isSingle && in.flags.TimeFormat == ""
	switch {
	case mayBeNumeric && p.isElapsed():
		return in.inferElapsed(ctx, column, p.amounts.unit, secondUnits[p.amounts.unit])
	case mayBeNumeric && in.flags.TimeUnit != 0 && p.isStopwatch():
		return in.inferElapsed(ctx, column, StopwatchUnit, in.flags.TimeUnit)
	case mayBeNumeric && p.mostly(p.numbers) && !in.holdsPackedDates(column):
		return in.inferTicks(ctx, column)
	case s.HasTimeInParts():
		return in.setPartsAxis(ctx)
	}
	return in.setWrittenDatesAxis(ctx)
}

// setWrittenDatesAxis sets the axis for dates in text, whose time of day may be in a second column.
func (in *inference) setWrittenDatesAxis(ctx context.Context) error {
	s := in.schema
	column := s.TimeColumns[0]
	p := in.profiles[column]
	if err := in.adviseOnDates(ctx); err != nil {
		return err
	}
	s.Spellings[column] = timestamp.Spelling{Packed: true, Format: in.flags.TimeFormat}
	s.Time.LacksYear = in.flags.Calendar.Cycle != timestamp.NoCycle
	hasOffsets, err := in.hasOffsets(ctx)
	if err != nil {
		return err
	}
	return in.setDateAxis(hasOffsets, !hasOffsets && p.dates+p.packedDates > 0)
}

// hasOffsets reports whether some time in the probe has an offset from UTC. Only the last time column counts, since a date
// that is joined to a time of day gives only its day.
func (in *inference) hasOffsets(ctx context.Context) (bool, error) {
	last := in.schema.TimeColumns[len(in.schema.TimeColumns)-1]
	if p := in.profiles[last]; p.withOffset == 0 || p.dates > 0 {
		return p.withOffset > 0, nil
	}
	// The profile also counts a span such as "09:00 - 10:00", whose dash it takes for a sign. The tally does not.
	tallies, err := in.tally(ctx, []int{last})
	return tallies[last].offsets > 0, err
}

// setPartsAxis sets the axis for a time in parts. The parts' columns keep their kinds, since output leaves their cells as they
// are.
func (in *inference) setPartsAxis(ctx context.Context) error {
	s := in.schema
	first := s.TimeColumns[0]
	last := s.TimeColumns[len(s.TimeColumns)-1]
	s.Spellings[first].Format = in.flags.TimeFormat
	s.Time.LacksYear = in.flags.Calendar.Cycle != timestamp.NoCycle
	s.Time.EndsInClock = len(s.TimeColumns) == timestamp.Hour+1 && in.holdsClocks(last)
	hasOffsets, err := in.hasOffsets(ctx)
	if err != nil {
		return err
	}
	return in.setDateAxis(hasOffsets, !hasOffsets && in.profiles[first].cells > 0)
}

// setDurationAxis sets the axis for a column that is declared to hold durations. It counts seconds, whatever --time-unit says.
func (in *inference) setDurationAxis(places int) {
	axis := &in.schema.Axis
	axis.Unit = time.Second
	axis.Scale = places
	for _, flag := range in.flags.TimeFlags {
		axis.Scale = max(axis.Scale, min(axis.PlacesFor(flag), defaultPlaces))
	}
}

// setDateAxis makes the axis one of date-times. Both arguments are false if the probe has no date to tell by.
func (in *inference) setDateAxis(hasOffsets, lacksOffsets bool) error {
	s := in.schema
	c := &s.Columns[s.TimeColumns[0]]
	if lacksOffsets && s.Time.NeedsOffset {
		const message = "--tz: the times in %s have no offset, so they could be local or UTC; say which with --input-tz"
		return fault.Usage(fmt.Sprintf(message, fault.Quote(c.Name)))
	}
	if !s.HasTimeInParts() {
		c.Kind = table.TimeColumn
	}
	s.Axis.Numeric = false
	s.Axis.Unit = time.Nanosecond
	s.Axis.Offsets = hasOffsets || in.learned.hasOffsets || in.flags.InputZone != nil
	return nil
}

// yearDoubt returns the doubt about a column's dates such as 24-01-15, whose year may come first or last.
// It is nil if the year's place is settled.
func (in *inference) yearDoubt(column int) *table.DoubtError {
	p := in.profiles[column]
	isGiven := in.flags.TimeFormat != "" || in.flags.DateOrder != timestamp.UnknownOrder
	if isGiven || in.learned.yearIsLast[in.schema.Columns[column].Name] || !p.years.FitsYearFirst() {
		return nil
	}
	// Live input cannot be searched for a later date that settles the doubt, so the probe decides.
	if in.input.IsLive && !p.years.IsAmbiguous() {
		return nil
	}
	return p.yearDoubt
}

// inferSpellings says how the dates of each probed column are read.
// The order of day and month may stay unknown until a date needs it.
func (in *inference) inferSpellings() {
	s := in.schema
	s.YearDoubts = map[int]*table.DoubtError{}
	for column, p := range in.profiles {
		if p == nil {
			continue
		}
		s.Spellings[column].Order = cmp.Or(in.flags.DateOrder, p.order, in.learned.orders[s.Columns[column].Name])
		if s.Columns[column].Kind != table.TimeColumn {
			continue
		}
		if doubt := in.yearDoubt(column); doubt != nil {
			s.YearDoubts[column] = doubt
		}
		// Under --time-format, the probe takes a column for dates only if they have that format.
		isOtherColumn := !slices.Contains(s.TimeColumns, column)
		formatHasYear := in.flags.Calendar.Cycle == timestamp.NoCycle
		if isOtherColumn && formatHasYear && in.input.Columns[column].Kind != table.TimeColumn {
			s.Spellings[column].Format = in.flags.TimeFormat
		}
	}
	if len(s.TimeColumns) > 0 {
		s.DateOrder = s.Spellings[s.TimeColumns[0]].Order
	}
}
