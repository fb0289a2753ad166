package infer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Advice is a clause for a message, which names flags that might read the time better. For example, numbers
// such as 202401 are not taken for dates, but --time-format %Y%m would read them so.

// dayOfYearNames are the names of a column of days of the year. Its first values alone would also pass for months.
var dayOfYearNames = []string{"doy", "yday", "jday", "day", "dayofyear", "day_of_year", "day of year", "julian day"}

// hourNames are the names of a column of hours that goes with a column of dates.
var hourNames = []string{"hour", "hh", "hr", "hhmm", "hour ending", "he"}

// datesAdvice returns a clause such as "if those are years, give ..." for a numeric column, or "".
func (in *inference) datesAdvice(ctx context.Context, column int) (string, error) {
	p := in.profiles[column]
	if p == nil || !p.isNumerals() || in.flags.TimeUnit != 0 || in.flags.TimeFormat != "" {
		return "", nil
	}
	isWithin := func(least, greatest float64) bool { return p.least >= least && p.greatest <= greatest }
	areWhole := p.integers == p.numbers
	name := fault.Quote(in.schema.Columns[column].Name)
	const clause = "if %s holds %s, give %s"
	switch {
	case areWhole && isWithin(1800, 2200):
		flags, err := in.flagsForYears(ctx, column)
		return fmt.Sprintf(clause, name, "years", flags), err
	case isWithin(1800, 2200):
		return fmt.Sprintf("if %s holds years with a fraction, they have no unit: count in rows, or in plain numbers", name), nil
	case areWhole && isWithin(180001, 220012):
		return fmt.Sprintf(clause, name, "years and months", in.flagsFor([]int{column}, "%Y%m")), nil
	case areWhole && isWithin(1800001, 2200366):
		return fmt.Sprintf(clause, name, "years and their days", in.flagsFor([]int{column}, "%Y%j")), nil
	case p.isSerialDays():
		return fmt.Sprintf(clause, name, "a spreadsheet's days", in.flagsFor([]int{column}, timestamp.Excel)), nil
	}
	return "", nil
}

// isSerialDays reports numbers that a spreadsheet would show as dates of 1970 to 2064.
func (p *profile) isSerialDays() bool {
	const serialOf1970, serialIn2064 = 25569, 60000
	return p.isNumerals() && p.least >= serialOf1970 && p.greatest < serialIn2064
}

// flagsForYears returns the flags that read a column of years as the time, together with the columns after it that look like
// smaller parts: a month or a day of the year, and so on.
func (in *inference) flagsForYears(ctx context.Context, year int) (string, error) {
	next := in.schema.All()[year+1:]
	next = next[:min(len(next), timestamp.MaxParts-1)]
	tallies, err := in.tally(ctx, next)
	if err != nil {
		return "", err
	}
	if len(next) == 0 || !in.holdsDaysOfYear(next[0]) {
		columns, err := in.withSmallerParts(ctx, []int{year}, timestamp.Month, next, tallies)
		// By the number of columns. A year, a month, a day and so on need no format.
		formats := [timestamp.MaxParts + 1]timestamp.Format{1: "%Y", 2: "%Y %m"}
		return in.flagsFor(columns, formats[len(columns)]), err
	}
	return in.flagsForDaysOfYear(ctx, year, next, tallies)
}

// flagsForDaysOfYear is flagsForYears for the case that the first of the next columns holds the day of the year.
func (in *inference) flagsForDaysOfYear(ctx context.Context, year int, next []int, tallies map[int]*timeTally) (string, error) {
	columns := []int{year, next[0]}
	if len(next) > 1 && in.namesPart(next[1], partNames[timestamp.Hour]) {
		if t := tallies[next[1]]; !t.mostly(t.parts[timestamp.Hour]) && !t.mostly(t.clocks) {
			return in.flagsFor(append(columns, next[1]), "%Y %j %H%M"), nil
		}
	}
	columns, err := in.withSmallerParts(ctx, columns, timestamp.Hour, next[1:], tallies)
	if t := tallies[columns[len(columns)-1]]; t.mostly(t.clocks) {
		if bytes.Count(t.first, []byte(":")) == 1 {
			return in.flagsFor(columns, "%Y %j %H:%M"), err
		}
		return in.flagsFor(columns, "%Y %j %H:%M:%S%.f"), err
	}
	codes := []string{"%Y", "%j", "%H", "%M", "%S"}
	return in.flagsFor(columns, timestamp.Format(strings.Join(codes[:len(columns)], " "))), err
}

