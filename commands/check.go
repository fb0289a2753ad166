package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tsthin/algo"
	"tsthin/algo/measure"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/report"
	"tsthin/internal/fault"
	"tsthin/internal/table"
)

func init() {
	register(Command{
		Name:      "check",
		Summary:   "report duplicates, disorder, gaps and bad rows; a gate for CI",
		Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin check --by device fleet.csv",
				Effect: "Fail if any device has a repeated time, steps back, or has a bad row.",
			},
			{
				Line:   "tsthin check --gap 10m --fail-on none --json sensor.csv",
				Effect: "Only report, with the outages, as JSON.",
			},
		},
		About: `check reads everything, past any bad row, and reports each finding with its first lines and the command that
			would mend it. It also gives each column's type, nulls and range, and verifies a folder against its
			_manifest.json. The exit status is 1 if it finds anything that --fail-on lists. An input with no rows fails too,
			unless --fail-on is none.`,
		Memory:  "a row for each series. Input that steps back is read again and sorted, within --memory.",
		rank:    80,
		declare: newCheck,
	})
}

type checkCommand struct {
	*call
	gap    flags.Duration
	gates  []string // the findings that --fail-on lists
	asJSON bool

	// backwardSteps comes from the attempt that reads the rows in input order.
	// It is kept here for the next attempt, which reads sorted rows and so sees no step back.
	backwardSteps measure.Finding

	result report.Check
}

func newCheck(c *call) runner {
	cmd := &checkCommand{call: c, gates: report.DefaultGates}
	c.flags.Add(flags.Flag{
		Name: "gap", Placeholder: "DURATION", Value: flags.Length(&cmd.gap),
		Help: "count the steps that are longer than this, also from --from and to --to",
	})
	c.flags.Add(flags.Flag{
		Name: "fail-on", Placeholder: "LIST", Value: flags.ParsedList(&cmd.gates, parseGates),
		Help: "any of duplicates, order, gaps, bad-rows, empty (these by default), nulls and non-finite; or none",
	})
	c.flags.Add(flags.Flag{Name: "json", Value: flags.Switch(&cmd.asJSON), Help: "report as JSON"})
	c.addValuesFlag("columns that must be numeric, whatever they look like")
	by := c.addKeyFlag()
	c.addShardFlag(by)
	c.addTimeReadingFlags()
	c.addTimelessFlags()
	c.addRangeFlags()
	c.addFormatFlags()
	c.addFileFlags()
	c.addRunFlags()
	return cmd
}

func parseGates(lists []string) ([]string, error) {
	names := splitNames(lists)
	var gates []string
	for _, name := range names {
		gate := strings.ToLower(strings.TrimSpace(name))
		if gate == "none" && len(names) == 1 {
			return nil, nil
		}
		if !slices.Contains(report.Gates, gate) {
			known := strings.Join(report.Gates, ", ")
			return nil, fault.Usage(fmt.Sprintf("--fail-on %s must be a list of %s; or none alone", fault.Quote(name), known))
		}
		gates = append(gates, gate)
	}
	return gates, nil
}

func (cmd *checkCommand) run() error {
	// Unlike other commands, check accepts a damaged folder, so that it can report the damage.
	o, err := cmd.findAllInputs(cmd.arguments)
	if err != nil {
		return err
	}
	if err := cmd.narrowInputs(&o, narrowing{}); err != nil {
		return err
	}
	cmd.result.Arguments = cmd.inputArguments()
	cmd.result.Mismatches, err = report.Mismatches(o.Read.Store, o.Inputs)
	if err != nil {
		return err
	}
	if err := cmd.readRows(o); err != nil {
		return err
	}
	failed := cmd.result.Judge(cmd.gates)
	if err := cmd.deliver(o, "", report.Spell(&cmd.result, cmd.asJSON)); err != nil {
		return err
	}
	if len(failed) > 0 {
		return fault.Found("check failed on " + strings.Join(failed, ", "))
	}
	return nil
}

// inputArguments spells the flags and inputs that another command needs to read the same rows.
// The report appends them to the commands that it suggests.
func (cmd *checkCommand) inputArguments() string {
	var words []string
	for _, f := range cmd.flags.Given() {
		if !f.DescribesInput {
			continue
		}
		if f.IsSwitch() {
			words = append(words, f.String())
		}
		for _, text := range f.Texts() {
			words = append(words, f.String(), fault.Argument(text))
		}
	}
	for _, input := range cmd.arguments {
		words = append(words, fault.Argument(input))
	}
	return strings.Join(words, " ")
}

func (cmd *checkCommand) readRows(o pipeline.Options) error {
	o.SkipBad = true
	err := pipeline.Run(cmd.ctx, o, pipeline.Job{NeedsTime: true, Scope: pipeline.AllColumns, Plan: cmd.plan})
	switch {
	case errors.Is(err, pipeline.ErrEmpty):
		cmd.result.Empty = true
		return nil
	case err != nil && fault.KindOf(err) == fault.KindData && len(cmd.result.Mismatches) > 0:
		return nil // A chunk that is damaged may well be unreadable, and the report names it.
	}
	return err
}

func (cmd *checkCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	check := &measure.Check{Gap: measure.NoGaps, From: input.From, To: input.To}
	if cmd.gap.IsGiven() {
		gap, err := cmd.gap.Ticks(input.Axis)
		if err != nil {
			return nil, err
		}
		check.Gap = gap
	}
	measured := report.Measured{Input: input, Columns: input.Except(input.TimeColumns), LooksForGaps: cmd.gap.IsGiven()}
	plan := &pipeline.Plan{Needs: algo.Needs{Rereads: true}, NewReducer: check.NewReducer, ReportsBadRows: true}
	if !input.Sorted {
		cmd.backwardSteps = measure.Finding{}
	}
	for _, column := range measured.Columns {
		needed := needColumn(&plan.Needs, column, input.Columns[column].Kind != table.NumberColumn)
		check.Columns = append(check.Columns, measure.Column{Column: needed, IsKey: slices.Contains(input.Keys, column)})
	}
	plan.Done = func(outcome pipeline.Outcome) error {
		measured.Findings = check.Findings()
		return cmd.conclude(measured, outcome)
	}
	return plan, nil
}

// conclude fills the report. If a series steps back, it asks for a restart instead,
// since duplicates and gaps can be found only in sorted rows.
func (cmd *checkCommand) conclude(measured report.Measured, outcome pipeline.Outcome) error {
	findings := measured.Findings
	if findings.Backward.Count > 0 {
		cmd.backwardSteps = findings.Backward
		return &pipeline.Restart{Reason: pipeline.SortWanted}
	}
	findings.Backward = cmd.backwardSteps
	measured.BadRows = outcome.Skipped
	cmd.result.Fill(measured)
	cmd.result.Empty = outcome.RowsIn == 0
	var err error
	cmd.result.Remedies, err = outcome.Remedies(findings.Violations())
	return err
}
