package readers

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

var timeNames = []string{"time", "timestamp", "ts", "datetime", "date", "_time"}

// timelyName matches the names that make an epoch count a time. In "packets", ts is no word.
var timelyName = regexp.MustCompile(`(?i:time|date|epoch)|(?:^|[^A-Za-z])(?i:ts)(?:$|[^a-z])|[a-z](?:Ts|TS)(?:$|[^a-z])`)

// findTime guesses the time column. A key is never the time, and a file's own columns come before folder keys.
func (t *Table) findTime(ctx context.Context) ([]int, error) {
	s := t.Schema
	candidates := s.Except(t.Keys)
	if pair, err := t.findDateAndClock(ctx, candidates); pair != nil || err != nil {
		return pair, err
	}
	own, _ := slices.BinarySearch(candidates, t.ownColumns)
	for _, among := range [][]int{candidates[:own], candidates[own:]} {
		if found, err := t.findTimeAmong(ctx, among); found != nil || err != nil {
			return found, err
		}
	}
	hint := ""
	if len(s.Columns) == 1 && t.format == table.CSV {
		hint = " (if there are more, give their delimiter with -d; -d ' ' means blanks)"
	}
	return nil, fault.Usage(fmt.Sprintf("none of the columns looks like time: %s%s; name it with --time, or number the rows with --no-time",
		fault.List(s.Names(s.All())), hint))
}

// named returns the first of some columns that has a name, in any case, or -1.
func (t *Table) named(name string, among []int) int {
	for _, column := range among {
		if strings.EqualFold(strings.TrimSpace(t.Schema.Columns[column].Name), name) {
			return column
		}
	}
	return -1
}

func (t *Table) findDateAndClock(ctx context.Context, among []int) ([]int, error) {
	date := t.named("date", among)
	clock := t.named("time", among)
	if date < 0 || clock < 0 {
		return nil, nil
	}
	if err := t.probe(ctx, []int{clock}); err != nil {
		return nil, err
	}
	if p := t.profiles[clock]; p.timesOfDay > 0 && p.mostly(p.timesOfDay) {
		return []int{date, clock}, nil
	}
	return nil, nil
}

// timeRule is one way to know the time column. If several columns meet it, the user has to choose.
type timeRule struct {
	what  string // that they hold
	holds func(column int) bool
}

// findTimeAmong returns nil if no rule applies.
func (t *Table) findTimeAmong(ctx context.Context, among []int) ([]int, error) {
	s := t.Schema
	for _, name := range timeNames {
		if column := t.named(name, among); column >= 0 {
			return []int{column}, nil
		}
	}
	numeric := s.OfKind(table.NumberColumn, among)
	if err := t.probe(ctx, slices.Concat(s.OfKind(table.TextColumn, among), numeric)); err != nil {
		return nil, err
	}
	x := t.named("x", numeric)
	isEpoch := func(column int) bool { return slices.Contains(numeric, column) && t.profiles[column].epochUnit() != 0 }
	wanders, err := t.findWandering(ctx, keepIf(numeric, func(column int) bool { return column == x || isEpoch(column) }))
	if err != nil {
		return nil, err
	}
	rules := []timeRule{
		{what: "dates", holds: t.holdsDates},
		{what: "dates", holds: func(column int) bool { return t.isPacked(t.profiles[column]) }},
		{holds: func(column int) bool { return column == t.named("t", numeric) }},
		{holds: func(column int) bool { return column == x && !wanders[column] }},
		{what: "epoch counts", holds: func(column int) bool {
			return isEpoch(column) && (timelyName.MatchString(s.Columns[column].Name) || !wanders[column])
		}},
		{holds: func(column int) bool { return column == 0 && t.firstColumnRises() }},
	}
	for _, rule := range rules {
		switch found := keepIf(among, rule.holds); {
		case len(found) == 1:
			return found, nil
		case len(found) > 1:
			return nil, fault.Usage(fmt.Sprintf("several columns hold %s (%s); choose one with --time", rule.what, fault.List(s.Names(found))))
		}
	}
	return nil, nil
}

func keepIf(columns []int, holds func(column int) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return !holds(column) })
}

func (t *Table) holdsDates(column int) bool {
	p := t.profiles[column]
	return t.Schema.Columns[column].Kind == table.TimeColumn || p != nil && p.cells > 0 && p.mostly(p.dates)
}

func (t *Table) firstColumnRises() bool {
	if len(t.Schema.Columns) < 2 || t.Schema.Columns[0].Kind != table.NumberColumn {
		return false
	}
	p := t.profiles[0]
	isConstant := p.numbers > 1 && p.least == p.largest
	return !p.falls && !isConstant
}

// findWandering tells which of some numeric columns both rise and fall within a series of the probe.
func (t *Table) findWandering(ctx context.Context, columns []int) (map[int]bool, error) {
	type course struct {
		last         number.Number
		rises, falls bool
	}
	type seriesColumn struct {
		key    string
		column int
	}
	wanders := map[int]bool{}
	if len(columns) == 0 {
		return wanders, nil
	}
	courses := map[seriesColumn]course{}
	err := t.sample(ctx, slices.Concat(t.Keys, columns), func(s *slot, row int) {
		var key []byte
		for _, column := range t.Keys {
			key = table.PackBytes(key, s.cell(column, row).Text)
		}
		for _, column := range columns {
			plain, _ := plainNumber(nil, s.cell(column, row), s.part.marks.columns[column])
			value, isNumber := number.Parse(plain)
			if !isNumber || t.nulls.isMissing(plain) {
				continue
			}
			id := seriesColumn{key: string(key), column: column}
			own, seen := courses[id]
			own.rises = own.rises || seen && own.last.Less(value)
			own.falls = own.falls || seen && value.Less(own.last)
			own.last = value
			courses[id] = own
			wanders[column] = wanders[column] || own.rises && own.falls
		}
	})
	return wanders, err
}
