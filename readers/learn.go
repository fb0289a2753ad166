package readers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/csv"
	"tsthin/readers/internal/source"
)

// learned is what the rows beyond the probe have shown. Columns go by name, since their numbers can change.
type learned struct {
	kinds                                                 map[string]table.Kind
	orders                                                map[string]timestamp.Order
	hasValues                                             map[string]bool // its numbers are few, but so are its words
	surveysMarks, searchedWords, unitsAreRows, yearIsLast bool
	decimalTime, offsets                                  bool
	largestTime                                           float64
	allKeys                                               bool
}

func newLearned() learned {
	return learned{kinds: map[string]table.Kind{}, orders: map[string]timestamp.Order{}, hasValues: map[string]bool{}}
}

// Settle reads as far as it takes to end a doubt. Describe must follow.
func (t *Table) Settle(ctx context.Context, doubt *table.DoubtError) error {
	switch doubt.Topic {
	case table.LastRecord:
		return nil // The next reading leaves it out.
	case table.DecimalMark:
		if t.learned.surveysMarks {
			return t.unclearMark(doubt)
		}
		t.SettleMarks()
		return nil
	}
	// The evidence may lie in a file that was spared. The doubt will then come again.
	if t.hasSpared() {
		return t.unspare(ctx)
	}
	switch doubt.Topic {
	case table.LateColumn:
		_, err := t.FindAllColumns(ctx)
		return err
	case table.TimeScale:
		value, _ := number.Parse([]byte(doubt.Value))
		t.learned.decimalTime = t.learned.decimalTime || number.Places([]byte(doubt.Value)) > 0
		// Leaving room for growth bounds the number of passes.
		if size := math.Abs(value.Float); size*math.Pow10(t.Schema.Axis.Scale) >= 9.2e18 {
			t.learned.largestTime = size
			if t.Schema.Axis.Scale > 9 {
				t.learned.largestTime = min(1000*size, max(size, 9e9))
			}
		}
		return nil
	case table.TimeOffset:
		t.learned.offsets = true
		return nil
	case table.UnitRow:
		t.keepUnitRows()
		return nil
	case table.RareNumbers:
		t.learned.hasValues[t.Schema.Columns[doubt.Column].Name] = true
		_, err := t.FindRareNumbers(ctx)
		return err
	case table.ShortYear:
		return t.settleYear(ctx, doubt)
	}
	return t.settleOrder(ctx, doubt)
}

// keepUnitRows takes the unit rows of all files for data, and reports whether there were any.
func (t *Table) keepUnitRows() (found bool) {
	t.learned.unitsAreRows = true
	for _, in := range t.parts {
		if file, isCSV := in.file.(*csv.File); isCSV && file.KeepUnitRows() {
			found = true
		}
	}
	return found
}

// settleYear follows all dates of the time column, unless one rules out that the year comes first.
func (t *Table) settleYear(ctx context.Context, doubt *table.DoubtError) error {
	var years timestamp.ShortYears
	err := t.scout(ctx, []int{doubt.Column}, nil, func(s *slot, i, row int) (int, bool) {
		years.See(bytes.TrimSpace(s.Texts[i].At(row)))
		return row + 1, years.RulesOutYearFirst()
	})
	if err == nil && years.IsAmbiguous() {
		return t.Unsettled(doubt, "and no other date tells")
	}
	t.learned.yearIsLast = true
	return err
}

// Unsettled is the error for a doubt that cannot be settled.
func (t *Table) Unsettled(doubt *table.DoubtError, why string) error {
	where := fmt.Sprintf("%s: %s", t.Where(doubt.Place), fault.Quote(doubt.Value))
	toFile := "read from a file and write to one with -o"
	if t.options.Live {
		toFile = "leave out --stream"
	}
	switch doubt.Topic {
	case table.LateColumn:
		return fault.Data(fmt.Sprintf("%s is a new key, %s; %s, or name the columns with --values if the command has it", where, why, toFile))
	case table.UnitRow:
		return fault.Data(fmt.Sprintf("%s was dropped as a unit row but comes again among the data, %s; %s", where, why, toFile))
	case table.LastRecord:
		return fmt.Errorf("the last record of %s was still being written when it was read, %s; %s", doubt.Value, why, toFile)
	}
	where += " in column " + fault.Quote(t.Schema.Columns[doubt.Column].Name)
	switch doubt.Topic {
	case table.DateOrder:
		return fault.Data(fmt.Sprintf("%s could be day first or month first, %s; give --date-order dmy or mdy", where, why))
	case table.ShortYear:
		return fault.Data(fmt.Sprintf("%s could start with the year, %s; give --date-order ymd, dmy or mdy", where, why))
	case table.RareNumbers:
		return fault.Data(fmt.Sprintf("%s is a number in a column that started out as words, %s; give --null for the words, or choose the value columns with -y", where, why))
	case table.TimeOffset:
		return fault.Data(fmt.Sprintf("%s has an offset, unlike the times before it, %s; give their zone with --input-tz", where, why))
	case table.DecimalMark:
		return fault.Data(fmt.Sprintf("%s could hold a decimal comma or a thousands separator, %s; give --decimal comma or point", where, why))
	}
	return fault.Data(fmt.Sprintf("%s needs another precision than the times before it, %s; %s", where, why, toFile))
}