// holdsDaysOfYear reports whether a column has one of the dayOfYearNames, or whole numbers that rise too high to be weeks.
func (in *inference) holdsDaysOfYear(column int) bool {
	const maxWeeks, maxDays = 53, 366
	p := in.profiles[column]
	rises := p != nil && p.isNumerals() && p.integers == p.numbers && !p.falls
	return in.namesPart(column, dayOfYearNames) || rises && p.least >= 1 && p.greatest > maxWeeks && p.greatest <= maxDays
}

// withSmallerParts appends the next columns to the time columns, for as long as they fit the successive parts of a time. The
// first of them is tried as the given part. A column that is not named like its part is added only if it is needed, because
// the columns so far do not tell the rows apart.
func (in *inference) withSmallerParts(
	ctx context.Context, columns []int, part int, next []int, tallies map[int]*timeTally,
) ([]int, error) {
	for _, column := range next[:min(len(next), timestamp.MaxParts-part)] {
		t := tallies[column]
		isClock := part == timestamp.Hour && t.mostly(t.clocks)
		if !isClock && (t.cells == 0 || t.parts[part] < t.cells) {
			break
		}
		isNeeded, err := in.hasRepeatedRows(ctx, columns)
		if err != nil || !isNeeded && !in.namesPart(column, partNames[part]) {
			return columns, err
		}
		columns = append(columns, column)
		if isClock {
			break
		}
		part++
	}
	return columns, nil
}

// hasRepeatedRows reports whether two rows of the probe are alike in some columns and in the keys.
func (in *inference) hasRepeatedRows(ctx context.Context, columns []int) (bool, error) {
	columns = distinct(slices.Concat(columns, in.schema.Keys))
	seen := map[string]bool{}
	isRepeated := false
	err := in.input.Sample.Probe(ctx, columns, func(block Block, row int) {
		var cells []byte
		for _, column := range columns {
			cells = table.PackBytes(cells, block.Cell(column, row).Text)
		}
		isRepeated = isRepeated || seen[string(cells)]
		seen[string(cells)] = true
	})
	return isRepeated, err
}

// flagsFor spells the flags that read the time from some columns.
func (in *inference) flagsFor(columns []int, format timestamp.Format) string {
	var flags []string
	if len(in.flags.Time) == 0 || !slices.Equal(columns, in.schema.TimeColumns) {
		flags = append(flags, "-t "+fault.Argument(strings.Join(in.schema.Names(columns), ",")))
	}
	if format != "" {
		flags = append(flags, "--time-format "+fault.Argument(string(format)))
	}
	return strings.Join(flags, " ")
}

// noTimeAdvice returns a clause about the column that comes nearest to being a time, or "".
func (in *inference) noTimeAdvice(ctx context.Context, columns []int) (string, error) {
	first := columns[:min(len(columns), maxAdvisedColumns)]
	for _, column := range first {
		if advice, err := in.datesAdvice(ctx, column); advice != "" || err != nil {
			return advice, err
		}
	}
	if advice, err := in.firstFormatAdvice(ctx, columns); advice != "" || err != nil {
		return advice, err
	}
	for _, column := range first {
		p := in.profiles[column]
		if p != nil && p.risesLikeTime() {
			name := fault.Quote(in.schema.Columns[column].Name)
			advice := fmt.Sprintf("if %s is the time, give %s", name, in.flagsFor([]int{column}, ""))
			if p.isNumerals() && !p.isEpoch() && in.flags.TimeUnit == 0 {
				advice += " (and for durations its unit, as in --time-unit s)"
			}
			return advice, nil
		}
	}
	return "", nil
}

// risesLikeTime reports whether the cells are amounts of time that never fall, or numbers that rise and never fall.
func (p *profile) risesLikeTime() bool {
	return p.isElapsed() && !p.amounts.falls() || p.isNumerals() && !p.falls && p.least < p.greatest
}

