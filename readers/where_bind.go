package readers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tsthin/internal/condition"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/infer"
)

// The tests of --where need a schema, and the schema should come from the rows that they keep.
// So it is inferred twice: from the first rows as they come, and then from the first that meet the tests under that schema.

// inferTable returns a draft's table, with the tests of --where.
func (t *Table) inferTable(ctx context.Context, united *union) (*Table, error) {
	d := t.dataset
	input := t.inferInput(united)
	if len(d.options.Where) > 0 && !d.format.declaresKinds {
		unfiltered, err := t.inferAndBind(ctx, input, infer.Needs{Time: table.TimeOptional})
		if err != nil {
			return nil, err
		}
		input.Unfiltered = input.Sample
		input.Sample = sample{table: unfiltered}
		input.Compared = unfiltered.comparedColumns()
	}
	described, err := t.inferAndBind(ctx, input, t.needs)
	if err == nil && d.options.Hours != nil && described.Schema.Axis.Unit == 0 {
		return nil, fault.Usage(fmt.Sprintf("--hours %v", timestamp.ErrNoUnit))
	}
	return described, err
}

func (t *Table) inferAndBind(ctx context.Context, input infer.Input, needs infer.Needs) (*Table, error) {
	d := t.dataset
	for {
		inferred, err := infer.Infer(ctx, input, d.options.Flags, needs, d.learned)
		if err != nil {
			return nil, err
		}
		described := t.withSchema(inferred)
		isNews, err := described.findTestedKinds(ctx)
		if err != nil {
			return nil, err
		}
		if !isNews {
			return described, described.bindTests()
		}
	}
}

// findTestedKinds looks beyond the probe for the kinds of the tested columns that are empty in it.
func (t *Table) findTestedKinds(ctx context.Context) (bool, error) {
	d := t.dataset
	if d.mode.isLive {
		return false, nil
	}
	var columns []int
	for _, c := range slices.Concat(d.options.Where, d.options.Keep) {
		columns = append(columns, c.Column(t.Schema))
	}
	return d.learned.FindKinds(ctx, sample{table: t}, t.inferred, d.options.Flags, columns)
}

func (t *Table) bindTests() error {
	options := &t.dataset.options
	for _, c := range options.Where {
		if options.MayLackTested && c.Column(t.Schema) < 0 {
			continue
		}
		test, err := t.bindTest(c)
		if err != nil {
			return err
		}
		t.tests = append(t.tests, test)
	}
	t.KeepTests = nil
	for _, c := range options.Keep {
		test, err := t.bindTest(c)
		if err != nil {
			return err
		}
		t.KeepTests = append(t.KeepTests, test)
	}
	return nil
}

func (t *Table) bindTest(c condition.Condition) (*condition.Test, error) {
	added := table.Schema{Columns: []table.Column{{Name: table.AddedTime}}}
	if t.Schema.Cadence != nil && c.Column(&added) >= 0 && c.Column(t.Schema) < 0 {
		return nil, c.Refuse(errors.New("the time of --rate is no column of the input (only --from and --to choose by it)"))
	}
	column := c.Column(t.Schema)
	test, err := c.Bind(t.Schema)
	// A column that has shown no cell is only taken to be numeric, so the value decides.
	if err != nil && t.dataset.learned.IsKindGuessed(t.inferred, column) {
		asText := &table.Schema{Columns: slices.Clone(t.Schema.Columns)}
		asText.Columns[column].Kind = table.TextColumn
		test, err = c.Bind(asText)
	}
	if err != nil {
		return nil, err
	}
	isPartOfTime := t.TimesLackYear() || len(t.Schema.TimeColumns) > 1 && t.dataset.options.TimeFormat != ""
	if test.Form == condition.Times && isPartOfTime && slices.Contains(t.Schema.TimeColumns, column) {
		return nil, c.Refuse(errors.New("under this --time-format that column holds only a part of the time; use --from and --to"))
	}
	return test, nil
}

// comparedColumns lists those whose kind decides what a test means.
func (t *Table) comparedColumns() []int {
	var columns []int
	for _, test := range t.tests {
		if !test.IsPattern() {
			columns = append(columns, test.Column)
		}
	}
	return columns
}

// testsBeside returns the tests that choose the rows by which some columns are judged. A comparison has no say
// about its own column: code=5 must not make a column of codes numeric.
func (t *Table) testsBeside(columns []int) []*condition.Test {
	return slices.DeleteFunc(slices.Clone(t.tests), func(test *condition.Test) bool {
		return !test.IsPattern() && slices.Contains(columns, test.Column)
	})
}
