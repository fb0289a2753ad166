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
	defaultWidth  = 1000
	defaultHeight = 400
	largestSide   = 8000
	panelSize     = 100 // once the default height is too little
)

const maxPanels = 32

// addChartFlags adds all that follows the command's own flags.
func (c *call) addChartFlags() {
	c.addValuesFlag(usualValuesHelp)
	by := c.addKeyFlag()
	c.shared.Policy = series.KeepAll
	c.addOrderFlags("stop, keep one, merge their cells, or keep all (the default)")
	c.addShardFlag(by)
}

// runChartJob reads the value columns of each series in time order.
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
		Needs:   algo.Needs{Numbers: values, Span: input.From == nil || input.To == nil, OneLane: true},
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

// nameWithUnit shows all units of a column that the files disagree on, since its line then mixes them.
func nameWithUnit(input *pipeline.Input, column int) string {
	name := input.Columns[column].Name
	if units := input.UnitsOf(column); units != nil {
		return name + " (" + strings.Join(units, " or ") + ")"
	}
	return name
}

// addLines draws a series in every panel. The gap is that of Envelope.Line.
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

// deliverPicture takes a height of zero for the default, which grows once the panels would be too flat to read.
func (c *call) deliverPicture(o pipeline.Options, path string, drawing *chart.Chart, width, height int) error {
	encode := drawing.PNG
	if extensionOf(path) == ".svg" {
		encode = drawing.SVG
	}
	const maxAtDefaultHeight = 5
	if panels := len(drawing.Panels); height == 0 && panels > maxAtDefaultHeight {
		height = panelSize * panels
	}
	content, err := encode(width, cmp.Or(height, defaultHeight))
	if err != nil {
		return err
	}
	return c.deliver(o, path, content)
}
