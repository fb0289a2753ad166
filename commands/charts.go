package commands

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"tsthin/algo"
	"tsthin/algo/measure"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing/series"
	"tsthin/writers/chart"
)

// What plot and compare share: they cut the time axis into pixel columns, and may draw a chart.

// The sizes of a picture, in pixels.
const (
	defaultWidth   = 1000
	defaultHeight  = 400
	maxPictureSide = 8000
	panelHeight    = 100 // for each panel, if there are too many for the default height
)

const maxPanels = 32

// addChartFlags adds --values and the flags for series. Unlike other commands, plot and compare keep duplicates by default.
func (c *call) addChartFlags() {
	c.addValuesFlag(usualValuesHelp)
	by := c.addKeyFlag()
	c.shared.Policy = series.KeepAll
	c.addOrderFlags("stop, keep one, merge their cells, or keep all (the default)")
	c.addShardFlag(by)
}

// runChartJob runs a job that reads the value columns of each series in time order, and writes no rows.
func (c *call) runChartJob(o pipeline.Options, plan func(*pipeline.Input) (*pipeline.Plan, error)) error {
	err := pipeline.Run(c.ctx, o, pipeline.Job{Ordered: true, Scope: c.scope(pipeline.NumericColumns), Plan: plan})
	if errors.Is(err, pipeline.ErrEmpty) {
		return fault.Data(err.Error())
	}
	return err
}

// newChartPlan returns a plan that has no reducer yet.
func newChartPlan(input *pipeline.Input, values []int) *pipeline.Plan {
	return &pipeline.Plan{
		Needs:   algo.Needs{Numbers: values, Span: needsSpan(input), OneLane: true},
		Results: layout.Results{Values: values},
	}
}

func checkPanels(values []int) error {
	if len(values) <= maxPanels {
		return nil
	}
	const problem = "a chart has room for %d value columns, and there are %d; choose some with --values"
	return fault.Usage(fmt.Sprintf(problem, maxPanels, len(values)))
}

// newChart returns a chart with an empty panel for each value column.
func newChart(input *pipeline.Input, values []int, span table.Range) *chart.Chart {
	drawing := &chart.Chart{Axis: input.Axis, Span: span}
	for _, column := range values {
		drawing.Panels = append(drawing.Panels, chart.Panel{Title: nameWithUnit(input, column)})
	}
	if len(input.TimeColumns) == 1 && input.UnitsOf(input.TimeColumns[0]) != nil {
		drawing.TimeLabel = nameWithUnit(input, input.TimeColumns[0])
	}
	return drawing
}

// nameWithUnit returns a label such as "temp (°C)". If the files disagree on the unit, it lists them all,
// since the column's line then mixes them.
func nameWithUnit(input *pipeline.Input, column int) string {
	name := input.Columns[column].Name
	if units := input.UnitsOf(column); units != nil {
		return name + " (" + strings.Join(units, " or ") + ")"
	}
	return name
}

// addLines adds a series to the legend, and its line to every panel. A line breaks at each step longer than gap.
// If gap is zero, Envelope.Line decides from the usual step.
func addLines(drawing *chart.Chart, name string, envelopes []measure.Envelope, gap int64) {
	drawing.Series = append(drawing.Series, name)
	for panel := range envelopes {
		points := envelopes[panel].Line(gap)
		line := make([]chart.Point, len(points))
		for i, point := range points {
			line[i] = chart.Point(point)
		}
		drawing.Panels[panel].Lines = append(drawing.Panels[panel].Lines, line)
	}
}

func legendName(input *pipeline.Input, key []byte) string {
	return cmp.Or(strings.Join(input.KeyOf(key), ", "), "(null)")
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isPicture(path string) bool { return extensionOf(path) == ".png" || extensionOf(path) == ".svg" }

// deliverPicture writes a chart as PNG or SVG, by the path's extension.
// A height of zero stands for the default, which grows with the number of panels so that they stay readable.
func (c *call) deliverPicture(o pipeline.Options, path string, drawing *chart.Chart, width, height int) error {
	encode := drawing.PNG
	if extensionOf(path) == ".svg" {
		encode = drawing.SVG
	}
	const maxPanelsAtDefaultHeight = 5
	if panels := len(drawing.Panels); height == 0 && panels > maxPanelsAtDefaultHeight {
		height = panelHeight * panels
	}
	content, err := encode(width, cmp.Or(height, defaultHeight))
	if err != nil {
		return err
	}
	return c.deliver(o, path, content)
}
