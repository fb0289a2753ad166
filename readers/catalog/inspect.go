package catalog

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
)

// Question is what has to be known of every file.
type Question struct {
	Columns    []string // for each of these, the value that all rows of the file share, if there is one
	Time       table.TimeUse
	IsAnswered func(*File) bool // reports whether what is known of a file is enough
}

// Inspect reads the files whose facts do not answer a question, and gives them new facts.
// The other files count as pruned, so they are opened only if they are needed to work out the schema.
func (c *Catalog) Inspect(ctx context.Context, options readers.Options, question Question) error {
	inputs := c.Inputs()
	wanted := make([]bool, len(inputs))
	for i := range c.Files {
		file := &c.Files[i]
		switch {
		case !question.IsAnswered(file):
			wanted[i] = true
		case file.Facts != nil && file.Facts.Columns != nil:
			inputs[i].Pruned = file.Facts.Columns
			inputs[i].PrunedTimes = file.Facts.Times
		default:
			inputs[i].Pruned = []table.Column{} // Its columns are unknown, but nil would mean that it is not pruned.
		}
	}
	if !slices.Contains(wanted, true) {
		return nil
	}
	// Facts must not depend on the flags that only concern the job.
	options.Keys = question.Columns
	options.Numeric = nil
	options.FileColumn = ""
	options.Where = nil
	options.Keep = nil
	options.Hours = nil
	options.Live = false
	options.NoTime = false
	options.Rate = nil
	facts, err := readFacts(ctx, inputs, wanted, options, question)
	if err != nil {
		return err
	}
	for i := range c.Files {
		if wanted[i] {
			c.Files[i].Facts = &facts[i]
			c.Inspected++
		}
	}
	return nil
}

// readFacts returns an entry for each input, and fills in those that are wanted. It starts over after each doubt.
func readFacts(
	ctx context.Context, inputs []discover.Input, wanted []bool, options readers.Options, question Question,
) ([]table.FileFacts, error) {
	dataset, err := readers.Open(ctx, inputs, options)
	if err != nil {
		return nil, err
	}
	defer dataset.Close()
	if dataset.IsEmpty() {
		return factsOfEmptyFiles(len(inputs), question.Columns), nil
	}
	described, err := dataset.DescribeAll(ctx, infer.Needs{Time: question.Time})
	for err == nil {
		facts := factsOfEmptyFiles(len(inputs), question.Columns)
		attempt := inspection{input: described, columns: question.Columns, facts: facts}
		err = attempt.run(ctx, wanted)
		doubt, isDoubt := errors.AsType[*table.DoubtError](err)
		if !isDoubt {
			return attempt.facts, err
		}
		described, err = described.Settle(ctx, doubt)
	}
	return nil, err
}

// factsOfEmptyFiles returns the facts that each inspection starts from: no rows, and no uniform value in any of the columns.
func factsOfEmptyFiles(count int, columns []string) []table.FileFacts {
	facts := make([]table.FileFacts, count)
	for i := range facts {
		facts[i].Values = map[string]*string{}
		for _, name := range columns {
			facts[i].Values[name] = nil
		}
	}
	return facts
}

// inspection is one attempt to gather the facts, under one schema.
type inspection struct {
	input   *readers.Table
	columns []string
	facts   []table.FileFacts // by file
}

func (n *inspection) run(ctx context.Context, wanted []bool) error {
	plan, err := n.plan()
	if err != nil {
		return err
	}
	// The files that need a scan get an entry here, with a uniformValue for each of the columns.
	values := map[int][]uniformValue{}
	for _, file := range n.input.Files() {
		if !wanted[file.Number] {
			continue
		}
		n.facts[file.Number].Columns = file.Columns
		if file.HoldsAny(plan.Keys) || !n.addStatistics(file) {
			values[file.Number] = make([]uniformValue, len(plan.Keys))
		}
	}
	isScanned := func(file int) bool { return values[file] != nil }
	err = n.input.ScanFiles(ctx, plan, isScanned, func(file int, batch *table.Batch) error {
		for i := range batch.Keys {
			values[file][i].add(&batch.Keys[i])
		}
		return n.addBatch(&n.facts[file], batch)
	})
	for file, fileValues := range values {
		for i, value := range fileValues {
			if value.text != nil && !value.varies {
				n.facts[file].Values[n.columns[i]] = new(string(value.text))
			}
		}
	}
	return err
}

func (n *inspection) plan() (table.ReadPlan, error) {
	var plan table.ReadPlan
	for _, name := range n.columns {
		plan.Keys = append(plan.Keys, n.input.Schema.Index(name))
	}
	if slices.Contains(plan.Keys, -1) {
		return plan, fault.Usage("a partition column is one column, but " + fault.List(n.columns) + " names several")
	}
	if len(n.input.Schema.TimeColumns) > 0 && !n.input.TimesLackYear() {
		plan.Time = table.TimeRequired
	}
	return plan, nil
}

// addStatistics takes a file's rows and times from its footer. It returns false if the file has to be scanned for them.
func (n *inspection) addStatistics(file readers.File) bool {
	rows, times, ok := file.Statistics()
	if !ok {
		return false
	}
	facts := &n.facts[file.Number]
	facts.Rows = rows
	for _, bounds := range times {
		n.widenSpan(facts, bounds.From, bounds.Last)
	}
	return true
}

func (n *inspection) addBatch(facts *table.FileFacts, batch *table.Batch) error {
	isBad := map[int32]bool{}
	for _, bad := range batch.Bad {
		switch {
		case bad.Doubt != nil:
			return bad.Doubt
		case bad.Fatal:
			return fault.Data(n.input.SpellPlace(bad.Place) + ": " + bad.Problem)
		case !bad.Unsplit:
			isBad[bad.Row] = true
		}
	}
	facts.Rows += int64(batch.Len)
	facts.BadRows += int64(len(batch.Bad))
	// Either instant of a clock reading that occurs twice may be meant.
	for _, fold := range batch.Folds {
		n.widenSpan(facts, batch.Times[fold.Row], batch.Times[fold.Row]+fold.Repeat)
	}
	times := batch.Times
	if len(isBad) > 0 {
		times = nil
		for row, time := range batch.Times {
			if !isBad[int32(row)] {
				times = append(times, time)
			}
		}
	}
	if len(times) > 0 {
		n.widenSpan(facts, slices.Min(times), slices.Max(times))
	}
	return nil
}

// widenSpan extends a file's span of time to include least and greatest.
func (n *inspection) widenSpan(facts *table.FileFacts, least, greatest int64) {
	if facts.Times == nil {
		schema := n.input.Schema
		facts.Times = &table.TimeSpan{
			Column:   schema.TimeName(),
			Least:    least,
			Greatest: greatest,
			Numeric:  schema.Axis.Numeric,
			Scale:    schema.Axis.Scale,
			UnitNs:   int64(schema.Axis.Unit),
		}
	}
	facts.Times.Least = min(facts.Times.Least, least)
	facts.Times.Greatest = max(facts.Times.Greatest, greatest)
}

// uniformValue tracks whether a column has the same value in every row, and no null.
type uniformValue struct {
	text   []byte // nil before the first row
	varies bool
}

func (v *uniformValue) add(texts *table.Texts) {
	for row := 0; row < len(texts.Spans) && !v.varies; row++ {
		if v.text == nil {
			v.text = append([]byte{}, texts.At(row)...)
		}
		v.varies = texts.IsNull(row) || !bytes.Equal(v.text, texts.At(row))
	}
}
