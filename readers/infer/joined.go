package infer

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// A time may be spread over several columns: a date and a time of day, or a year, a month, a day and so on.

// wholeTimeNames are the column names which say that a table has its whole time in that one column.
var wholeTimeNames = []string{"timestamp", "ts", "datetime", "_time"}

// partNames lists the column names of each part. The first clearPartNames of a list are unmistakable. The later ones may also
// mean something else, as "min" may.
var partNames = [timestamp.MaxParts][]string{
	timestamp.Year:   {"year", "yyyy", "yy", "yr"},
	timestamp.Month:  {"month", "mm", "mo", "mon", "mth", "mn", "m"},
	timestamp.Day:    {"day", "dd", "dy", "da", "d"},
	timestamp.Hour:   {"hour", "hh", "hr", "h"},
	timestamp.Minute: {"minute", "mi", "mm", "mn", "min"},
	timestamp.Second: {"second", "ss", "sec", "sc", "s"},
}

const clearPartNames = 2

// timeTally counts the cells of a column in the probe that could belong to a time.
type timeTally struct {
	cells     int                     // cells that are not null
	parts     [timestamp.MaxParts]int // by part: the cells that could be that part
	clocks    int                     // times of day, with a colon
	offsets   int                     // times of day with an offset
	first     []byte                  // the first cell
	dateTimes int                     // dates with a time of day other than midnight

	dates           map[string]bool // the dates seen so far, without their times of day
	hasRepeatedDate bool
}

func (t *timeTally) mostly(count int) bool { return count > 0 && 2*count >= t.cells }

// tally probes some columns, and returns a timeTally for each.
func (in *inference) tally(ctx context.Context, columns []int) (map[int]*timeTally, error) {
	return in.tallyIn(ctx, in.input.Sample, columns)
}

func (in *inference) tallyIn(ctx context.Context, sample Sample, columns []int) (map[int]*timeTally, error) {
	tallies := map[int]*timeTally{}
	for _, column := range columns {
		tallies[column] = &timeTally{dates: map[string]bool{}}
	}
	if len(columns) == 0 {
		return tallies, nil
	}
	spelling := in.flags.ProbeSpelling()
	err := sample.Probe(ctx, columns, func(block Block, row int) {
		for _, column := range columns {
			if text := bytes.TrimSpace(block.Cell(column, row).Text); !in.schema.Nulls.IsMissing(text) {
				tallies[column].add(text, spelling)
			}
		}
	})
	return tallies, err
}

func (t *timeTally) add(text []byte, spelling timestamp.Spelling) {
	if t.cells == 0 {
		t.first = bytes.Clone(text)
	}
	t.cells++
	if timestamp.ClockHasOffset(text) {
		t.offsets++
	}
	for part := range t.parts {
		if timestamp.FitsPart(part, text) {
			t.parts[part]++
		}
	}
	if _, isClock := timestamp.TimeOfDay(text); isClock && bytes.Contains(text, []byte(":")) {
		t.clocks++
	}
	if !spelling.LooksLikeDate(text) {
		return
	}
	date, isMidnight := spelling.CutClock(text)
	if reading, err := spelling.Parse(text); !isMidnight || err == nil && reading.Clock%int64(24*time.Hour) != 0 {
		t.dateTimes++
	}
	t.hasRepeatedDate = t.hasRepeatedDate || t.dates[string(date)]
	t.dates[string(date)] = true
}

// findDateAndClock returns the columns named "date" and "time", if the latter holds times of day. Otherwise it returns nil.
func (in *inference) findDateAndClock(ctx context.Context, among []int) ([]int, error) {
	date := in.columnNamed("date", among)
	clock := in.columnNamed("time", among)
	if date < 0 || clock < 0 {
		return nil, nil
	}
	if err := in.probe(ctx, []int{clock}); err != nil {
		return nil, err
	}
	if in.holdsClocks(clock) {
		return []int{date, clock}, nil
	}
	tallies, err := in.tally(ctx, []int{clock})
	if t := tallies[clock]; t.mostly(t.clocks) {
		return []int{date, clock}, err
	}
	return nil, err
}

func (in *inference) holdsClocks(column int) bool {
	p := in.profiles[column]
	return p != nil && p.timesOfDay > 0 && p.mostly(p.timesOfDay)
}

