package readers

import (
	"cmp"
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

// The tests of --where need a schema, yet the schema should come from the rows that meet the tests.
// So it is inferred twice: from the first rows of the input, and then from the first rows that meet the tests under that schema.

// inferTable infers the schema of a draft, and returns a table with that schema and its tests bound.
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

// inferAndBind infers a schema and binds the tests to it. It infers again whenever a column that chooses rows
// proves to have another kind.
func (t *Table) inferAndBind(ctx context.Context, input infer.Input, needs infer.Needs) (*Table, error) {
	d := t.dataset
	for {
		inferred, err := infer.Infer(ctx, input, d.options.Flags, needs, d.learned)
		if err != nil {
			return nil, err
		}
		described := t.withSchema(inferred)
		hasNewKinds, err := described.findChoosingKinds(ctx)
		if err != nil {
			return nil, err
		}
		if !hasNewKinds {
			return described, cmp.Or(described.refuseObjects(), described.bindTests())
		}
	}
}

// choosingColumns lists the columns that say which rows are used, and in which series: those of the conditions, and the keys.
func (t *Table) choosingColumns() []int {
	columns := slices.Clone(t.Keys)
	for _, c := range slices.Concat(t.dataset.options.Where, t.dataset.options.Keep) {
		columns = append(columns, c.Column(t.Schema))
	}
	return columns
}

// findChoosingKinds searches for the kinds of the choosingColumns that are empty in the probe.
// It reports whether any differs from the kind that was assumed.
func (t *Table) findChoosingKinds(ctx context.Context) (bool, error) {
	d := t.dataset
	if d.mode.isLive {
		return false, nil
	}
	return d.learned.FindKinds(ctx, sample{table: t}, t.inferred, d.options.Flags, t.choosingColumns())
}

// refuseObjects fails if one of the choosingColumns is a nested object. Such an object is a column of its own if some row has
// null in its place, but that column is null in the other rows too.
func (t *Table) refuseObjects() error {
	for _, column := range t.choosingColumns() {
		if !t.dataset.learned.IsKindGuessed(t.inferred, column) {
			continue
		}
		name := t.Schema.Columns[column].Name
		if fields := t.Schema.FieldsOf(name); len(fields) > 0 && t.dataset.format.name.Nests() {
			return fault.Usage(fmt.Sprintf("%s is an object; name one of its fields: %s", fault.Quote(name), fault.List(fields)))
		}
	}
	return nil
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
	column := c.Column(t.Schema)
	onlyAddedTime := table.Schema{Columns: []table.Column{{Name: table.AddedTime}}}
	namesAddedTime := t.Schema.Cadence != nil && column < 0 && c.Column(&onlyAddedTime) >= 0
	if namesAddedTime {
		return nil, c.Refuse(errors.New("the time of --rate is no column of the input (only --from and --to choose by it)"))
	}
	test, err := c.Bind(t.Schema)
	// A column without any cell so far is only assumed to be numeric. If the condition does not fit numbers, text is tried.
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

// comparedColumns lists the columns that --where compares with a value. Their kinds decide what those tests mean.
func (t *Table) comparedColumns() []int {
	var columns []int
	for _, test := range t.tests {
		if !test.IsPattern() {
			columns = append(columns, test.Column)
		}
	}
	return columns
}

// testedColumns lists the columns of those tests of --where and --keep for which isWanted is true.
func (t *Table) testedColumns(isWanted func(*condition.Test) bool) []int {
	var columns []int
	for _, test := range slices.Concat(t.tests, t.KeepTests) {
		if isWanted(test) {
			columns = append(columns, test.Column)
		}
	}
	return columns
}

func testsDates(test *condition.Test) bool { return test.Form == condition.Times }

func needsNumbers(test *condition.Test) bool { return test.NeedsNumbers }

// testsForSampling returns the tests that choose the rows from which some columns are inferred. It leaves out comparisons of
// those same columns: code=5 would hide the codes that are words, and so make the column look numeric.
func (t *Table) testsForSampling(columns []int) []*condition.Test {
	return slices.DeleteFunc(slices.Clone(t.tests), func(test *condition.Test) bool {
		return !test.IsPattern() && slices.Contains(columns, test.Column)
	})
}
