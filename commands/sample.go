package commands

import (
	"errors"
	"math"
	"slices"
	"strings"

	"tsthin/algo"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/sampling"
	"tsthin/windowing"
)

func init() {
	register(Command{
		Name:      "sample",
		Summary:   "take a repeatable subset of rows or files",
		Arguments: "(-n N | --first N | --last N | --step K | --fraction P) [flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin sample -n 50 --by device --per 1d fleet.csv",
				Effect: "Make a test fixture: 50 random rows per device and day.",
			},
			{
				Line:   "tsthin sample --fraction 50% --key device fleet.csv",
				Effect: "Keep all rows of about half of the devices, the same ones in every table.",
			},
			{
				Line:   "tsthin sample --files --first 1 --per 1d --list days/",
				Effect: "List one file per day.",
			},
		},
		About: `Rows are written unchanged and in input order. Chance depends only on --seed, the group and the row's number in
			its group, so a sample is the same in every format and release, and changing one day leaves the picks of the
			others alone.

			With --sampler and none of the five ways to sample, all rows of the chosen files are written.`,
		Memory:  "with -n or --last, the sample itself, within --memory, even under --invert; otherwise a counter for each group.",
		rank:    60,
		declare: newSample,
	})
}

type sampleCommand struct {
	*call
	closed      windowing.Edge
	methods     []*flags.Flag // the five ways to sample, such as -n and --first
	rule        sampling.Rule
	key         []string
	weight      string
	keep        keepFlags
	files, list bool
}

var fileTimes = []flags.Option[bool]{{Word: "data", Value: false}, {Word: "name", Value: true}}

func newSample(c *call) runner {
	cmd := &sampleCommand{call: c}
	rule := &cmd.rule
	random := cmd.addMethod(flags.Flag{
		Name: "n", Placeholder: "N", Value: flags.AtLeast(&rule.Random, 1), NotLive: flags.NeedsWholeInput,
		Help: "keep N of each group, at random",
	})
	cmd.addMethod(flags.Flag{
		Name: "first", Placeholder: "N", Value: flags.AtLeast(&rule.First, 1),
		Help: "keep the first N of each group",
	})
	cmd.addMethod(flags.Flag{
		Name: "last", Placeholder: "N", Value: flags.AtLeast(&rule.Last, 1), NotLive: flags.NeedsWholeInput,
		Help: "keep the last N of each group",
	})
	cmd.addMethod(flags.Flag{
		Name: "step", Placeholder: "K", Value: flags.AtLeast(&rule.Step, 1),
		Help: "keep every K-th of each group, starting with the first",
	})
	fraction := cmd.addMethod(flags.Flag{
		Name: "fraction", Placeholder: "P", Value: flags.Parsed(&rule.Fraction, parseFraction),
		Help: "keep each with this probability, such as 0.01 or 1%",
	})
	c.flags.Add(flags.Flag{
		Name: "key", Placeholder: "COLS", Value: flags.List(&cmd.key), Needs: fraction,
		Help: "with --fraction: let the text of these columns decide",
	})
	c.flags.Add(flags.Flag{
		Name: "weight", Placeholder: "COL", Value: flags.Text(&cmd.weight), Needs: random,
		Help: "with -n: a row's chance is in proportion to this column, and none if that is 0 or null",
	})
	c.flags.Add(flags.Flag{Name: "invert", Value: flags.Switch(&rule.Invert), Help: "write what is not chosen instead"})
	cmd.keep.declare(c)
	per := c.flags.Add(flags.Flag{
		Name: "per", Placeholder: "DURATION", Value: flags.Period(&rule.Per),
		Help: "make a group of each such period",
	})
	addClosedFlag(&c.flags, &cmd.closed, per)
	c.flags.Add(flags.Flag{
		Name: "seed", Placeholder: "N", Value: flags.AtLeast(&rule.Seed, math.MinInt64),
		Help: "choose another random sample (default: 0)",
	})
	files := c.flags.Add(flags.Flag{Name: "files", Value: flags.Switch(&cmd.files), Help: "sample whole files instead of rows"})
	c.flags.Add(flags.Flag{
		Name: "list", Value: flags.Switch(&cmd.list),
		Help: "with --files or --sampler: write the files' paths instead of their rows",
	})
	c.flags.Add(flags.Flag{
		Name: "time-from", Value: flags.Options(&rule.TimeFromName, fileTimes), Needs: files,
		Help: "with --files: a file's time is its greatest (the default), or the last date in its path",
	})
	c.addRowFlags()
	return cmd
}

func (cmd *sampleCommand) addMethod(declaration flags.Flag) *flags.Flag {
	method := cmd.flags.Add(declaration)
	cmd.methods = append(cmd.methods, method)
	return method
}

func parseFraction(text string) (float64, error) {
	fraction, err := flags.ParseShare(text)
	if err == nil && fraction == 0 {
		return 0, errors.New("must be more than zero")
	}
	return fraction, err
}

// usesOnlySampler reports whether --sampler is given without any flag that samples further.
func (cmd *sampleCommand) usesOnlySampler() bool {
	hasOwnRule := cmd.files || cmd.rule.Invert || cmd.rule.Per != nil || slices.ContainsFunc(cmd.methods, (*flags.Flag).IsGiven)
	return cmd.sampler != "" && !hasOwnRule
}