// scout offers each cell of some columns that is not null, until found has had enough or the kept part of a pipe ends.
func (t *Table) scout(ctx context.Context, columns []int, within func(*part) bool, found func(s *slot, i, row int) (next int, enough bool)) error {
	spec := scanSpec{plan: table.Plan{Texts: columns}, stopAtCap: true, within: within}
	err := t.scan(ctx, spec, func(s *slot) error {
		for i := range s.Texts {
			for row := 0; row < s.Len; row++ {
				if s.Texts[i].IsNull(row) {
					continue
				}
				next, enough := found(s, i, row)
				if enough {
					return table.ErrStop
				}
				row = next - 1
			}
		}
		return nil
	})
	if errors.Is(err, source.ErrCap) {
		return nil
	}
	return err
}

func (t *Table) settleOrder(ctx context.Context, doubt *table.DoubtError) error {
	var order timestamp.Order
	err := t.scout(ctx, []int{doubt.Column}, nil, func(s *slot, i, row int) (int, bool) {
		order = timestamp.OrderShownBy(bytes.TrimSpace(s.Texts[i].At(row)))
		return row + 1, order != timestamp.UnknownOrder
	})
	if err == nil && order == timestamp.UnknownOrder {
		return t.Unsettled(doubt, "and no other date tells")
	}
	t.learned.orders[t.Schema.Columns[doubt.Column].Name] = order
	return err
}

// SettleKinds finds the first cell of each column that is empty in the probe. If it reports news, Describe must follow.
func (t *Table) SettleKinds(ctx context.Context) (news bool, err error) {
	var open []int
	for column, p := range t.profiles {
		if c := t.Schema.Columns[column]; p != nil && p.cells == 0 && c.Field == nil && !t.reading.named[column] && t.learned.kinds[c.Name] == "" {
			open = append(open, column)
		}
	}
	if len(open) == 0 || t.options.Live {
		return false, nil
	}
	left := len(open)
	hasAny := func(in *part) bool {
		return slices.ContainsFunc(open, func(column int) bool { return in.binding.columns[column] >= 0 || in.fixed[column].Kind != table.Null })
	}
	err = t.scout(ctx, open, hasAny, func(s *slot, i, row int) (int, bool) {
		name := t.Schema.Columns[open[i]].Name
		if t.learned.kinds[name] != "" {
			return s.Len, false
		}
		var p profile
		t.addToProfile(&p, s.cell(open[i], row))
		if p.cells == 0 {
			return row + 1, false
		}
		t.learned.kinds[name], news, left = p.kind(), news || p.kind() != table.NumberColumn, left-1
		return s.Len, left == 0
	})
	for _, column := range open {
		if name := t.Schema.Columns[column].Name; t.learned.kinds[name] == "" {
			t.learned.kinds[name] = table.NumberColumn
		}
	}
	return news, err
}

// FindAllColumns looks for JSON keys beyond the probe. If it reports news, Describe must follow.
func (t *Table) FindAllColumns(ctx context.Context) (news bool, err error) {
	if t.format != table.NDJSON || t.learned.allKeys || t.options.Live {
		return false, nil
	}
	t.learned.allKeys = true
	return t.findKeys(ctx, false)
}

func (t *Table) findKeys(ctx context.Context, probe bool) (news bool, err error) {
	var names []string
	rows := 0
	err = t.scan(ctx, scanSpec{probe: probe, stopAtCap: true, unbound: true}, func(s *slot) error {
		for _, novelty := range s.Novel {
			names = append(names, novelty.Name)
		}
		if rows += s.block.Len(); probe && (rows >= probeRows || t.options.Live && rows+len(s.Bad) > 0) {
			return table.ErrStop
		}
		return nil
	})
	for _, name := range names {
		t.keys.Add(name)
	}
	if errors.Is(err, source.ErrCap) {
		err = nil
	}
	return len(names) > 0, err
}
