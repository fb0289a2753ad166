package commands

import (
	"slices"

	"tsthin/algo"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/table"
)

func init() {
	register(Command{
		Name:      "dedupe",
		Alias:     "dedup",
		Summary:   "drop the rows that say nothing new",
		Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin dedupe --by symbol ticks.csv",
				Effect: "Drop exact repeats; stop at two different rows with one time.",
			},
			{
				Line:   "tsthin dedupe --unchanged --heartbeat 1m --by symbol ticks.csv",
				Effect: "Keep the ticks in which something moved, and at least one a minute.",
			},
			{
				Line:   "tsthin dedupe --unchanged --emit changes --by symbol ticks.csv",
				Effect: "Say which columns moved.",
			},
		},
		About: `Each row is compared with the last kept row of its series, and dropped if no compared column differs. Numbers
			compare by their exact decimal value, null equals only null, and all else compares as text.`,
		Memory:  "a row or two for each series.",
		rank:    50,
		declare: newDedupe,
	})
}

type dedupeCommand struct {
	*call
	settings   algo.Dedupe // only the settings that do not depend on the input
	unchanged  bool
	ignore     []string
	heartbeat  flags.Duration
	tolerances flags.Amounts
	keep       keepFlags

	unchangedFlag *flags.Flag
	// needUnchanged lists the flags that are refused unless --unchanged or --ignore leaves the time out of the comparison.
	needUnchanged []*flags.Flag
}

func newDedupe(c *call) runner {
	cmd := &dedupeCommand{call: c, settings: algo.Dedupe{Emit: algo.EmitRows}}
	cmd.unchangedFlag = c.flags.Add(flags.Flag{
		Name: "unchanged", Value: flags.Switch(&cmd.unchanged),
		Help: "leave the time out of the comparison",
	})
	c.flags.Add(flags.Flag{
		Name: "ignore", Placeholder: "COLS", Value: flags.List(&cmd.ignore),
		Help: "leave these columns out of the comparison",
	})
	c.addValuesFlag("compare only these columns, and the time")
	cmd.needUnchanged = []*flags.Flag{
		c.flags.Add(flags.Flag{
			Name: "tolerance", Placeholder: "[COL=]X", Value: flags.PerColumn(&cmd.tolerances),
			Help: "with --unchanged: a number within X of the last kept one has not changed; COL=X is for that column, and may repeat",
		}),
		c.flags.Add(flags.Flag{
			Name: "heartbeat", Placeholder: "DURATION", Value: flags.Length(&cmd.heartbeat),
			Help: "with --unchanged: keep a row this long or longer after the last kept one",
		}),
		c.flags.Add(flags.Flag{
			Name: "keep-ends", Value: flags.Switch(&cmd.settings.KeepEnds),
			Help: "with --unchanged: also keep the last row before each change, and of each series",
		}),
	}
	c.flags.Add(flags.Flag{
		Name: "emit", Value: flags.Choice(&cmd.settings.Emit, algo.EmitRows, algo.EmitChanges, algo.EmitChangelog),
		Help: "write the kept rows (the default), with what changed, or as removes and adds",
	})
	cmd.keep.declare(c)
	c.addRowFlags()
	return cmd
}

func (cmd *dedupeCommand) run() error {
	if cmd.keep.isGiven() && cmd.settings.Emit != algo.EmitRows {
		return cmd.keep.refuse("goes with --emit rows, since the rows that it adds are no changes")
	}
	return cmd.runJob(pipeline.Job{Ordered: true, Layout: layout.Rows, Scope: cmd.scope(pipeline.AllColumns), Plan: cmd.plan})
}

