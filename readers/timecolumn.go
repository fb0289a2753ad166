package readers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

func (t *Table) describeTime(ctx context.Context, use table.TimeUse) (err error) {
	s := t.Schema
	s.Axis = timestamp.Axis{Numeric: true, Unit: t.options.TimeUnit, Zone: cmp.Or(t.options.Zone, t.options.InputZone)}
	if s.TimeColumns, err = s.Find("--time", t.options.Time); err != nil {
		return err
	}
	switch {
	case len(s.TimeColumns) > 2:
		return fault.Usage("--time takes one column, or a date and a time of day")
	case t.options.NoTime || use == table.TimeUnused:
		return nil
	case len(s.Columns) == 0:
		s.Axis.Unit = time.Nanosecond
		return nil
	case len(s.TimeColumns) == 0:
		s.TimeColumns, err = t.findTime(ctx)
		if err != nil && (use == table.TimeRequired || fault.KindOf(err) != fault.KindUsage) {
			return err
		}
	}
	if len(s.TimeColumns) == 0 {
		return nil
	}
	return t.describeAxis(ctx)
}

var timeNames = []string{"time", "timestamp", "ts", "datetime", "date", "_time"}

// findTime applies the rules in order. A key is never the time.
func (t *Table) findTime(ctx context.Context) ([]int, error) {
	s := t.Schema
	candidates := s.Except(t.Keys)
	named := func(name string) int {
		if i := slices.IndexFunc(candidates, func(c int) bool { return strings.EqualFold(strings.TrimSpace(s.Columns[c].Name), name) }); i >= 0 {
			return candidates[i]
		}
		return -1
	}
	if date, clock := named("date"), named("time"); date >= 0 && clock >= 0 {
		if err := t.probe(ctx, []int{clock}); err != nil {
			return nil, err
		}
		if p := t.profiles[clock]; p.timesOfDay > 0 && p.mostly(p.timesOfDay) {
			return []int{date, clock}, nil
		}
	}
	for _, name := range timeNames {
		if column := named(name); column >= 0 {
			return []int{column}, nil
		}
	}
	if err := t.probe(ctx, slices.Concat(s.OfKind(table.TextColumn, candidates), s.OfKind(table.NumberColumn, candidates))); err != nil {
		return nil, err
	}
	isNumeric := func(column int) bool { return s.Columns[column].Kind == table.NumberColumn }
	for _, rule := range []struct {
		what  string
		holds func(column int) bool
	}{
		{"dates", t.holdsDates},
		{"", func(column int) bool { return column == named("t") && isNumeric(column) }},
		{"", func(column int) bool { return column == named("x") && isNumeric(column) }},
		{"epoch counts", func(column int) bool { return isNumeric(column) && t.profiles[column].epochUnit() != 0 }},
		{"", func(column int) bool {
			return column == 0 && len(s.Columns) > 1 && isNumeric(0) && !t.profiles[0].falls
		}},
	} {
		switch found := slices.DeleteFunc(slices.Clone(candidates), func(column int) bool { return !rule.holds(column) }); {
		case len(found) == 1:
			return found, nil
		case len(found) > 1:
			return nil, fault.Usage(fmt.Sprintf("several columns hold %s (%s); choose one with --time", rule.what, fault.List(s.Names(found))))
		}
	}
	hint := ""
	if len(s.Columns) == 1 && t.format == table.CSV {
		hint = " (if there are more, give their delimiter with -d; -d ' ' means blanks)"
	}
	return nil, fault.Usage(fmt.Sprintf("none of the columns looks like time: %s%s; name it with --time, or number the rows with --no-time",
		fault.List(s.Names(s.All())), hint))
}

func (t *Table) holdsDates(column int) bool {
	p := t.profiles[column]
	return t.Schema.Columns[column].Kind == table.TimeColumn || p != nil && p.cells > 0 && (p.mostly(p.dates) || t.isCompact(p))
}

func (t *Table) isCompact(p *profile) bool {
	return p.cells > 0 && p.compact == p.cells && t.options.TimeUnit == 0
}

