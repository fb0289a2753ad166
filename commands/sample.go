package commands

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/sampling"
	"tsthin/windowing"
)

func sampleCommand() Command {
	return Command{
		Name: "sample", Summary: "take a repeatable subset of rows or files", Arguments: "(-n N | --first N | --step K | --fraction P) [flags] [INPUT...]",
		Examples: []Example{
			{"tsthin sample -n 50 --by device --per 1d fleet.csv", "Make a test fixture: 50 random rows per device and day."},
			{"tsthin sample --fraction 50% --key device fleet.csv", "Keep all rows of about half of the devices, the same ones in every table."},
			{"tsthin sample --files --first 1 --per 1d --list days/", "List one file per day."},
		},
		About: "Rows are written unchanged and in input order. Chance depends only on --seed, the group and the row's number in its group, " +
			"so a sample is the same in every format and release, and changing one day leaves the picks of the others alone.\n\n" +
			"With --sampler and none of the four ways to sample, all rows of the chosen files are written.",
		Memory: "with -n, the sample itself, within --memory; otherwise a counter for each group.",
		Flags: rowFlags(
			Flag{Name: "n", Value: "N", Help: "keep N of each group, at random"},
			Flag{Name: "first", Value: "N", Help: "keep the first N of each group"},
			Flag{Name: "step", Value: "K", Help: "keep every K-th of each group, starting with the first"},
			Flag{Name: "fraction", Value: "P", Help: "keep each with this probability, such as 0.01 or 1%"},
			Flag{Name: "key", Value: "COLS", Repeats: true, Help: "with --fraction: let the text of these columns decide"},
			Flag{Name: "per", Value: "DURATION", Help: "make a group of each such period"},
			Flag{Name: "seed", Value: "N", Help: "choose another random sample (default: 0)"},
			Flag{Name: "files", Help: "sample whole files instead of rows"},
			Flag{Name: "list", Help: "with --files or --sampler: write the files' paths instead of their rows"},
			Flag{Name: "time-from", Value: "data|name", Help: "with --files: a file's time is its greatest (the default), or the last date in its path"},
		),
		run: runSample,
	}
}

// share reads a number from 0 to 1, or a percentage.
func (c *call) share(name string) float64 {
	text := c.text(name)
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		text = percent + "e-2"
	}
	n, ok := number.Parse([]byte(text))
	if c.has(name) && (!ok || !(n.Float >= 0 && n.Float <= 1)) {
		c.check(name, errors.New("must be from 0 to 1, or from 0% to 100%"))
	}
	return n.Float
}

// sampleRule is nil if a named sampler does all the sampling.
func (c *call) sampleRule() *sampling.Rule {
	c.needs("fraction", "key")
	c.needs("files", "time-from")
	c.excludes("list", ", which divides rows", "shard")
	methods := []string{"n", "first", "step", "fraction"}
	if c.has("sampler") && !c.has("files") && !c.has("per") && !slices.ContainsFunc(methods, c.has) {
		return nil
	}
	c.oneOf(methods...)
	rule := &sampling.Rule{By: c.names("by"), Key: c.names("key"), TimeFromName: c.choice("time-from") == "name"}
	rule.Method = sampling.Method{Random: c.count("n"), First: c.count("first"), Step: c.count("step"), Fraction: c.share("fraction"), ByKey: c.has("key")}
	if c.has("fraction") && rule.Fraction == 0 {
		c.check("fraction", errors.New("must be more than zero"))
	}
	if c.has("seed") {
		var err error
		if rule.Seed, err = strconv.ParseInt(c.text("seed"), 10, 64); err != nil {
			c.check("seed", errors.New("must be a whole number"))
		}
	}
	if c.has("per") {
		shape, err := windowing.ParsePeriod("--per", c.text("per"))
		rule.Per = &shape
		c.fail(err)
	}
	if c.has("list") && !c.has("files") {
		c.refuse("--list goes with --files, or with --sampler alone")
	}
	return rule
}

func runSample(c *call) error {
	rule, o := c.sampleRule(), c.options()
	if err := c.find(&o, c.parsed.Args().Slice()); err != nil {
		return err
	}
	job, fileRule := convertJob(), rule
	if rule != nil && c.has("files") {
		rule.Zone = cmp.Or(o.Read.Zone, o.Read.InputZone)
	} else if rule != nil {
		job, fileRule = c.sampleJob(rule), nil
	}
	if err := c.narrow(&o, fileRule); err != nil {
		return err
	}
	if !c.has("list") {
		return pipeline.Run(c.ctx, o, job)
	}
	var list strings.Builder
	for _, in := range o.Inputs.Files {
		if o.Write.IsTerminal {
			in.Path = fault.Printable(in.Path)
		}
		list.WriteString(in.Path + "\n")
	}
	if len(o.Notes) > 0 && !o.Quiet {
		pipeline.Say(o, strings.Join(o.Notes, "; "))
	}
	return c.deliver(o, o.Write.Path, []byte(list.String()))
}

func (c *call) sampleJob(rule *sampling.Rule) pipeline.Job {
	return pipeline.Job{NeedsTime: rule.Per != nil, Layout: layout.Rows, Plan: func(s *pipeline.Input) (_ *pipeline.Plan, err error) {
		rows := sampling.Rows{Method: rule.Method, Axis: s.Axis, Only: len(s.Keys) == 0 && rule.Per == nil}
		rows.Only = rows.Only && !c.has("on-duplicate") // A later row may yet be first in time.
		// Parquet tells its number of rows for free, and then only the pages with a pick are decoded.
		rows.Counted = rule.Random > 0 && rule.Random <= 1<<20 && rows.Only && s.Origin.Format == table.Parquet
		task := &pipeline.Plan{Needs: algo.Needs{Counts: rows.Counted}, Hints: algo.Hints{FewRecords: true, KeepsAtOnce: rule.Random == 0}}
		if task.Needs.Texts, err = s.Find("--key", c.list("key")); err == nil && rule.Per != nil {
			rows.Per, err = rule.Per.Grid(s.Axis)
		}
		task.NewReducer = rows.NewReducer
		return task, err
	}}
}
