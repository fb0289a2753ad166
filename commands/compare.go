package commands

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"tsthin/algo"
	"tsthin/algo/measure"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/report"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
	"tsthin/writers/chart"
)

func init() {
	register(Command{
		Name:      "compare",
		Summary:   "measure what a reduction lost; a gate for CI",
		Arguments: "[flags] ORIGINAL REDUCED",
		Examples: []Example{
			{
				Line:   "tsthin lttb -n 200 sensor.csv | tsthin compare --plot both.png sensor.csv -",
				Effect: "Measure what 200 points lose, and draw them over the original.",
			},
			{
				Line:   "tsthin m4 --width 1000 sensor.csv | tsthin compare --max-pixel-error 0 sensor.csv -",
				Effect: "Fail unless both draw the very same picture.",
			},
		},
		About: `For each series and value column, and overall, compare reports the largest and the root-mean-square distance
			from an original point to the line through the reduced ones; whether the least and greatest value were kept; and
			the pixel error: with both drawn as thin lines, the pixels that only one inks over those that either does. It
			also gives the time of the largest distance. --max-error is judged in exact arithmetic, for each series and column;
			with only COL=E, just those columns are compared. --rate and --no-time apply to the original: the reduced rows
			must carry their seconds or row numbers in a column time.`,
		Memory:  "the reduced input, within --memory. The original is streamed.",
		rank:    110,
		declare: newCompare,
	})
}

type compareCommand struct {
	*call
	maxPixelErrorFlag *flags.Flag
	maxPixelError     float64
	maxError          *maxError
	width             int
	height            int // zero for the default
	plotPath          string
	asJSON            bool

	reduced        reducedInput
	result         *report.Comparison
	drawing        *chart.Chart // nil without --plot
	maxErrorBreach error        // the first breach of --max-error, if any
}

// reducedInput is the second input, which is held in memory. It is read once, and again only if
// a later attempt on the original has other value columns.
type reducedInput struct {
	options pipeline.Options
	columns []string // the value columns of the last reading
	input   *pipeline.Input
	points  *measure.Reduced
}

func newCompare(c *call) runner {
	cmd := &compareCommand{call: c, width: defaultWidth}
	cmd.maxPixelErrorFlag = c.flags.Add(flags.Flag{
		Name: "max-pixel-error", Placeholder: "P", Value: flags.Parsed(&cmd.maxPixelError, flags.ParseShare),
		Help: "exit 1 if the pixel error is above this, such as 0.01 or 1%",
	})
	cmd.maxError = c.addMaxErrorFlag("exit 1 if a point is farther than E from the reduced line: 0.5, temp=0.5, or 1% of the range")
	c.flags.Add(flags.Flag{
		Name: "width", Placeholder: "W", Value: flags.Between(&cmd.width, 1, maxPictureSide),
		Help: "the width of the drawings in pixels (default: 1000)",
	})
	c.flags.Add(flags.Flag{
		Name: "height", Placeholder: "H", Value: flags.Between(&cmd.height, 1, maxPictureSide),
		Help: "their height (default: 400)",
	})
	c.flags.Add(flags.Flag{
		Name: "plot", Placeholder: "FILE", Value: flags.Text(&cmd.plotPath),
		Help: "draw one over the other, as .png or .svg",
	})
	c.flags.Add(flags.Flag{Name: "json", Value: flags.Switch(&cmd.asJSON), Help: "report as JSON"})
	c.addChartFlags()
	c.addSourceFlags()
	c.addRunFlags()
	return cmd
}

func (cmd *compareCommand) run() error {
	o, err := cmd.findBothInputs()
	if err != nil {
		return err
	}
	if err := cmd.runChartJob(o, cmd.plan); err != nil {
		return cmd.maxError.reword(err)
	}
	// The picture must not overwrite the reduced input either.
	reduced := cmd.reduced.options.Inputs
	o.Inputs.AlsoProtected = slices.Concat(o.Inputs.AlsoProtected, reduced.Folders, reduced.Files)
	if cmd.drawing != nil {
		const minWidth = 200
		if err := cmd.deliverPicture(o, cmd.plotPath, cmd.drawing, max(cmd.width, minWidth), cmd.height); err != nil {
			return err
		}
	}
	if err := cmd.deliver(o, "", report.Spell(cmd.result, cmd.asJSON)); err != nil {
		return err
	}
	return cmd.checkLimits()
}

