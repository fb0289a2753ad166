package commands

import (
	"cmp"
	"fmt"
	"slices"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// What lttb, m4 and minmax share: they keep some of each value column's points.

func pointFlags(own ...Flag) []Flag {
	return rowFlags(slices.Concat(own, windowFlags(), []Flag{
		valuesFlag(),
		{Name: "gap", Value: "DURATION", Help: "also keep the rows around each step longer than this, so that outages show"},
		{Name: "layout", Value: "rows|long|windows", Help: "write the kept rows (the default), a row per point, or a table of windows"},
	})...)
}

// shape reads the window flags. It is nil without --size.
func (c *call) shape() *windowing.Spec {
	if c.needs("size", "slide", "origin"); !c.has("size") {
		return nil
	}
	shape, err := windowing.ParseSpec(c.text("size"), c.text("slide"), c.text("origin"))
	c.fail(err)
	return &shape
}

// valueColumns returns the columns of --values, or else the numeric ones but for time, keys and labels.
func (c *call) valueColumns(s *pipeline.Input) ([]int, error) {
	values, err := s.Find("--values", c.list("values"))
	if err != nil || len(values) > 0 {
		return values, cmp.Or(err, refuseRoles(s, "--values", values))
	}
	values = s.OfKind(table.NumberColumn, s.Measured(s.Except(s.TimeColumns, s.Keys)))
	if len(values) == 0 {
		// A JSON key may yet appear.
		return nil, table.UnknownColumn(fmt.Sprintf("there is no numeric column beside the time, the keys and ids among %s; name one with --values", fault.List(s.Names(s.All()))))
	}
	return values, nil
}

func refuseRoles(s *pipeline.Input, flag string, columns []int) error {
	for _, column := range columns {
		if name := fault.Quote(s.Columns[column].Name); slices.Contains(s.TimeColumns, column) {
			return fault.Usage(fmt.Sprintf("%s: %s is the time column (--time chooses another, and --no-time none)", flag, name))
		} else if slices.Contains(s.Keys, column) {
			return fault.Usage(fmt.Sprintf("%s: %s is a key of --by", flag, name))
		}
	}
	return nil
}

// addColumn asks the reader for a column as numbers or, if it is text, as that.
func addColumn(task *pipeline.Plan, column int, isText bool) algo.Column {
	list := &task.Needs.Numbers
	if isText {
		list = &task.Needs.Texts
	}
	if !slices.Contains(*list, column) {
		*list = append(*list, column)
	}
	return algo.Column{Index: slices.Index(*list, column), IsText: isText}
}

// pointAlgorithm is how one of these commands differs from the others.
type pointAlgorithm struct {
	numbersOnly bool
	// plan completes the task, and returns what starts each attempt.
	plan func(*pipeline.Input, *pipeline.Plan) (startPoints, error)
}

type startPoints func(*algo.Lane, []algo.Column) algo.Reducer

func (c *call) layout() layout.Kind { return layout.Kind(cmp.Or(c.choice("layout"), "rows")) }

func (c *call) runPoints(algorithm pointAlgorithm) error {
	job := pipeline.Job{Ordered: true, Layout: c.layout(), Scope: pipeline.NumericColumns}
	switch {
	case c.has("gap") && job.Layout != layout.Rows:
		c.refuse("--gap goes with --layout rows")
	case c.has("values"):
		job.Scope = pipeline.NamedColumns
	case job.Layout == layout.Windows:
		job.Scope = pipeline.AllColumns
	}
	job.Plan = func(s *pipeline.Input) (*pipeline.Plan, error) {
		task := &pipeline.Plan{Results: layout.Results{Picks: true, NamedBy: "--values and --by"}}
		var err error
		if task.Results.Values, err = c.pointColumns(s, job.Scope == pipeline.AllColumns, algorithm.numbersOnly); err != nil {
			return nil, err
		}
		var columns []algo.Column
		for _, column := range task.Results.Values {
			columns = append(columns, addColumn(task, column, s.Columns[column].Kind == table.TextColumn))
		}
		gap, err := c.span(s, "gap")
		if err != nil {
			return nil, err
		}
		start, err := algorithm.plan(s, task)
		if c.has("gap") {
			task.Hints.Windows = nil
		}
		keepsGaps := c.has("gap")
		task.NewReducer = func(lane *algo.Lane) algo.Reducer {
			if !keepsGaps {
				return start(lane, columns)
			}
			return algo.Both{start(lane, columns), algo.Gaps{Columns: columns, Step: gap}.NewReducer(lane)}
		}
		return task, err
	}
	return c.runJob(job)
}

func (c *call) pointColumns(s *pipeline.Input, all, numbersOnly bool) ([]int, error) {
	others := s.Measured(s.Except(s.TimeColumns, s.Keys))
	if !all || len(others) == 0 {
		return c.valueColumns(s)
	}
	rest := s.Measured(s.Except(s.TimeColumns, s.Keys, s.OfKind(table.NumberColumn, others)))
	if numbersOnly && len(rest) > 0 {
		return nil, fault.Usage(fmt.Sprintf("--layout windows takes every column, and %s cannot reduce %s; name the numeric ones with --values",
			c.command.Name, fault.List(s.Names(rest))))
	}
	return others, nil
}

// span reads a flag that is a length of time. It is zero if the flag is not given.
func (c *call) span(s *pipeline.Input, name string) (int64, error) {
	if !c.has(name) {
		return 0, nil
	}
	ticks, err := s.Axis.Span(c.text(name))
	if err != nil {
		return 0, windowing.FlagError(dashed(name), c.text(name), err)
	}
	return ticks, nil
}