// findJoined looks for a time that spans several columns: the parts of a time, or else the table's only column of dates and
// its only column of times of day. It returns nil if there is no such time, or if some column has the whole time.
func (in *inference) findJoined(ctx context.Context, among []int) ([]int, error) {
	if slices.ContainsFunc(wholeTimeNames, func(name string) bool { return in.columnNamed(name, among) >= 0 }) {
		return nil, nil
	}
	parts, err := in.findParts(ctx, among)
	if err != nil {
		return nil, err
	}
	if parts == nil {
		if isAlone, err := in.namedTimeStandsAlone(ctx, among); isAlone || err != nil {
			return nil, err
		}
	}
	if err := in.probeLikelyTimes(ctx, among); err != nil {
		return nil, err
	}
	dates := filter(among, in.holdsAnyDates)
	clocks := filter(among, in.holdsClocks)
	if parts == nil && (len(dates) != 1 || len(clocks) != 1) {
		return nil, nil
	}
	tallies, err := in.tally(ctx, distinct(slices.Concat(dates, clocks)))
	hasWholeTime := slices.ContainsFunc(dates, func(column int) bool { return tallies[column].dateTimes > 0 })
	if err != nil || hasWholeTime || slices.ContainsFunc(among, in.isNamedEpoch) {
		return nil, err
	}
	if date := in.columnNamed("date", dates); date >= 0 && parts != nil {
		if disagree, err := in.partsContradict(ctx, parts, date); disagree || err != nil {
			return nil, err
		}
	}
	clocks = filter(clocks, func(column int) bool { return tallies[column].mostly(tallies[column].clocks) })
	isPair := len(parts) <= timestamp.MinParts && len(dates) == 1 && len(clocks) == 1
	if isPair {
		// Only if the dates repeat does it take the times of day to tell the rows apart.
		isPair, err = in.hasRepeatedDate(ctx, dates[0], tallies[dates[0]])
		if err != nil {
			return nil, err
		}
	}
	var found []int
	switch {
	case len(parts) == timestamp.MinParts && slices.Contains(clocks, slices.Max(parts)+1):
		// A year, a month and a day are followed by a whole time of day.
		found = slices.Concat(parts, []int{slices.Max(parts) + 1})
	case isPair:
		found = []int{dates[0], clocks[0]}
	default:
		found = parts
	}
	if format := in.flags.TimeFormat; format != "" && !format.Covers(len(found)) {
		return nil, nil
	}
	in.schema.Time.IsGuessedPair = len(found) == 2
	return found, nil
}

// hasRepeatedDate reports whether a column has some date twice, given its tally.
// The rows that --where drops count too, since a filter must not change the time of the rows that it keeps.
func (in *inference) hasRepeatedDate(ctx context.Context, column int, ofKeptRows *timeTally) (bool, error) {
	if ofKeptRows.hasRepeatedDate || in.input.Unfiltered == nil {
		return ofKeptRows.hasRepeatedDate, nil
	}
	tallies, err := in.tallyIn(ctx, in.input.Unfiltered, []int{column})
	return tallies[column].hasRepeatedDate, err
}

// partsContradict reports whether the day or the month of the parts mostly differs from that of a column of dates,
// as where "day" counts the days of the week.
func (in *inference) partsContradict(ctx context.Context, parts []int, date int) (bool, error) {
	spelling := in.flags.ProbeSpelling()
	compared := 0
	differing := 0
	err := in.input.Sample.Probe(ctx, slices.Concat(parts, []int{date}), func(block Block, row int) {
		reading, err := spelling.Parse(bytes.TrimSpace(block.Cell(date, row).Text))
		month, hasMonth := number.Parse(bytes.TrimSpace(block.Cell(parts[timestamp.Month], row).Text))
		day, hasDay := number.Parse(bytes.TrimSpace(block.Cell(parts[timestamp.Day], row).Text))
		if err != nil || !hasMonth || !hasDay {
			return
		}
		_, dateMonth, dateDay := time.Unix(0, reading.Clock).UTC().Date()
		ofDate := [2]float64{float64(dateMonth), float64(dateDay)}
		compared++
		// The order of the date's day and month is not settled yet.
		if ofDate != [2]float64{month.Float, day.Float} && ofDate != [2]float64{day.Float, month.Float} {
			differing++
		}
	})
	return 2*differing > compared, err
}

func distinct(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }

// namedTimeStandsAlone reports whether an input with declared kinds, such as Parquet, has a column that is named like a time
// and cannot be half of a pair of a date and a time of day. The other columns then need not be decoded to look for a pair.
func (in *inference) namedTimeStandsAlone(ctx context.Context, among []int) (bool, error) {
	column := in.firstNamedTime(among)
	if column < 0 || !in.input.DeclaresKinds {
		return false, nil
	}
	tallies, err := in.tally(ctx, []int{column})
	t := tallies[column]
	return t.dateTimes > 0 || !t.hasRepeatedDate && !t.mostly(t.clocks), err
}

func (in *inference) holdsAnyDates(column int) bool {
	return in.holdsDates(column) || in.holdsPackedDates(column)
}

// isNamedEpoch reports epoch counts whose name says that they are times.
func (in *inference) isNamedEpoch(column int) bool {
	p := in.profiles[column]
	return p != nil && p.isEpoch() && !in.holdsPackedDates(column) && hintsAtTime.MatchString(in.schema.Columns[column].Name)
}