// findBothInputs finds the files of both inputs. It returns the options for the original, and stores those for the reduced one.
func (cmd *compareCommand) findBothInputs() (pipeline.Options, error) {
	const usage = "compare takes two inputs, the original and the reduced one; only one may be - for stdin"
	switch {
	case len(cmd.arguments) != 2 || slices.Equal(cmd.arguments, []string{"-", "-"}):
		return pipeline.Options{}, fault.Usage(usage)
	case cmd.plotPath != "" && !isPicture(cmd.plotPath):
		return pipeline.Options{}, fault.Usage(fmt.Sprintf("--plot %s must end in .png or .svg", cmd.plotPath))
	}
	o, err := cmd.findWantedInputs(cmd.arguments[:1], narrowing{})
	if err != nil {
		return o, err
	}
	cmd.reduced.options, err = cmd.findIntactInputs(cmd.arguments[1:])
	return o, err
}

// checkLimits fails if the comparison exceeds --max-pixel-error or --max-error.
func (cmd *compareCommand) checkLimits() error {
	if pixelError := cmd.result.PixelError; cmd.maxPixelErrorFlag.IsGiven() && pixelError > cmd.maxPixelError {
		return fault.Found(fmt.Sprintf("the pixel error is %.4g, above --max-pixel-error %s", pixelError, cmd.maxPixelErrorFlag.Text()))
	}
	return cmd.maxErrorBreach
}

func (cmd *compareCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	values, bounds, err := cmd.maxError.columns(input)
	if err != nil {
		return nil, err
	}
	if err := checkPanels(values); err != nil && cmd.plotPath != "" {
		return nil, err
	}
	comparison := &measure.Comparison{
		Width:       cmd.width,
		Axis:        input.Axis,
		ReadReduced: func() (*measure.Reduced, error) { return cmd.readReduced(input, values) },
	}
	plan := newChartPlan(input, values)
	plan.NewReducer = comparison.NewReducer
	plan.Done = func(pipeline.Outcome) error { return cmd.conclude(input, values, bounds, comparison) }
	return plan, nil
}

// readReduced returns the points of the reduced input, and reads them if necessary. It can be called only once
// the original's schema is known, since that settles the columns and the order of day and month for both inputs.
func (cmd *compareCommand) readReduced(original *pipeline.Input, values []int) (*measure.Reduced, error) {
	r := &cmd.reduced
	if r.points != nil && slices.Equal(r.columns, original.Names(values)) {
		return r.points, nil
	}
	r.columns = original.Names(values)
	o := r.options
	if err := readCarriedTime(&o, original); err != nil {
		return nil, err
	}
	o.Read.Numeric = r.columns
	o.Read.MayLackTested = true
	o.Policy = series.KeepAll
	o.Sort = len(original.Keys) == 0
	o.Quiet = true
	err := pipeline.Run(cmd.ctx, o, pipeline.Job{Ordered: true, Plan: r.plan})
	if _, isUnknown := errors.AsType[table.UnknownColumnError](err); isUnknown {
		return nil, r.explainUnknownColumn(err)
	}
	if errors.Is(err, pipeline.ErrEmpty) {
		return nil, fault.Data("the reduced input is empty")
	}
	return r.points, err
}

// explainUnknownColumn rewords the error for a column that the reduced input lacks.
// That error starts with a flag such as "--time: ", which readReduced has set and the user may not have given.
func (r *reducedInput) explainUnknownColumn(err error) error {
	_, detail, _ := strings.Cut(err.Error(), ": ")
	if r.options.Read.NoTime && strings.HasPrefix(err.Error(), "--time: ") {
		return refuseTimeless(&r.options, detail)
	}
	const problem = "the reduced input does not match the original: it has %s (--values chooses the columns to compare)"
	return fault.Usage(fmt.Sprintf(problem, detail))
}

