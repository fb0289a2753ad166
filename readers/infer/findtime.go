package infer

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// timeNames are the names that make a column the time, whatever it holds. An earlier name in the list wins.
var timeNames = []string{"time", "timestamp", "ts", "datetime", "date", "_time"}

// hintsAtTime matches the names that suggest a time, such as "start_date" and "eventTs". It takes "ts" only as a word of its
// own, so not in "packets".
var hintsAtTime = regexp.MustCompile(`(?i:time|date|epoch)|(?:^|[^A-Za-z])(?i:ts)(?:$|[^a-z])|[a-z](?:Ts|TS)(?:$|[^a-z])`)

// maxAdvisedColumns is how many columns, from the left, advice may suggest as the time. Further right, numbers that look like
// years or the like are more probably measurements.
const maxAdvisedColumns = 4

// findTime guesses the time columns. A key can at most be one piece of a joined time. The files' own columns are tried before
// those from folders.
func (in *inference) findTime(ctx context.Context) ([]int, error) {
	s := in.schema
	candidates := s.Except(s.Keys)
	pair, err := in.findDateAndClock(ctx, candidates)
	if pair != nil || err != nil {
		return pair, err
	}
	split, _ := slices.BinarySearch(candidates, in.input.FileColumnCount)
	fromFiles, fromFolders := candidates[:split], candidates[split:]
	searches := []struct {
		find  func(context.Context, []int) ([]int, error)
		among []int
	}{
		{find: in.findJoined, among: fromFiles},
		{find: in.findTimeAmong, among: fromFiles},
		{find: in.findJoined, among: s.All()}, // A part of the time may be a folder, or a key.
		{find: in.findTimeAmong, among: fromFolders},
	}
	for _, search := range searches {
		found, err := search.find(ctx, search.among)
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, in.noTimeError(ctx, candidates)
}

// noTimeError returns the error, with advice, for a table in which none of the candidates is the time.
func (in *inference) noTimeError(ctx context.Context, candidates []int) error {
	s := in.schema
	if err := in.probeForTime(ctx, candidates); err != nil {
		return err
	}
	columns := fault.List(s.Names(s.All()))
	switch {
	case !in.input.IsDelimited || in.input.LayoutAdvice != "":
		// The hints below are for delimited text, and the input's own advice replaces them.
	case len(s.Columns) == 1:
		columns += " (if there are more, give their delimiter with -d; -d ' ' means blanks)"
	case len(filter(candidates, in.hasWordAmongNumbers)) > 1:
		columns += " (if the header is further down, give the lines above it with --skip)"
	}
	advice, err := in.noTimeAdvice(ctx, candidates)
	if err != nil {
		return err
	}
	advice = cmp.Or(in.input.LayoutAdvice, advice)
	if advice != "" {
		advice += "; else "
	}
	advice += "name it with --time, give the rows per second with --rate, or number the rows with --no-time"
	return fault.Usage(fmt.Sprintf("none of the columns looks like time: %s; %s", columns, advice))
}

func (in *inference) hasWordAmongNumbers(column int) bool {
	p := in.profiles[column]
	return p != nil && p.isNumerals() && p.numbers < p.cells
}

// columnNamed returns the first of some columns whose name matches, ignoring case. It returns -1 if none does.
func (in *inference) columnNamed(name string, among []int) int {
	for _, column := range among {
		if strings.EqualFold(strings.TrimSpace(in.schema.Columns[column].Name), name) {
			return column
		}
	}
	return -1
}

// firstNamedTime returns the column whose name comes earliest in timeNames, or -1.
func (in *inference) firstNamedTime(among []int) int {
	for _, name := range timeNames {
		if column := in.columnNamed(name, among); column >= 0 {
			return column
		}
	}
	return -1
}

// probeForTime profiles the text and numeric columns among those given, since either kind may hold times.
func (in *inference) probeForTime(ctx context.Context, among []int) error {
	return in.probe(ctx, slices.Concat(in.schema.OfKind(table.TextColumn, among), in.schema.OfKind(table.NumberColumn, among)))
}

// probeLikelyTimes is probeForTime without the columns that their statistics rule out.
func (in *inference) probeLikelyTimes(ctx context.Context, among []int) error {
	return in.probeForTime(ctx, filter(among, in.mayHoldTime))
}

// mayHoldTime is false for a numeric column whose statistics show that its numbers are too small for packed dates and epoch
// counts. Such a column is not probed, so unless the job needs it, it is never fetched or decoded.
func (in *inference) mayHoldTime(column int) bool {
	const minPackedDate = 1900_01_01
	// The first column may be the time by its place, and a format can make a date of any number.
	if column == 0 || in.flags.TimeFormat != "" || in.input.Greatest == nil {
		return true
	}
	greatest, isKnown := in.input.Greatest(column)
	return !isKnown || greatest >= minPackedDate || in.schema.Columns[column].Kind != table.NumberColumn
}

// preferWholeTime takes a column with the name of a time, and normally returns just that column. But if it holds only times of
// day, and the one column of dates or epoch counts agrees with them, that other column is returned.
func (in *inference) preferWholeTime(ctx context.Context, named int, among []int) ([]int, error) {
	if in.schema.Columns[named].Kind != table.TextColumn || in.flags.TimeFormat != "" {
		return []int{named}, nil
	}
	if err := in.probe(ctx, []int{named}); err != nil || !in.holdsClocks(named) {
		return []int{named}, err
	}
	if err := in.probeLikelyTimes(ctx, among); err != nil {
		return nil, err
	}
	wholeTimes := filter(among, func(column int) bool {
		p := in.profiles[column]
		return in.holdsDates(column) || p != nil && p.isEpoch() && !in.holdsPackedDates(column)
	})
	if len(wholeTimes) != 1 {
		return []int{named}, nil
	}
	agrees, err := in.agreesWithClock(ctx, wholeTimes[0], named, !in.holdsDates(wholeTimes[0]))
	if agrees {
		return wholeTimes, err
	}
	return []int{named}, err
}

// timeRule is one way to know the time column. If several columns meet it, the user has to choose.
type timeRule struct {
	content string // what such columns hold, for the message that asks the user to choose
	applies func(column int) bool
}

// findTimeAmong looks for a single time column, first by the timeNames and then by the timeRules. It returns nil if it finds
// none.
func (in *inference) findTimeAmong(ctx context.Context, among []int) ([]int, error) {
	if column := in.firstNamedTime(among); column >= 0 {
		return in.preferWholeTime(ctx, column, among)
	}
	rules, err := in.timeRules(ctx, among)
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		found := filter(among, rule.applies)
		if len(found) == 1 {
			return found, nil
		}
		if len(found) > 1 {
			names := fault.List(in.schema.Names(found))
			return nil, fault.Usage(fmt.Sprintf("several columns hold %s (%s); choose one with --time", rule.content, names))
		}
	}
	return nil, nil
}