// namesPart reports whether a column has one of some names. A remark in brackets, as in "Hour (UTC)", is ignored.
func (in *inference) namesPart(column int, names []string) bool {
	name := strings.ToLower(in.schema.Columns[column].Name)
	if bracket := strings.IndexAny(name, "(["); bracket >= 0 {
		name = name[:bracket]
	}
	return slices.Contains(names, strings.Trim(name, "# "))
}

// findParts looks for three adjacent columns that are named year, month and day, in any order, and for the hour, the minute
// and the second after them. It returns the columns in the order of the parts, as far as their cells fit, or nil.
func (in *inference) findParts(ctx context.Context, among []int) ([]int, error) {
	for i := range among {
		named := in.namedParts(among[i:])
		if named == nil {
			continue
		}
		tallies, err := in.tally(ctx, named)
		if err != nil {
			return nil, err
		}
		var parts []int
		for part, column := range named {
			t := tallies[column]
			isClearClockPart := part >= timestamp.Hour && t.cells > 0 && in.namesPart(column, partNames[part][:clearPartNames])
			isEmptyTable := tallies[named[0]].cells == 0
			isPart := t.mostly(t.parts[part]) || isClearClockPart || isEmptyTable
			if !isPart {
				break
			}
			parts = append(parts, column)
		}
		if len(parts) >= timestamp.MinParts {
			return parts, nil
		}
	}
	return nil, nil
}

// namedParts returns the leading columns in the order of the parts, if their names are those of a time's parts. Otherwise it
// returns nil.
func (in *inference) namedParts(columns []int) []int {
	if len(columns) < timestamp.MinParts {
		return nil
	}
	var parts []int
	for part, names := range partNames {
		candidates := columns[:timestamp.MinParts]
		if part >= timestamp.Hour {
			candidates = columns[part:min(part+1, len(columns))]
		}
		match := slices.IndexFunc(candidates, func(column int) bool { return in.namesPart(column, names) })
		if match < 0 {
			break
		}
		parts = append(parts, candidates[match])
	}
	if len(parts) < timestamp.MinParts {
		return nil
	}
	return parts
}

// dropSpareColumns keeps only the first of several time columns, if that column has the whole time. tsthin's own output can
// look like that: it puts the whole time in the first time column, and leaves the other columns as they were.
func (in *inference) dropSpareColumns(ctx context.Context) error {
	s := in.schema
	if len(s.TimeColumns) < 2 || in.flags.TimeFormat != "" {
		return nil
	}
	first := s.TimeColumns[0]
	if err := in.probe(ctx, s.TimeColumns); err != nil {
		return err
	}
	const minCount = 1e5 // Anything smaller may be a year, or serial days.
	p := in.profiles[first]
	isCounts := p.isNumerals() && max(p.greatest, -p.least) >= minCount && !in.holdsPackedDates(first)
	isWhole := isCounts
	var err error
	if len(s.TimeColumns) == 2 && (isCounts || in.holdsAnyDates(first)) {
		isWhole, err = in.agreesWithClock(ctx, first, s.TimeColumns[1], isCounts)
	}
	if isWhole {
		s.TimeColumns = s.TimeColumns[:1]
	}
	return err
}

// agreesWithClock reports whether a column of date-times or of epoch counts has the same time of day as clockColumn, in all of
// the probe. Counts and times in UTC may differ from the clock by any number of quarter hours, since the clock's zone is not
// known.
func (in *inference) agreesWithClock(ctx context.Context, column, clockColumn int, isCounts bool) (bool, error) {
	const day, zoneStep = 24 * time.Hour, 15 * time.Minute
	spelling := in.flags.ProbeSpelling()
	clockOfCell := map[string]time.Duration{} // equal cells of the column must have equal clocks
	agrees := true
	hasTimeOfDay := isCounts
	err := in.input.Sample.Probe(ctx, []int{column, clockColumn}, func(block Block, row int) {
		clock, isClock := timestamp.TimeOfDay(bytes.TrimSpace(block.Cell(clockColumn, row).Text))
		cell := block.Cell(column, row)
		text := bytes.TrimSpace(cell.Text)
		if !isClock || cell.Kind == table.Null {
			return
		}
		if former, seen := clockOfCell[string(text)]; seen && former != clock%day {
			agrees = false
		}
		clockOfCell[string(text)] = clock % day
		if isCounts {
			count, _ := number.Parse(text)
			if unit := timestamp.EpochUnit(count.Float); unit != 0 {
				gap := time.Duration(count.Float*float64(unit)) - clock
				agrees = agrees && gap.Round(time.Millisecond)%zoneStep == 0
			}
			return
		}
		reading, err := spelling.Parse(text)
		timeOfDay := time.Duration(timestamp.FloorMod(reading.Clock, int64(day)))
		step := day
		if reading.HasOffset && reading.Offset == 0 {
			step = zoneStep
		}
		agrees = agrees && err == nil && (timeOfDay-clock)%step == 0
		hasTimeOfDay = hasTimeOfDay || timeOfDay != 0
	})
	return agrees && hasTimeOfDay && len(clockOfCell) > 0, err
}