func (cmd *sampleCommand) checkFlags() error {
	if cmd.list && cmd.shared.Shard.Count > 0 {
		return fault.Usage("--list cannot go with --shard, which divides rows")
	}
	if cmd.files && cmd.weight != "" {
		return fault.Usage("--files cannot go with --weight, which weighs rows")
	}
	if cmd.keep.isGiven() && (cmd.files || cmd.usesOnlySampler()) {
		return cmd.keep.refuse("adds to a sample of rows, and this is one of whole files")
	}
	if cmd.usesOnlySampler() {
		return nil
	}
	if err := cmd.requireOne(cmd.methods...); err != nil {
		return err
	}
	if cmd.list && !cmd.files {
		return fault.Usage("--list goes with --files, or with --sampler alone")
	}
	return nil
}

func (cmd *sampleCommand) run() error {
	if err := cmd.checkFlags(); err != nil {
		return err
	}
	if cmd.rule.Per != nil {
		cmd.rule.Per = new(cmd.rule.Per.Closed(cmd.closed))
	}
	cmd.rule.ByKey = len(cmd.key) > 0
	if !cmd.files && !cmd.usesOnlySampler() {
		return cmd.runJob(pipeline.Job{NeedsTime: cmd.rule.Per != nil, Layout: layout.Rows, Plan: cmd.planRows})
	}
	o, err := cmd.chosenFiles()
	switch {
	case err != nil:
		return err
	case cmd.list:
		return cmd.listFiles(o)
	}
	return pipeline.Run(cmd.ctx, o, keepAllJob())
}

// chosenFiles returns the options for a run on the files that --sampler and --files choose.
func (cmd *sampleCommand) chosenFiles() (pipeline.Options, error) {
	if !cmd.files {
		return cmd.findWantedInputs(cmd.arguments, narrowing{})
	}
	o, err := cmd.findIntactInputs(cmd.arguments)
	if err != nil {
		return o, err
	}
	rule := cmd.rule
	rule.Zone = cmd.zone()
	rule.By, err = cmd.expandColumnLists(o, "--by", o.Read.Keys)
	if err != nil {
		return o, err
	}
	rule.Key, err = cmd.expandColumnLists(o, "--key", cmd.key)
	if err != nil {
		return o, err
	}
	err = cmd.narrowInputs(&o, narrowing{rule: &rule})
	return o, err
}

func (cmd *sampleCommand) listFiles(o pipeline.Options) error {
	var list strings.Builder
	for _, file := range o.Inputs.Files {
		path := file.Path
		if o.Write.IsTerminal {
			path = fault.Printable(path)
		}
		list.WriteString(path + "\n")
	}
	if len(o.Notes) > 0 && !o.Quiet {
		pipeline.Say(o, strings.Join(o.Notes, "; "))
	}
	return cmd.deliver(o, o.Write.Path, []byte(list.String()))
}

func (cmd *sampleCommand) planRows(input *pipeline.Input) (*pipeline.Plan, error) {
	const maxCountedPicks = 1 << 20
	rule := &cmd.rule
	key, err := input.Find("--key", cmd.key)
	if err != nil {
		return nil, err
	}
	weight, err := cmd.weightColumn(input)
	if err != nil {
		return nil, err
	}
	rows := sampling.Rows{Method: rule.Method, Axis: input.Axis, KeyColumns: len(key), Weighted: len(weight) > 0}
	if rule.Per != nil {
		rows.Per, err = rule.Per.Grid(input.Axis)
		if err != nil {
			return nil, err
		}
	}
	// --keep may force any later row. Under --on-duplicate, a later row may come first once the rows are sorted.
	laterRowsMayMatter := cmd.keep.isGiven() || cmd.shared.Policy != ""
	hasOneGroup := len(input.Keys) == 0 && rule.Per == nil
	rows.MayStopEarly = hasOneGroup && !laterRowsMayMatter
	// With the number of rows, -n and --last can choose their rows in advance. A Parquet file states that number,
	// so only the pages with a chosen row have to be decoded.
	needsOnlyCount := rows.Size() > 0 && rows.Size() <= maxCountedPicks && !rows.Weighted && !rule.Invert
	rows.Counted = hasOneGroup && !laterRowsMayMatter && input.Origin.Format == table.Parquet && needsOnlyCount
	plan := &pipeline.Plan{
		Needs:      algo.Needs{Numbers: weight, Weights: rows.Weighted, Texts: key, Counts: rows.Counted, SettledMarks: !rule.Invert},
		Hints:      algo.Hints{FewRecords: !rule.Invert, DecidesInFeed: rows.Size() == 0},
		NewReducer: rows.NewReducer,
	}
	return plan, cmd.keep.addTo(plan, input, rule.Per != nil)
}

// weightColumn returns the column of --weight as a list of one, or nil without that flag.
func (cmd *sampleCommand) weightColumn(input *pipeline.Input) ([]int, error) {
	if cmd.weight == "" {
		return nil, nil
	}
	columns, err := input.Find("--weight", []string{cmd.weight})
	switch {
	case err != nil:
		return nil, err
	case len(columns) > 1:
		return nil, fault.Usage("--weight takes one column, not " + fault.List(input.Names(columns)))
	case input.Columns[columns[0]].Kind == table.TimeColumn:
		return nil, fault.Usage("--weight: " + fault.List(input.Names(columns)) + " holds date-times, not numbers")
	}
	return columns, nil
}
