package commands

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tsthin/algo"
	"tsthin/algo/measure"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/report"
	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/table"
	"tsthin/readers/discover"
)

func checkCommand() Command {
	return Command{
		Name: "check", Summary: "report duplicates, disorder, gaps and bad rows; a gate for CI", Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{"tsthin check --by device fleet.csv", "Fail if any device has a repeated time, steps back, or has a bad row."},
			{"tsthin check --gap 10m --fail-on none --json sensor.csv", "Only report, with the outages, as JSON."},
		},
		About: "check reads everything, past any bad row, and reports each finding with its first lines and the command that would mend it. " +
			"It also gives each column's type, nulls and range, and verifies a folder against its _manifest.json. " +
			"The exit status is 1 if it finds anything that --fail-on lists. An input with no rows fails too, unless --fail-on is none.",
		Memory: "a row for each series. Input that steps back is read again and sorted, within --memory.",
		Flags: slices.Concat(grouped("Options",
			Flag{Name: "gap", Value: "DURATION", Help: "count the steps that are longer than this, also from --from and to --to"},
			Flag{Name: "fail-on", Value: "LIST", Repeats: true, Help: "any of duplicates, order, gaps, bad-rows, empty (these by default), nulls and non-finite; or none"},
			Flag{Name: "json", Help: "report as JSON"},
			Flag{Name: "values", Short: "y", Value: "COLS", Repeats: true, Help: "columns that must be numeric, whatever they look like"},
		), keyFlags(), shardFlags(), timeFlags(), without(inputFlags(), "on-bad-row"), samplerFlags(), runFlags()),
		run: runCheck,
	}
}

func (c *call) failOn() []string {
	if !c.has("fail-on") {
		return report.DefaultGates
	}
	gates := c.names("fail-on")
	for i, gate := range gates {
		if gates[i] = strings.ToLower(strings.TrimSpace(gate)); !slices.Contains(report.Gates, gates[i]) && (gates[i] != "none" || len(gates) > 1) {
			c.refuse(fmt.Sprintf("--fail-on %s must be a list of %s; or none alone", fault.Quote(gate), strings.Join(report.Gates, ", ")))
		}
	}
	return slices.DeleteFunc(gates, func(gate string) bool { return gate == "none" })
}

func runCheck(c *call) error {
	gates, o := c.failOn(), c.options()
	if err := c.inputs(&o, c.parsed.Args().Slice()); err != nil {
		return err
	}
	result := report.Check{Arguments: c.sameInput()}
	var err error
	if result.Mismatches, err = c.verifyManifests(o.Inputs); err != nil {
		return err
	}
	o.SkipBad = true
	err = pipeline.Run(c.ctx, o, c.checkJob(&result))
	switch {
	case errors.Is(err, pipeline.ErrEmpty):
		result.Empty = true
	// A chunk that is damaged may well be unreadable.
	case len(result.Mismatches) > 0 && err != nil && fault.KindOf(err) == fault.KindData:
	case err != nil:
		return err
	}
	failed := result.Judge(gates)
	content := result.Text()
	if c.has("json") {
		content = result.JSON()
	}
	if err := c.deliver(o, "", content); err != nil || len(failed) == 0 {
		return err
	}
	return fault.Found("check failed on " + strings.Join(failed, ", "))
}

// sameInput spells the flags and inputs that a mending command has to repeat.
func (c *call) sameInput() string {
	var words []string
	for _, f := range c.command.Flags {
		if c.has(f.Name) && f.Value == "" && f.Group != "Options" && f.Group != "Run" {
			words = append(words, dashed(f.Name))
		}
		for _, value := range c.list(f.Name) {
			if f.Group != "Options" && f.Group != "Run" {
				words = append(words, dashed(f.Name), fault.Argument(value))
			}
		}
	}
	for _, input := range c.parsed.Args().Slice() {
		words = append(words, fault.Argument(input))
	}
	return strings.Join(words, " ")
}

func (c *call) checkJob(result *report.Check) pipeline.Job {
	// An input that steps back takes a second attempt, which adds to what the first has found.
	var check *measure.Check
	var bad report.BadRows
	return pipeline.Job{NeedsTime: true, Scope: pipeline.AllColumns, Plan: func(s *pipeline.Input) (*pipeline.Plan, error) {
		task := &pipeline.Plan{Needs: algo.Needs{Rereads: true, OneLane: true}}
		checked := s.Except(s.TimeColumns)
		var columns []algo.Column
		for _, column := range checked {
			columns = append(columns, addColumn(task, column, s.Columns[column].Kind != table.NumberColumn))
		}
		task.OnBadRow = func(table.BadRow) {}
		if !s.Sorted {
			check = &measure.Check{Columns: columns, Gap: -1, From: s.From, To: s.To}
			bad = report.BadRows{}
			task.OnBadRow = func(row table.BadRow) { bad.Add(s, row) }
		}
		task.NewReducer = func(lane *algo.Lane) algo.Reducer {
			check.Start(s.Sorted)
			return algo.EachSeries(func(id int32) algo.SeriesReducer { return check.New(lane.Series.Key(id)) })
		}
		task.Done = func(outcome pipeline.Outcome) error {
			if check.NeedsSorting() {
				return &pipeline.Restart{Reason: pipeline.OutOfOrder}
			}
			result.Fill(s, check, checked, bad)
			result.Empty = outcome.RowsIn == 0
			var err error
			result.Remedies, err = outcome.Remedies(check.Clashes())
			return err
		}
		var err error
		if c.has("gap") {
			check.Gap, err = c.span(s, "gap")
		}
		return task, err
	}}
}

// verifyManifests lists how the folders differ from their manifests.
func (c *call) verifyManifests(inputs discover.Inputs) (mismatches []string, err error) {
	for _, folder := range inputs.Folders {
		m, err := manifest.Read(c.FS, filepath.Join(folder.Path, manifest.Name))
		switch {
		case err != nil && fault.KindOf(err) != fault.KindData:
			return nil, err
		case err != nil:
			mismatches = append(mismatches, err.Error())
		}
		if m == nil {
			continue
		}
		listed := map[string]bool{}
		for _, file := range m.Files {
			problem, err := file.Mismatch(c.FS, folder.Path)
			if listed[file.Path] = true; err != nil {
				return nil, err
			} else if problem != "" {
				mismatches = append(mismatches, filepath.Join(folder.Path, file.Path)+" "+problem)
			}
		}
		for _, in := range slices.Concat(inputs.Files, inputs.Unchosen) {
			if in.Folder == folder.Path && !listed[in.Relative()] {
				mismatches = append(mismatches, in.Path+" is not in the manifest")
			}
		}
	}
	return mismatches, nil
}