// timeRules probes some columns, and returns the rules for them, the surest first.
func (in *inference) timeRules(ctx context.Context, among []int) ([]timeRule, error) {
	s := in.schema
	numeric := s.OfKind(table.NumberColumn, among)
	if err := in.probeLikelyTimes(ctx, among); err != nil {
		return nil, err
	}
	namedT := in.columnNamed("t", slices.Concat(numeric, filter(among, in.holdsElapsed)))
	namedX := in.columnNamed("x", numeric)
	isEpoch := func(column int) bool {
		p := in.profiles[column]
		return s.Columns[column].Kind == table.NumberColumn && p != nil && p.isEpoch()
	}
	wanders, err := in.findWandering(ctx, filter(numeric, func(column int) bool { return column == namedX || isEpoch(column) }))
	return []timeRule{
		{content: "dates", applies: in.holdsDates},
		{content: "dates", applies: in.holdsPackedDates},
		{applies: func(column int) bool { return column == namedT }},
		{applies: func(column int) bool { return column == namedX && !wanders[column] }},
		{content: "epoch counts", applies: func(column int) bool {
			return isEpoch(column) && (hintsAtTime.MatchString(s.Columns[column].Name) || !wanders[column])
		}},
		{applies: func(column int) bool { return column == 0 && in.firstColumnRises() }},
	}, err
}

// isEpoch reports whether the numbers can be epoch counts: in one unit, they all lie between 1990 and 2100.
func (p *profile) isEpoch() bool {
	unit := timestamp.EpochUnit(p.least)
	return p.isNumerals() && unit != 0 && unit == timestamp.EpochUnit(p.greatest)
}

func (in *inference) holdsDates(column int) bool {
	p := in.profiles[column]
	if in.flags.TimeFormat == timestamp.Excel && p != nil && p.isNumerals() {
		return p.isSerialDays() // That format reads nearly any number, so only plausible days count.
	}
	return in.schema.Columns[column].Kind == table.TimeColumn || p != nil && p.cells > 0 && p.isDates()
}

// holdsPackedDates reports whether all cells are dates such as 20240131. Under --time-unit, such cells are plain numbers.
func (in *inference) holdsPackedDates(column int) bool {
	p := in.profiles[column]
	return p != nil && p.cells > 0 && p.packedDates == p.cells && in.flags.TimeUnit == 0
}

func (in *inference) firstColumnRises() bool {
	columns := in.schema.Columns
	if len(columns) < 2 || columns[0].Kind != table.NumberColumn {
		return false
	}
	p := in.profiles[0]
	isConstant := p.numbers > 1 && p.least == p.greatest
	return !p.falls && !isConstant
}

// trend follows the numbers of one column in one series.
type trend struct {
	last         number.Number
	rises, falls bool
}

// findWandering tells which of some numeric columns both rise and fall within a series of the probe.
func (in *inference) findWandering(ctx context.Context, columns []int) (map[int]bool, error) {
	type seriesColumn struct {
		key    string
		column int
	}
	wanders := map[int]bool{}
	if len(columns) == 0 {
		return wanders, nil
	}
	s := in.schema
	trends := map[seriesColumn]trend{}
	err := in.input.Sample.Probe(ctx, slices.Concat(s.Keys, columns), func(block Block, row int) {
		var key []byte
		for _, column := range s.Keys {
			key = table.PackBytes(key, block.Cell(column, row).Text)
		}
		for _, column := range columns {
			plain, _ := PlainNumber(nil, block.Cell(column, row), s.markOf(block, column))
			value, isNumber := number.Parse(plain)
			if !isNumber || s.Nulls.IsMissing(plain) {
				continue
			}
			id := seriesColumn{key: string(key), column: column}
			soFar, seen := trends[id]
			soFar.rises = soFar.rises || seen && soFar.last.Less(value)
			soFar.falls = soFar.falls || seen && value.Less(soFar.last)
			soFar.last = value
			trends[id] = soFar
			wanders[column] = wanders[column] || soFar.rises && soFar.falls
		}
	})
	return wanders, err
}