func (r *reducedInput) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	if timeIsRowNumber(&r.options) {
		if err := checkWholeTimes(input); err != nil {
			return nil, err
		}
	}
	columns, err := input.Find("", r.columns)
	if err != nil {
		return nil, err
	}
	points := &measure.Reduced{Axis: input.Axis}
	done := func(pipeline.Outcome) error {
		r.input = input
		r.points = points
		return nil
	}
	return &pipeline.Plan{Needs: algo.Needs{Numbers: columns, OneLane: true}, NewReducer: points.NewReducer, Done: done}, nil
}

// conclude makes the report and the chart. It fails if a series is in only one input,
// or if the reduced input has lost all values of a column.
func (cmd *compareCommand) conclude(
	input *pipeline.Input, values []int, bounds []measure.Bound, comparison *measure.Comparison,
) error {
	// If the original has no rows, the reduced input has not been read yet.
	reduced, err := cmd.readReduced(input, values)
	if err != nil {
		return err
	}
	keyNames, valueNames := input.Names(input.Keys), input.Names(values)
	cmd.result = report.NewComparison(cmd.width, cmp.Or(cmd.height, defaultHeight), comparison.Axis)
	cmd.maxErrorBreach = nil
	for _, pair := range comparison.Pairs {
		if timeIsRowNumber(&cmd.shared) {
			if err := checkRowNumbers(pair); err != nil {
				return err
			}
		}
		if err := refuseLostColumn(input, valueNames, pair); err != nil {
			return err
		}
		cmd.result.AddSeries(pair, keyNames, input.KeyOf(pair.Original.Key), valueNames)
		if cmd.maxErrorBreach == nil {
			cmd.maxErrorBreach = checkMaxError(input, comparison.Axis, valueNames, bounds, pair)
		}
	}
	if unpaired := comparison.Unpaired(reduced); len(unpaired) > 0 {
		name := cmp.Or(cmd.reduced.input.NameOf([]byte(unpaired[0])), "rows")
		return measure.Mismatch("the original lacks " + name + ", which the reduced input has")
	}
	if cmd.plotPath != "" {
		cmd.drawing = drawOverlay(input, values, comparison)
	}
	return nil
}

// checkMaxError fails for the first column of a series in which a point lies farther from the reduced line than its bound.
func checkMaxError(
	input *pipeline.Input, axis timestamp.Axis, valueNames []string, bounds []measure.Bound, pair *measure.Pair,
) error {
	for column, bound := range bounds {
		if !pair.Exceeds(column, bound) {
			continue
		}
		deviation := pair.Deviation(column)
		time, _ := deviation.MaxTime()
		const problem = "an error of %v is above --max-error %s, at time %s in column %s"
		where := columnOfSeries(input, valueNames[column], pair)
		return fault.Found(fmt.Sprintf(problem, deviation.Max(), bound, axis.Format(time), where))
	}
	return nil
}

func columnOfSeries(input *pipeline.Input, column string, pair *measure.Pair) string {
	return strings.TrimSpace(fault.Quote(column) + " " + input.NameOf(pair.Original.Key))
}

// refuseLostColumn fails if a column of a series has points in the original, but no reduced line to measure them against.
func refuseLostColumn(input *pipeline.Input, valueNames []string, pair *measure.Pair) error {
	column := pair.LostColumn()
	if column < 0 {
		return nil
	}
	name := input.NameOf(pair.Original.Key)
	if pair.RowsReduced == 0 && name != "" {
		return measure.Mismatch("the reduced input lacks the series " + name)
	}
	return measure.Mismatch("the reduced input has no finite value in column " + columnOfSeries(input, valueNames[column], pair))
}

func drawOverlay(input *pipeline.Input, values []int, comparison *measure.Comparison) *chart.Chart {
	const breakAtUnusualSteps, neverBreak = 0, math.MaxInt64
	drawing := newChart(input, values, comparison.Span)
	drawing.Axis = comparison.Axis
	drawing.Overlay = true
	for _, pair := range comparison.Pairs {
		prefix := ""
		if len(input.Keys) > 0 {
			prefix = legendName(input, pair.Original.Key) + " "
		}
		addLines(drawing, prefix+"original", pair.Original.Envelopes, breakAtUnusualSteps)
		addLines(drawing, prefix+"reduced", pair.Reduced, neverBreak)
	}
	return drawing
}
