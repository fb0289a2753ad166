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

// timeNames make a column the time whatever it holds. The first that a table has wins.
var timeNames = []string{"time", "timestamp", "ts", "datetime", "date", "_time"}

// hintsAtTime matches the names that make an epoch count a time. In "packets", ts is no word.
var hintsAtTime = regexp.MustCompile(`(?i:time|date|epoch)|(?:^|[^A-Za-z])(?i:ts)(?:$|[^a-z])|[a-z](?:Ts|TS)(?:$|[^a-z])`)

// maxAdvisedColumns is how far from the left a column of years or the like is looked for. Measurements may look the same.
const maxAdvisedColumns = 4

// findTime guesses the time column. A key is never the time, and a file's own columns come before folder keys.
func (in *inference) findTime(ctx context.Context) ([]int, error) {
	s := in.schema
	candidates := s.Except(s.Keys)
	pair, err := in.findDateAndClock(ctx, candidates)
	if pair != nil || err != nil {
		return pair, err
	}
	own, _ := slices.BinarySearch(candidates, in.input.OwnColumns)
	searches := []struct {
		find  func(context.Context, []int) ([]int, error)
		among []int
	}{
		{find: in.findJoined, among: candidates[:own]},
		{find: in.findTimeAmong, among: candidates[:own]},
		{find: in.findJoined, among: s.All()}, // A part of the time may be a folder, or a key.
		{find: in.findTimeAmong, among: candidates[own:]},
	}
	for _, search := range searches {
		found, err := search.find(ctx, search.among)
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, in.noTimeError(ctx, candidates)
}

// noTimeError is for a table in which none of the candidates is the time.
func (in *inference) noTimeError(ctx context.Context, candidates []int) error {
	s := in.schema
	if err := in.probeForTime(ctx, candidates); err != nil {
		return err
	}
	columns := fault.List(s.Names(s.All()))
	switch {
	case !in.input.IsDelimited || in.input.LayoutAdvice != "":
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

// columnNamed returns the first of some columns that has a name, in any case, or -1.
func (in *inference) columnNamed(name string, among []int) int {
	for _, column := range among {
		if strings.EqualFold(strings.TrimSpace(in.schema.Columns[column].Name), name) {
			return column
		}
	}
	return -1
}

// firstNamedTime returns the one of some columns that has the surest name of a time, or -1.
func (in *inference) firstNamedTime(among []int) int {
	for _, name := range timeNames {
		if column := in.columnNamed(name, among); column >= 0 {
			return column
		}
	}
	return -1
}

// probeForTime profiles those of some columns that may hold times without being declared to.
func (in *inference) probeForTime(ctx context.Context, among []int) error {
	return in.probe(ctx, slices.Concat(in.schema.OfKind(table.TextColumn, among), in.schema.OfKind(table.NumberColumn, among)))
}

// probeLikelyTimes is probeForTime without the columns that their statistics rule out.
func (in *inference) probeLikelyTimes(ctx context.Context, among []int) error {
	return in.probeForTime(ctx, filter(among, in.mayHoldTime))
}

// mayHoldTime is false for numbers that a footer shows to be too small for packed dates and epoch counts.
// The job may not need such a column, and then it is never fetched or decoded.
func (in *inference) mayHoldTime(column int) bool {
	const minPackedDate = 1900_01_01
	// The first column may be the time by its place, and a format can make a date of any number.
	if column == 0 || in.flags.TimeFormat != "" || in.input.Greatest == nil {
		return true
	}
	greatest, isKnown := in.input.Greatest(column)
	return !isKnown || greatest >= minPackedDate || in.schema.Columns[column].Kind != table.NumberColumn
}

// insteadOfClock returns the column that has the whole time, if a column has only its time of day. Else it returns that one.
func (in *inference) insteadOfClock(ctx context.Context, clock int, among []int) ([]int, error) {
	if in.schema.Columns[clock].Kind != table.TextColumn || in.flags.TimeFormat != "" {
		return []int{clock}, nil
	}
	if err := in.probe(ctx, []int{clock}); err != nil || !in.holdsClocks(clock) {
		return []int{clock}, err
	}
	if err := in.probeLikelyTimes(ctx, among); err != nil {
		return nil, err
	}
	wholes := filter(among, func(column int) bool {
		p := in.profiles[column]
		return in.holdsDates(column) || p != nil && p.isEpoch() && !in.holdsPackedDates(column)
	})
	if len(wholes) != 1 {
		return []int{clock}, nil
	}
	follows, err := in.followsClock(ctx, wholes[0], clock, !in.holdsDates(wholes[0]))
	if follows {
		return wholes, err
	}
	return []int{clock}, err
}

// timeRule is one way to know the time column. If several columns meet it, the user has to choose.
type timeRule struct {
	content string // what such columns hold, for that message
	applies func(column int) bool
}

// findTimeAmong goes by the names, and then by the first rule that applies to a column. It returns nil if none does.
func (in *inference) findTimeAmong(ctx context.Context, among []int) ([]int, error) {
	if column := in.firstNamedTime(among); column >= 0 {
		return in.insteadOfClock(ctx, column, among)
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
	t := in.columnNamed("t", slices.Concat(numeric, filter(among, in.holdsElapsed)))
	x := in.columnNamed("x", numeric)
	isEpoch := func(column int) bool {
		p := in.profiles[column]
		return s.Columns[column].Kind == table.NumberColumn && p != nil && p.isEpoch()
	}
	wanders, err := in.findWandering(ctx, filter(numeric, func(column int) bool { return column == x || isEpoch(column) }))
	return []timeRule{
		{content: "dates", applies: in.holdsDates},
		{content: "dates", applies: in.holdsPackedDates},
		{applies: func(column int) bool { return column == t }},
		{applies: func(column int) bool { return column == x && !wanders[column] }},
		{content: "epoch counts", applies: func(column int) bool {
			return isEpoch(column) && (hintsAtTime.MatchString(s.Columns[column].Name) || !wanders[column])
		}},
		{applies: func(column int) bool { return column == 0 && in.firstColumnRises() }},
	}, err
}

// isEpoch reports numbers that all lie between 1990 and 2100 in one unit.
func (p *profile) isEpoch() bool {
	unit := timestamp.EpochUnit(p.least)
	return p.isNumerals() && unit != 0 && unit == timestamp.EpochUnit(p.greatest)
}

func (in *inference) holdsDates(column int) bool {
	p := in.profiles[column]
	if in.flags.TimeFormat == timestamp.Excel && p != nil && p.isNumerals() {
		return p.isSerialDays() // Nearly any number would pass for a date.
	}
	return in.schema.Columns[column].Kind == table.TimeColumn || p != nil && p.cells > 0 && p.isDates()
}

// holdsPackedDates reports cells such as 20240131. With --time-unit they are counts instead.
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
			own, seen := trends[id]
			own.rises = own.rises || seen && own.last.Less(value)
			own.falls = own.falls || seen && value.Less(own.last)
			own.last = value
			trends[id] = own
			wanders[column] = wanders[column] || own.rises && own.falls
		}
	})
	return wanders, err
}