func (t *Table) describeAxis(ctx context.Context) error {
	s, column := t.Schema, t.Schema.TimeColumns[0]
	c := &s.Columns[column]
	var bare bool
	if c.Leaf != nil && c.Kind == table.TimeColumn {
		meaning := c.Leaf.Meaning()
		s.Axis.Offsets, bare = meaning.UTC, !meaning.UTC
	} else {
		if err := t.probe(ctx, s.TimeColumns); err != nil {
			return err
		}
		p := t.profiles[column]
		if len(s.TimeColumns) == 1 && t.options.TimeFormat == "" && p.mostly(p.numbers) && !t.isCompact(p) {
			return t.describeNumbers(ctx, column)
		}
		if signs := p.yearFirst; signs.moves && !signs.ruledOut && t.options.TimeFormat == "" && t.options.DateOrder == timestamp.UnknownOrder {
			t.reading.unclearTime = fault.Data(fmt.Sprintf("%s: dates such as %s in column %s may start with the year; give --time-format, as in '%%y%c%%m%[4]c%%d %%H:%%M', or else --date-order dmy or mdy",
				t.Path(table.Place{}), fault.Quote(signs.example), fault.Quote(c.Name), signs.example[2]))
		}
		s.Axis.Offsets, bare = p.withOffset > 0, p.withOffset == 0 && p.dates+p.compact > 0
		if len(s.TimeColumns) == 2 && t.profiles[s.TimeColumns[1]].withOffset > 0 {
			s.Axis.Offsets, bare = true, false
		}
		t.reading.spellings[column] = timestamp.Spelling{Compact: true, Format: t.options.TimeFormat}
	}
	if bare && t.reading.needsZone {
		return fault.Usage(fmt.Sprintf("--tz: the times in %s have no offset, so they could be local or UTC; say which with --input-tz", fault.Quote(c.Name)))
	}
	c.Kind, s.Axis.Numeric, s.Axis.Unit = table.TimeColumn, false, time.Nanosecond
	s.Axis.Offsets = s.Axis.Offsets || t.learned.offsets || t.options.InputZone != nil
	return nil
}

// describeNumbers settles the unit of numeric time, and how many decimal places its ticks keep.
func (t *Table) describeNumbers(ctx context.Context, column int) error {
	var steps numberSteps
	var plain []byte
	err := t.sample(ctx, []int{column}, func(in *part, _ int, cell table.Cell) {
		var ok bool
		if plain, ok = plainNumber(plain[:0], cell, in.binding.marks[column]); ok && !t.nulls.isMissing(plain) {
			steps.add(plain)
		}
	})
	axis := &t.Schema.Axis
	epoch := timestamp.EpochUnit(steps.first)
	if axis.Unit = cmp.Or(axis.Unit, epoch); t.profiles[column].cells == 0 {
		axis.Unit = cmp.Or(axis.Unit, time.Nanosecond) // With no rows, any flag will do.
	}
	usual := 9
	if epoch != 0 && epoch == axis.Unit {
		usual = timestamp.PlacesOfNanosecond(epoch)
	}
	decimals, largest := steps.decimals || t.learned.decimalTime, max(steps.largest, t.learned.largestTime)
	switch {
	case decimals && usual == 9 && steps.smallest > 0 && steps.smallest < 1e-6:
		axis.Scale = max(usual, placesThatFit(1000*largest))
	case decimals || t.options.Live && epoch != 0:
		axis.Scale = usual
	case t.options.Live && largest < 1e9:
		axis.Scale = 6 // A live run cannot start over when 0 is followed by 0.5.
	}
	for _, flag := range t.options.TimeFlags {
		axis.Scale = max(axis.Scale, axis.PlacesFor(flag))
	}
	if axis.Scale = min(axis.Scale, placesThatFit(largest)); axis.Unit != 0 {
		axis.Scale = min(axis.Scale, 9+timestamp.PlacesOfNanosecond(axis.Unit))
	}
	t.reading.rounds, t.reading.mayRefine = axis.Scale >= usual && (decimals || epoch != 0), !decimals
	return err
}

func placesThatFit(largest float64) (places int) {
	for places < timestamp.MaxScale && largest*math.Pow10(places+1) < 9.2e18 {
		places++
	}
	return places
}

type numberSteps struct {
	count                          int
	first, last, largest, smallest float64
	decimals                       bool
}

func (s *numberSteps) add(plain []byte) {
	value, _ := number.Parse(plain)
	if !(math.Abs(value.Near) <= math.MaxInt64) {
		return
	}
	if s.count++; s.count == 1 {
		s.first = value.Near
	} else if step := math.Abs(value.Near - s.last); step > 0 && (s.smallest == 0 || step < s.smallest) {
		s.smallest = step
	}
	s.last, s.largest, s.decimals = value.Near, max(s.largest, math.Abs(value.Near)), s.decimals || number.Places(plain) > 0
}
