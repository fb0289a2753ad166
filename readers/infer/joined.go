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

// wholeTimeNames say that a table has its time in one column.
var wholeTimeNames = []string{"timestamp", "ts", "datetime", "_time"}

// partNames has the names of each part. Those after the first two may also mean something else, so the cells have a say.
var partNames = [timestamp.MaxParts][]string{
	timestamp.Year:   {"year", "yyyy", "yy", "yr"},
	timestamp.Month:  {"month", "mm", "mo", "mon", "mth", "mn", "m"},
	timestamp.Day:    {"day", "dd", "dy", "da", "d"},
	timestamp.Hour:   {"hour", "hh", "hr", "h"},
	timestamp.Minute: {"minute", "mi", "mm", "mn", "min"},
	timestamp.Second: {"second", "ss", "sec", "sc", "s"},
}

// timeTally counts the cells of a column in the probe that could belong to a time.
type timeTally struct {
	cells   int                     // that are not null
	parts   [timestamp.MaxParts]int // that fit each part
	clocks  int                     // times of day, with a colon
	offsets int                     // times of day with an offset
	first   []byte                  // cell
	timed   int                     // date-times other than midnights

	dates   map[string]bool
	repeats bool // some date comes twice
}

func (t *timeTally) mostly(count int) bool { return count > 0 && 2*count >= t.cells }

// tally probes some columns. The result is by column.
func (in *inference) tally(ctx context.Context, columns []int) (map[int]*timeTally, error) {
	tallies := map[int]*timeTally{}
	for _, column := range columns {
		tallies[column] = &timeTally{dates: map[string]bool{}}
	}
	if len(columns) == 0 {
		return tallies, nil
	}
	spelling := in.flags.ProbeSpelling()
	err := in.input.Sample.Probe(ctx, columns, func(block Block, row int) {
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
		t.timed++
	}
	t.repeats = t.repeats || t.dates[string(date)]
	t.dates[string(date)] = true
}

// findDateAndClock returns the columns date and time, if the latter holds times of day.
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

// findJoined returns the parts of a time, or else the only dates and the only times of day.
// It returns nil if some column has the whole time.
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
	hasWholeTime := slices.ContainsFunc(dates, func(column int) bool { return tallies[column].timed > 0 })
	if err != nil || hasWholeTime || slices.ContainsFunc(among, in.isNamedEpoch) {
		return nil, err
	}
	if date := in.columnNamed("date", dates); date >= 0 && parts != nil {
		if disagree, err := in.partsContradict(ctx, parts, date); disagree || err != nil {
			return nil, err
		}
	}
	clocks = filter(clocks, func(column int) bool { return tallies[column].mostly(tallies[column].clocks) })
	var found []int
	switch {
	case len(parts) == timestamp.LeastParts && slices.Contains(clocks, slices.Max(parts)+1):
		found = slices.Concat(parts, []int{slices.Max(parts) + 1})
	case len(parts) <= timestamp.LeastParts && len(dates) == 1 && len(clocks) == 1 && tallies[dates[0]].repeats:
		found = []int{dates[0], clocks[0]}
	default:
		found = parts
	}
	if format := in.flags.TimeFormat; format != "" && !format.Covers(len(found)) {
		return nil, nil
	}
	return found, nil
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
		_, ownMonth, ownDay := time.Unix(0, reading.Clock).UTC().Date()
		own := [2]float64{float64(ownMonth), float64(ownDay)}
		compared++
		// The order of the date's day and month is not settled yet.
		if own != [2]float64{month.Float, day.Float} && own != [2]float64{day.Float, month.Float} {
			differing++
		}
	})
	return 2*differing > compared, err
}

func distinct(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }

// namedTimeStandsAlone reports a column of Parquet that has a time's name and cannot be half of a pair.
// That spares the other columns, which the job may not need, from being decoded.
func (in *inference) namedTimeStandsAlone(ctx context.Context, among []int) (bool, error) {
	column := in.firstNamedTime(among)
	if column < 0 || !in.input.DeclaresKinds {
		return false, nil
	}
	tallies, err := in.tally(ctx, []int{column})
	t := tallies[column]
	return t.timed > 0 || !t.repeats && !t.mostly(t.clocks), err
}

