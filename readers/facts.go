package readers

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/parquet"
)

// Inspect returns the facts of each input that is not spared, with the values of the columns in options.Keys.
// The spared ones are opened only if the others leave a doubt.
func Inspect(ctx context.Context, inputs []Input, options Options, use table.TimeUse) ([]table.FileFacts, error) {
	t, err := Open(ctx, inputs, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	for {
		facts := make([]table.FileFacts, len(inputs))
		for i := range facts {
			facts[i].Values = map[string]*string{}
			for _, name := range options.Keys {
				facts[i].Values[name] = nil
			}
		}
		if t.IsEmpty() {
			return facts, nil
		}
		if _, err := t.FindAllColumns(ctx); err != nil {
			return nil, err
		}
		if err = t.Describe(ctx, use); err == nil {
			err = t.inspect(ctx, facts, func(in *part) bool { return inputs[in.number].Pruned == nil })
		}
		doubt, inDoubt := errors.AsType[*table.DoubtError](err)
		if !inDoubt {
			return facts, err
		}
		if err := t.Settle(ctx, doubt); err != nil {
			return nil, err
		}
	}
}

// onlyValue follows whether a column has had one value throughout.
type onlyValue struct {
	text    []byte
	several bool
}

func (v *onlyValue) see(texts *table.Texts) {
	for i := 0; i < len(texts.Spans) && !v.several; i++ {
		if v.text == nil && !texts.IsNull(i) {
			v.text = append([]byte{}, texts.At(i)...)
		}
		v.several = texts.IsNull(i) || !bytes.Equal(v.text, texts.At(i))
	}
}

func (t *Table) inspect(ctx context.Context, facts []table.FileFacts, wanted func(*part) bool) error {
	plan := table.Plan{}
	for _, name := range t.options.Keys {
		plan.Keys = append(plan.Keys, t.Schema.Index(name))
	}
	if slices.Contains(plan.Keys, -1) {
		return fault.Usage("a partition column is one column, but " + fault.List(t.options.Keys) + " names several")
	}
	// Without a year, a file's times depend on the files before it.
	if len(t.Schema.TimeColumns) > 0 && !t.reading.lacksYear {
		plan.Time = table.TimeRequired
	}
	values, scanned := make([][]onlyValue, len(facts)), make([]bool, len(facts))
	described := map[*binding][]table.Column{}
	for _, in := range t.parts {
		if in.file == nil || !wanted(in) {
			continue
		}
		if described[in.binding] == nil {
			described[in.binding] = t.columnFacts(in.binding)
		}
		facts[in.number].Columns, values[in.number] = described[in.binding], make([]onlyValue, len(plan.Keys))
		scanned[in.number] = len(in.binding.own(plan.Keys)) > 0 || !t.readFooter(in, &facts[in.number])
	}
	err := t.scan(ctx, scanSpec{plan: plan, within: func(in *part) bool { return scanned[in.number] }}, func(s *slot) error {
		for i := range s.Keys {
			values[s.part.number][i].see(&s.Keys[i])
		}
		return t.addRows(&facts[s.part.number], s)
	})
	for number, own := range values {
		for i, value := range own {
			if value.text != nil && !value.several {
				facts[number].Values[t.options.Keys[i]] = new(string(value.text))
			}
		}
	}
	return err
}

func (t *Table) widen(f *table.FileFacts, least, greatest int64) {
	if axis := t.Schema.Axis; f.Times == nil {
		f.Times = &table.TimeSpan{Column: t.Schema.TimeName(), Least: least, Greatest: greatest, Numeric: axis.Numeric, Scale: axis.Scale, UnitNs: int64(axis.Unit)}
	}
	f.Times.Least, f.Times.Greatest = min(f.Times.Least, least), max(f.Times.Greatest, greatest)
}

// readFooter reports whether Parquet's statistics have told all.
func (t *Table) readFooter(in *part, f *table.FileFacts) bool {
	file, isParquet := in.file.(*parquet.File)
	own := in.binding.own(t.Schema.TimeColumns)
	if !isParquet || len(t.Schema.TimeColumns) != 1 || len(own) != 1 || t.reading.lacksYear {
		return false
	}
	c, sound := converter{reading: t.reading}, true
	told := file.Bounds(own[0], func(least, greatest table.Cell) {
		from, last, ok := c.bounds(least, greatest, in.marks)
		t.widen(f, from, last)
		sound = sound && ok
	})
	if f.Rows = file.Rows(); !told || !sound {
		f.Rows, f.Times = 0, nil
	}
	return told && sound
}

func (t *Table) addRows(f *table.FileFacts, s *slot) error {
	untimed := map[int32]bool{}
	for _, bad := range s.Bad {
		switch {
		case bad.Doubt != nil:
			return bad.Doubt
		case bad.Fatal:
			return fault.Data(t.Where(bad.Place) + ": " + bad.Problem)
		case !bad.Absent:
			untimed[bad.Row] = true
		}
	}
	f.Rows, f.BadRows = f.Rows+int64(s.Len), f.BadRows+int64(len(s.Bad))
	// Either instant of a reading that occurs twice may be meant.
	for _, fold := range s.Folds {
		t.widen(f, s.Times[fold.Row], s.Times[fold.Row]+fold.Repeat)
	}
	times := s.Times
	if len(untimed) > 0 {
		times = nil
		for row, time := range s.Times {
			if !untimed[int32(row)] {
				times = append(times, time)
			}
		}
	}
	if len(times) > 0 {
		t.widen(f, slices.Min(times), slices.Max(times))
	}
	return nil
}