// adviseOnClocks sets the advice for a time column that holds only times of day. The advice names the column that has their
// dates, or else a format.
func (in *inference) adviseOnClocks(ctx context.Context, clock int) error {
	s := in.schema
	others := s.Except([]int{clock})
	if err := in.probeForTime(ctx, others); err != nil {
		return err
	}
	dates := filter(others, in.holdsAnyDates)
	if len(dates) == 0 {
		var err error
		s.Time.Advice, err = in.formatAdvice(ctx, []int{clock})
		return err
	}
	tallies, err := in.tally(ctx, dates[:1])
	columns := []int{dates[0], clock}
	if tallies[dates[0]].dateTimes > 0 {
		columns = columns[:1]
	}
	s.Time.Advice = fmt.Sprintf("if %s has its date, give %s", fault.Quote(s.Columns[dates[0]].Name), in.flagsFor(columns, ""))
	return err
}

// adviseOnSpelling sets IsUnreadable and the advice, if the probe has times and none of them is readable.
func (in *inference) adviseOnSpelling(ctx context.Context) error {
	s := in.schema
	isRead, err := in.hasReadableTime(ctx)
	if isRead || err != nil {
		return err
	}
	s.Time.IsUnreadable = true
	if len(s.TimeColumns) == 1 && in.holdsClocks(s.TimeColumns[0]) && in.flags.TimeFormat == "" {
		return in.adviseOnClocks(ctx, s.TimeColumns[0])
	}
	if len(s.TimeColumns) == 2 {
		s.Time.Advice, err = in.dateAndClockAdvice(ctx, s.TimeColumns[0], s.TimeColumns[1])
		if s.Time.Advice == "" && err == nil {
			s.Time.Advice, err = in.datesAdvice(ctx, s.TimeColumns[0])
		}
	}
	if s.Time.Advice == "" && err == nil {
		s.Time.Advice, err = in.formatAdviceWithDates(ctx, s.TimeColumns...)
	}
	return err
}

// adviseOnDates sets the advice for written dates. For a single column of readable dates, it looks for a column of hours,
// which would help if the dates prove to repeat. All other cases are left to adviseOnSpelling.
func (in *inference) adviseOnDates(ctx context.Context) error {
	s := in.schema
	date := s.TimeColumns[0]
	if len(s.TimeColumns) > 1 || !in.holdsAnyDates(date) {
		return in.adviseOnSpelling(ctx)
	}
	hours := filter(s.Except(s.Keys, s.TimeColumns), func(column int) bool {
		return in.namesPart(column, hourNames) || in.holdsDottedClocks(column)
	})
	if len(hours) == 0 {
		return nil
	}
	var err error
	s.Time.Advice, err = in.dateAndClockAdvice(ctx, date, hours[0])
	return err
}

// numbersAdvice returns advice for a numeric time of unknown unit, or "". The numbers may be the times of day for another
// column's dates, or dates themselves, or counts.
func (in *inference) numbersAdvice(ctx context.Context, column int) (string, error) {
	dates := filter(in.schema.Except([]int{column}), func(other int) bool {
		p := in.profiles[other]
		return in.holdsAnyDates(other) || p != nil && p.isSerialDays() && in.namesPart(other, []string{"date"})
	})
	if len(dates) == 1 {
		if advice, err := in.dateAndClockAdvice(ctx, dates[0], column); advice != "" || err != nil {
			return advice, err
		}
	}
	if advice, err := in.datesAdvice(ctx, column); advice != "" || err != nil {
		return advice, err
	}
	return in.countsAdvice(column), nil
}

// longUnit matches a unit that --time-unit lacks, alone or at the end of a name such as "Time (min)".
var longUnit = regexp.MustCompile(`(?i)(?:^|[ _(\[/])(min|minutes|h|hrs?|hours|d|days)[)\]]?$`)

