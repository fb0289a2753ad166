package commands

import (
	"cmp"
	"errors"
	"slices"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

func dedupeCommand() Command {
	return Command{
		Name: "dedupe", Alias: "dedup", Summary: "drop the rows that say nothing new", Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{"tsthin dedupe --by symbol ticks.csv", "Drop exact repeats; stop at two different rows with one time."},
			{"tsthin dedupe --unchanged --heartbeat 1m --by symbol ticks.csv", "Keep the ticks in which something moved, and at least one a minute."},
			{"tsthin dedupe --unchanged --emit changes --by symbol ticks.csv", "Say which columns moved."},
		},
		About: "Each row is compared with the last kept row of its series, and dropped if no compared column differs. " +
			"Numbers compare by their exact decimal value, null equals only null, and all else compares as text.",
		Memory: "a row or two for each series.",
		Flags: rowFlags(
			Flag{Name: "unchanged", Help: "leave the time out of the comparison"},
			Flag{Name: "ignore", Value: "COLS", Repeats: true, Help: "leave these columns out of the comparison"},
			Flag{Name: "values", Short: "y", Value: "COLS", Repeats: true, Help: "compare only these columns, and the time"},
			Flag{Name: "tolerance", Value: "X", Help: "with --unchanged: a number within X of the last kept one has not changed"},
			Flag{Name: "heartbeat", Value: "DURATION", Help: "with --unchanged: keep a row this long or longer after the last kept one"},
			Flag{Name: "keep-ends", Help: "with --unchanged: also keep the last row before each change, and of each series"},
			Flag{Name: "emit", Value: "rows|changes|changelog", Help: "write the kept rows (the default), with what changed, or as removes and adds"},
		),
		run: runDedupe,
	}
}

func runDedupe(c *call) error {
	base := algo.Dedupe{KeepEnds: c.has("keep-ends"), Emit: algo.Emit(cmp.Or(c.choice("emit"), "rows"))}
	if c.has("tolerance") {
		base.Tolerance = []byte(c.text("tolerance"))
		if n, ok := number.Parse(base.Tolerance); !ok || !number.IsFinite(n.Float) || n.Float < 0 {
			c.check("tolerance", errors.New("must be a number, zero or more"))
		}
	}
	job := pipeline.Job{Ordered: true, Layout: layout.Rows, Scope: pipeline.AllColumns}
	if c.has("values") {
		job.Scope = pipeline.NamedColumns
	}
	job.Plan = func(s *pipeline.Input) (*pipeline.Plan, error) {
		dedupe, task := base, &pipeline.Plan{Needs: algo.Needs{Canonical: true, Paired: !c.has("tolerance") && !c.has("null")}}
		task.Hints.KeepsAtOnce = dedupe.Emit == algo.EmitRows && !dedupe.KeepEnds
		task.Results.NamedBy = "the input"
		if err := c.planDedupe(s, task, &dedupe); err != nil {
			return nil, err
		}
		task.Needs.Repeats = func(a *table.Rows, i int, b *table.Rows, j int) bool { return algo.Agree(dedupe.Columns, a, i, b, j) }
		task.NewReducer = dedupe.NewReducer
		return task, nil
	}
	return c.runJob(job)
}

func (c *call) planDedupe(s *pipeline.Input, task *pipeline.Plan, dedupe *algo.Dedupe) error {
	ignored, ignoreErr := s.Find("--ignore", c.list("ignore"))
	named, valuesErr := s.Find("--values", c.list("values"))
	heartbeat, heartbeatErr := c.span(s, "heartbeat")
	if err := cmp.Or(ignoreErr, valuesErr, heartbeatErr); err != nil {
		return err
	}
	dedupe.ComparesTime = !c.has("unchanged") && slices.ContainsFunc(s.TimeColumns, func(column int) bool { return !slices.Contains(ignored, column) })
	for _, name := range []string{"tolerance", "heartbeat", "keep-ends"} {
		if c.has(name) && dedupe.ComparesTime {
			return fault.Usage(dashed(name) + " goes with --unchanged")
		}
	}
	if c.has("heartbeat") {
		dedupe.Heartbeat = max(heartbeat, 1)
	}
	for _, column := range s.Except(s.TimeColumns, s.Keys, ignored) {
		if own := s.Columns[column]; len(named) == 0 && !own.IsRowIndex() || slices.Contains(named, column) {
			compared := algo.Compared{Name: own.Name, Numeric: own.Kind == table.NumberColumn, Floats: -1}
			// Where Parquet inputs differ in a column's type, only its digits can be compared.
			if compared.Numeric && task.Needs.Paired && (own.Leaf != nil || s.Origin.Format != table.Parquet) {
				compared.Floats, task.Needs.Numbers = len(task.Needs.Numbers), append(task.Needs.Numbers, column)
			}
			task.Needs.Texts, dedupe.Columns = append(task.Needs.Texts, column), append(dedupe.Columns, compared)
		}
	}
	task.Results.Values = task.Needs.Texts
	operation := table.Column{Name: "_op", Kind: table.TextColumn}
	switch dedupe.Emit {
	case algo.EmitChanges:
		task.Results.Rest = []table.Column{operation, {Name: "_changed", Kind: table.TextColumn}}
	case algo.EmitChangelog:
		task.Results.Rest = []table.Column{operation}
	}
	return nil
}
