package readers

import (
	"cmp"
	"context"
	"fmt"
	"math"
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
	if format := t.options.TimeFormat; format != "" && len(s.TimeColumns) == 2 && !strings.Contains(string(format), " ") {
		return fault.Usage(fmt.Sprintf("--time-format %s must cover both %s, with a space between them, as in '%%d.%%m.%%Y %%H:%%M'",
			fault.Quote(format), fault.List(s.Names(s.TimeColumns))))
	}
	return t.describeAxis(ctx)
}

func (t *Table) isPacked(p *profile) bool {
	return p != nil && p.cells > 0 && p.packed == p.cells && t.options.TimeUnit == 0
}

func (t *Table) describeAxis(ctx context.Context) error {
	s, column := t.Schema, t.Schema.TimeColumns[0]
	c := &s.Columns[column]
	var bare bool
	if c.Leaf != nil && c.Kind == table.TimeColumn && len(s.TimeColumns) == 1 {
		meaning := c.Leaf.Meaning()
		s.Axis.Offsets, bare = meaning.UTC, !meaning.UTC
	} else {
		if err := t.probe(ctx, s.TimeColumns); err != nil {
			return err
		}
		p := t.profiles[column]
		if len(s.TimeColumns) == 1 && t.options.TimeFormat == "" && p.mostly(p.numbers) && !t.isPacked(p) {
			return t.describeNumbers(ctx, column)
		}
		t.doubtYear(p)
		// A date that is joined to a time of day gives only its day.
		offsets := t.profiles[s.TimeColumns[len(s.TimeColumns)-1]].withOffset
		s.Axis.Offsets = offsets > 0
		bare = offsets == 0 && p.dates+p.packed > 0
		t.reading.spellings[column] = timestamp.Spelling{Packed: true, Format: t.options.TimeFormat}
		t.reading.lacksYear = t.options.Calendar.Cycle != timestamp.NoCycle
	}
	if bare && t.reading.needsZone {
		return fault.Usage(fmt.Sprintf("--tz: the times in %s have no offset, so they could be local or UTC; say which with --input-tz", fault.Quote(c.Name)))
	}
	c.Kind, s.Axis.Numeric, s.Axis.Unit = table.TimeColumn, false, time.Nanosecond
	s.Axis.Offsets = s.Axis.Offsets || t.learned.offsets || t.options.InputZone != nil
	return nil
}

// doubtYear is for dates such as 24-01-15. A live input has only its probe to go by.
func (t *Table) doubtYear(p *profile) {
	isGiven := t.options.TimeFormat != "" || t.options.DateOrder != timestamp.UnknownOrder
	isOpen := p.years.FitsYearFirst() && !t.learned.yearIsLast
	if !isGiven && isOpen && (!t.options.Live || p.years.IsAmbiguous()) {
		t.reading.yearDoubt = p.firstDate
	}
}

// describeNumbers settles the unit of numeric time, and how many decimal places its ticks keep.
func (t *Table) describeNumbers(ctx context.Context, column int) error {
	var steps numberSteps
	var plain []byte
	err := t.sample(ctx, []int{column}, func(s *slot, row int) {
		var ok bool
		plain, ok = plainNumber(plain[:0], s.cell(column, row), s.part.marks.columns[column])
		if ok && !t.nulls.isMissing(plain) {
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
	if !(math.Abs(value.Float) <= math.MaxInt64) {
		return
	}
	if s.count++; s.count == 1 {
		s.first = value.Float
	} else if step := math.Abs(value.Float - s.last); step > 0 && (s.smallest == 0 || step < s.smallest) {
		s.smallest = step
	}
	s.last, s.largest, s.decimals = value.Float, max(s.largest, math.Abs(value.Float)), s.decimals || number.Places(plain) > 0
}