// countsAdvice returns advice for numbers that no --time-unit fits, such as minutes or row numbers. For others it returns "".
func (in *inference) countsAdvice(column int) string {
	c := in.schema.Columns[column]
	p := in.profiles[column]
	name := fault.Quote(c.Name)
	if match := longUnit.FindStringSubmatch(cmp.Or(c.Unit, c.Name)); match != nil {
		return fmt.Sprintf("if %s counts %s, which is no unit of --time-unit, give a number of rows instead", name, match[1])
	}
	countsRows := p.numbers > 1 && p.integers == p.numbers && !p.falls && p.greatest-p.least == float64(p.numbers-1)
	isCalledTime := hintsAtTime.MatchString(c.Name) || in.namesPart(column, []string{"t"})
	if countsRows && !isCalledTime && len(in.flags.Time) == 0 && in.columnNamed(table.AddedTime, in.schema.All()) < 0 {
		return fmt.Sprintf("if %s only numbers the rows, give the rows per second with --rate", name)
	}
	return ""
}

// dateAndClockAdvice returns advice on joining a column of dates with one whose numbers may be times of day, such as 930. It
// returns "" if the numbers cannot be that.
func (in *inference) dateAndClockAdvice(ctx context.Context, date, clock int) (string, error) {
	dates, clocks := in.profiles[date], in.profiles[clock]
	if dates == nil || clocks == nil || in.flags.TimeFormat != "" || clocks.least < 0 {
		return "", nil
	}
	columns := []int{date, clock}
	if dates.isSerialDays() && (in.holdsClocks(clock) || clocks.isNumerals() && clocks.greatest <= 1) {
		return "if those are a spreadsheet's days, give " + in.flagsFor(columns, timestamp.Excel), nil
	}
	if !in.holdsAnyDates(date) {
		return "", nil
	}
	name := fault.Quote(in.schema.Columns[clock].Name)
	if clocks.isDottedClocks() || clocks.isNumerals() && clocks.integers < clocks.numbers {
		advice, err := in.dottedAdvice(ctx, date, clock)
		if advice != "" {
			advice = fmt.Sprintf("if %s is the time of day, %s", name, advice)
		}
		return advice, err
	}
	if !clocks.isNumerals() || clocks.greatest > 240000 {
		return "", nil
	}
	tallies, err := in.tally(ctx, []int{date})
	format := timestamp.DateFormat(tallies[date].first, cmp.Or(in.flags.DateOrder, dates.order))
	switch {
	case format == "":
		return "", err
	case clocks.greatest <= 24:
		format += " %H"
	case clocks.greatest <= 2400:
		format += " %H%M"
	default:
		format += " %H%M%S"
	}
	return fmt.Sprintf("if %s is the time of day, give %s", name, in.flagsFor(columns, format)), err
}

var dottedMinutes = regexp.MustCompile(`^\d\d?(?:\.[0-5]\d){1,2}$`)

// dottedAdvice is formatAdvice for clocks such as 9.30. It is "" for hours with a fraction, such as 9.5 and 9.75.
func (in *inference) dottedAdvice(ctx context.Context, date, clock int) (string, error) {
	cells, err := in.joinedCells(ctx, []int{clock})
	if err != nil || slices.ContainsFunc(cells, func(cell []byte) bool { return !dottedMinutes.Match(cell) }) {
		return "", err
	}
	return in.formatAdvice(ctx, []int{date, clock})
}

// hasReadableTime reports whether some row of the probe has a time in a known spelling. It is also true if no row has a time
// at all.
func (in *inference) hasReadableTime(ctx context.Context) (bool, error) {
	columns := in.schema.TimeColumns
	spelling := in.flags.ProbeSpelling()
	var hasCells, isRead bool
	err := in.input.Sample.Probe(ctx, columns, func(block Block, row int) {
		if isRead {
			return
		}
		var cells [][]byte
		for _, column := range columns {
			cells = append(cells, bytes.Clone(bytes.TrimSpace(block.Cell(column, row).Text)))
		}
		hasCells = hasCells || len(cells[0]) > 0
		whole := bytes.Join(cells, []byte(" "))
		cells[0], _ = spelling.CutClock(cells[0])
		isRead = spelling.LooksLikeDate(whole) || spelling.LooksLikeDate(bytes.Join(cells, []byte(" ")))
	})
	return isRead || !hasCells, err
}