func (in *inference) holdsAnyDates(column int) bool {
	return in.holdsDates(column) || in.holdsPackedDates(column)
}

// isNamedEpoch reports epoch counts whose name says that they are times.
func (in *inference) isNamedEpoch(column int) bool {
	p := in.profiles[column]
	return p != nil && p.isEpoch() && !in.holdsPackedDates(column) && hintsAtTime.MatchString(in.schema.Columns[column].Name)
}

// namesPart reports whether a column has one of some names. A remark in brackets, as in "Hour (UTC)", does not count.
func (in *inference) namesPart(column int, names []string) bool {
	name := strings.ToLower(in.schema.Columns[column].Name)
	if at := strings.IndexAny(name, "(["); at >= 0 {
		name = name[:at]
	}
	return slices.Contains(names, strings.Trim(name, "# "))
}

// findParts looks for neighbours that are named year, month and day, in any order, and for the clock's parts after them.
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
			isPlainlyNamed := part >= timestamp.Hour && in.namesPart(column, partNames[part][:2])
			isEmptyTable := tallies[named[0]].cells == 0
			if !t.mostly(t.parts[part]) && !isEmptyTable && (!isPlainlyNamed || t.cells == 0) {
				break
			}
			parts = append(parts, column)
		}
		if len(parts) >= timestamp.LeastParts {
			return parts, nil
		}
	}
	return nil, nil
}

// namedParts returns the parts that some columns start with, going by their names alone, or nil.
func (in *inference) namedParts(columns []int) []int {
	if len(columns) < timestamp.LeastParts {
		return nil
	}
	var parts []int
	for part, names := range partNames {
		candidates := columns[:timestamp.LeastParts]
		if part >= timestamp.Hour {
			candidates = columns[part:min(part+1, len(columns))]
		}
		at := slices.IndexFunc(candidates, func(column int) bool { return in.namesPart(column, names) })
		if at < 0 {
			break
		}
		parts = append(parts, candidates[at])
	}
	if len(parts) < timestamp.LeastParts {
		return nil
	}
	return parts
}

// dropSpareColumns leaves only the first of several time columns if that has the whole time.
// Output does so: it puts the time in the first column, and leaves the others as they were.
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
		isWhole, err = in.followsClock(ctx, first, s.TimeColumns[1], isCounts)
	}
	if isWhole {
		s.TimeColumns = s.TimeColumns[:1]
	}
	return err
}

// followsClock reports whether a column tells the time of day that another one shows, in all of the probe.
// The zone of counts and of times in UTC is not known, so they may be off by any number of quarter hours.
func (in *inference) followsClock(ctx context.Context, column, clockColumn int, isCounts bool) (bool, error) {
	const day, zoneStep = 24 * time.Hour, 15 * time.Minute
	spelling := in.flags.ProbeSpelling()
	clocks := map[string]time.Duration{} // by the column's cell
	agrees := true
	hasOwnClock := isCounts
	err := in.input.Sample.Probe(ctx, []int{column, clockColumn}, func(block Block, row int) {
		clock, isClock := timestamp.TimeOfDay(bytes.TrimSpace(block.Cell(clockColumn, row).Text))
		cell := block.Cell(column, row)
		text := bytes.TrimSpace(cell.Text)
		if !isClock || cell.Kind == table.Null {
			return
		}
		if former, seen := clocks[string(text)]; seen && former != clock%day {
			agrees = false
		}
		clocks[string(text)] = clock % day
		if isCounts {
			count, _ := number.Parse(text)
			if unit := timestamp.EpochUnit(count.Float); unit != 0 {
				gap := time.Duration(count.Float*float64(unit)) - clock
				agrees = agrees && gap.Round(time.Millisecond)%zoneStep == 0
			}
			return
		}
		reading, err := spelling.Parse(text)
		own := time.Duration(timestamp.FloorMod(reading.Clock, int64(day)))
		step := day
		if reading.HasOffset && reading.Offset == 0 {
			step = zoneStep
		}
		agrees = agrees && err == nil && (own-clock)%step == 0
		hasOwnClock = hasOwnClock || own != 0
	})
	return agrees && hasOwnClock && len(clocks) > 0, err
}
