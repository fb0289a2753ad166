package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/report"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/windowing/series"
)

func compareCommand() Command {
	return Command{
		Name: "compare", Summary: "measure what a reduction lost; a gate for CI", Arguments: "[flags] ORIGINAL REDUCED",
		Examples: []Example{
			{"tsthin lttb -n 200 sensor.csv | tsthin compare --plot both.png sensor.csv -", "Measure what 200 points lose, and draw them over the original."},
			{"tsthin m4 --width 1000 sensor.csv | tsthin compare --max-pixel-error 0 sensor.csv -", "Fail unless both draw the very same picture."},
		},
		About: "For each series and value column, and overall, compare reports the largest and the root-mean-square distance from an original point " +
			"to the line through the reduced ones; whether the least and greatest value were kept; and the pixel error: with both drawn as thin lines, " +
			"the pixels that only one inks over those that either does. The gates apply to the overall figures.",
		Memory: "the reduced input, within --memory. The original is streamed.",
		Flags: without(chartFlags(
			Flag{Name: "max-pixel-error", Value: "P", Help: "exit 1 if the pixel error is above this, such as 0.01 or 1%"},
			Flag{Name: "max-error", Value: "X", Help: "exit 1 if an original point is farther than this from the reduced line"},
			Flag{Name: "width", Value: "W", Help: "the width of the drawings in pixels (default: 1000)"},
			Flag{Name: "height", Value: "H", Help: "their height (default: 400)"},
			Flag{Name: "plot", Value: "FILE", Help: "draw one over the other, as .png or .svg"},
			Flag{Name: "json", Help: "report as JSON"},
		), "no-time"),
		run: runCompare,
	}
}

func runCompare(c *call) error {
	arguments, path, o := c.parsed.Args().Slice(), c.text("plot"), c.options()
	o.Policy = cmp.Or(o.Policy, series.KeepAll)
	m := comparer{call: c, reducedOptions: c.options()}
	m.width, m.height = int(cmp.Or(c.integer("width", 1, largestSide), defaultWidth)), int(cmp.Or(c.integer("height", 1, largestSide), defaultHeight))
	mostPixels := c.share("max-pixel-error")
	mostError, isNumber := number.Parse([]byte(c.text("max-error")))
	switch {
	case c.has("max-error") && (!isNumber || !(mostError.Float >= 0)):
		c.check("max-error", errors.New("must be a number, zero or more"))
	case len(arguments) != 2 || arguments[0] == "-" && arguments[1] == "-":
		c.refuse("compare takes two inputs, the original and the reduced one; only one may be - for stdin")
	case c.has("plot") && !isPicture(path):
		c.refuse(fmt.Sprintf("--plot %s must end in .png or .svg", path))
	}
	if c.err != nil {
		return c.err
	}
	if err := cmp.Or(c.inputs(&o, arguments[:1]), c.find(&m.reducedOptions, arguments[1:])); err != nil {
		return err
	}
	if err := pipeline.Run(c.ctx, o, c.chartJob(m.plan)); err != nil {
		return emptyIsData(err)
	}
	o.Inputs.Unchosen = slices.Concat(o.Inputs.Unchosen, m.reducedOptions.Inputs.Folders, m.reducedOptions.Inputs.Files)
	if c.has("plot") {
		if err := c.deliverPicture(o, path, m.drawing, max(m.width, 200), int(c.integer("height", 1, largestSide))); err != nil {
			return err
		}
	}
	content := m.result.Text()
	if c.has("json") {
		content = m.result.JSON()
	}
	return cmp.Or(c.deliver(o, "", content), c.judge(&m.result.Figures, mostPixels, mostError.Float))
}

func (c *call) judge(overall *report.Figures, mostPixels, mostError float64) error {
	switch {
	case c.has("max-pixel-error") && overall.PixelError > mostPixels:
		return fault.Found(fmt.Sprintf("the pixel error is %.4g, above --max-pixel-error %s", overall.PixelError, c.text("max-pixel-error")))
	case c.has("max-error") && overall.Deviation.Max > mostError:
		return fault.Found(fmt.Sprintf("the largest error is %v, above --max-error %s", overall.Deviation.Max, c.text("max-error")))
	}
	return nil
}