func (cmd *dedupeCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	ignored, err := cmd.ignoredColumns(input)
	if err != nil {
		return nil, err
	}
	compared, err := cmd.comparedColumns(input, ignored)
	if err != nil {
		return nil, err
	}
	dedupe := cmd.settings
	if err := cmd.planTime(&dedupe, input, ignored); err != nil {
		return nil, err
	}
	numeric := input.OfKind(table.NumberColumn, compared)
	tolerances, err := cmd.tolerances.Resolve(input.Schema, numeric, "numeric column that is compared")
	if err != nil {
		return nil, err
	}
	isPaired := !cmd.tolerances.HasPlain() && len(cmd.shared.Read.Nulls) == 0
	plan := &pipeline.Plan{
		Needs:   algo.Needs{Texts: compared, Canonical: true, Paired: isPaired},
		Hints:   algo.Hints{DecidesInFeed: dedupe.Emit == algo.EmitRows && !dedupe.KeepEnds},
		Results: layout.Results{Values: compared, Rest: emittedColumns(dedupe.Emit), NamedBy: "the input"},
	}
	for _, column := range compared {
		dedupe.Columns = append(dedupe.Columns, planComparison(input, &plan.Needs, column, tolerances[column].Digits))
	}
	plan.Needs.RowsAgree = func(a *table.Rows, i int, b *table.Rows, j int) bool { return algo.Agree(dedupe.Columns, a, i, b, j) }
	plan.NewReducer = dedupe.NewReducer
	return plan, cmd.keep.addTo(plan, input, rowsHaveTimes)
}

// ignoredColumns returns the columns of --ignore. The time that --rate adds has the index len(input.Columns).
func (cmd *dedupeCommand) ignoredColumns(input *pipeline.Input) ([]int, error) {
	if input.Cadence == nil {
		return input.Find("--ignore", cmd.ignore)
	}
	withTime := table.Schema{Columns: append(slices.Clone(input.Columns), table.Column{Name: table.AddedTime})}
	return withTime.Find("--ignore", cmd.ignore)
}

// comparedColumns returns the columns of --values. Without that flag, it returns all selected columns except a row index.
// It never returns the time, a key or an ignored column.
func (cmd *dedupeCommand) comparedColumns(input *pipeline.Input, ignored []int) ([]int, error) {
	named, err := cmd.namedValues(input)
	isLeftOut := func(column int) bool {
		if slices.Contains(ignored, column) {
			return true
		}
		if len(named) > 0 {
			return !slices.Contains(named, column)
		}
		return input.Columns[column].IsRowIndex() || !input.IsSelected(column)
	}
	return slices.DeleteFunc(input.Except(input.TimeColumns, input.Keys), isLeftOut), err
}

// planTime settles whether the time is compared, and the heartbeat.
func (cmd *dedupeCommand) planTime(dedupe *algo.Dedupe, input *pipeline.Input, ignored []int) error {
	heartbeat, err := cmd.heartbeat.Ticks(input.Axis)
	if err != nil {
		return err
	}
	if cmd.heartbeat.IsGiven() {
		dedupe.Heartbeat = max(heartbeat, 1) // Zero would mean none.
	}
	isCompared := func(column int) bool { return !slices.Contains(ignored, column) }
	comparesAddedTime := input.Cadence != nil && isCompared(len(input.Columns))
	dedupe.ComparesTime = !cmd.unchanged && (comparesAddedTime || slices.ContainsFunc(input.TimeColumns, isCompared))
	for _, f := range cmd.needUnchanged {
		if dedupe.ComparesTime && f.IsGiven() {
			return f.RefuseWithout(cmd.unchangedFlag)
		}
	}
	return nil
}

// planComparison says how one column is compared. Where it can, it asks for the column as floats too,
// so that most cells can be compared without looking at their digits.
func planComparison(input *pipeline.Input, needs *algo.Needs, index int, tolerance []byte) algo.Compared {
	column := input.Columns[index]
	compared := algo.Compared{Name: column.Name, Numeric: column.Kind == table.NumberColumn, Floats: -1, Tolerance: tolerance}
	// Where Parquet inputs differ in a column's type, only its digits can be compared.
	hasOneType := column.Leaf != nil || input.Origin.Format != table.Parquet
	if compared.Numeric && needs.Paired && hasOneType && tolerance == nil {
		compared.Floats = needColumn(needs, index, false).Index
	}
	return compared
}

// emittedColumns returns the columns that --emit adds after the input's own.
func emittedColumns(emit algo.Emit) []table.Column {
	operation := table.Column{Name: "_op", Kind: table.TextColumn}
	switch emit {
	case algo.EmitChanges:
		return []table.Column{operation, {Name: "_changed", Kind: table.TextColumn}}
	case algo.EmitChangelog:
		return []table.Column{operation}
	}
	return nil
}
