package commands

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"tsthin/algo"
	"tsthin/algo/measure"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
	"tsthin/windowing/series"
	"tsthin/writers/chart"
)

func plotCommand() Command {
	return Command{
		Name: "plot", Summary: "draw the value columns, on the terminal or as PNG or SVG", Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{"tsthin plot sensor.csv", "Look at a file of any size, right in the terminal."},
			{"tsthin plot --by device -y temp fleet.csv -o temp.png", "Draw a line for each device."},
		},
		About: "Each value column has a panel, and each series a line. The points are reduced with M4 while they are read, so no spike is lost. " +
			"A line breaks at a value that is not finite, and at a step ten times longer than the usual one. " +
			"Colour is used only on a terminal, and not if NO_COLOR is set.",
		Memory: "four points for each pixel column, value column and series, within --memory.",
		Flags: chartFlags(
			Flag{Name: "output", Short: "o", Value: "FILE", Help: "write a .png or .svg file, or else text"},
			Flag{Name: "width", Value: "W", Help: "in pixels (default: 1000), or for text in characters"},
			Flag{Name: "height", Value: "H", Help: "in pixels (default: 400), or for text in lines"},
			Flag{Name: "gap", Value: "DURATION", Help: "break the line at each step longer than this"},
		),
		run: runPlot,
	}
}

func chartFlags(own ...Flag) []Flag {
	return slices.Concat(grouped("Options", append(own, valuesFlag())...), keyFlags(),
		grouped("Series", Flag{Name: "on-duplicate", Value: "error|first|last|keep", Help: "for rows of a series with one time: stop, keep one, or keep all (the default)"}),
		without(orderFlags(), "on-duplicate"), shardFlags(), timeFlags(), inputFlags(), samplerFlags(), runFlags())
}

const (
	defaultWidth, defaultHeight = 1000, 400
	largestSide                 = 8000
	mostPanels                  = 32
)

func isPicture(path string) bool {
	return slices.Contains([]string{".png", ".svg"}, strings.ToLower(filepath.Ext(path)))
}

func runPlot(c *call) error {
	path, o := c.text("output"), c.options()
	o.Policy = cmp.Or(o.Policy, series.KeepAll)
	width, height := int(c.integer("width", 20, largestSide)), int(c.integer("height", 8, largestSide))
	room, pixels := c.terminal(path, width, height), cmp.Or(width, defaultWidth)
	if !isPicture(path) {
		pixels = 2 * room.Columns
	}
	if extension := strings.ToLower(filepath.Ext(path)); !isPicture(path) && extension != "" && extension != ".txt" {
		c.refuse(fmt.Sprintf("-o %s: plot writes .png, .svg or .txt", path))
	}
	if err := c.inputs(&o, c.parsed.Args().Slice()); err != nil {
		return err
	}
	var drawing *chart.Chart
	err := pipeline.Run(c.ctx, o, c.plotJob(pixels, &drawing))
	if err != nil {
		return emptyIsData(err)
	}
	if !isPicture(path) {
		return c.deliver(o, path, drawing.Text(room))
	}
	return c.deliverPicture(o, path, drawing, pixels, height)
}

func emptyIsData(err error) error {
	if errors.Is(err, pipeline.ErrEmpty) {
		return fault.Data(err.Error())
	}
	return err
}

func (c *call) terminal(path string, width, height int) chart.Terminal {
	columns, rows, err := term.GetSize(int(c.Stdout.Fd()))
	onTerminal := err == nil && path == ""
	if !onTerminal || columns == 0 {
		columns, rows = 100, 26
	}
	return chart.Terminal{Columns: cmp.Or(width, columns), Rows: cmp.Or(height, min(rows-2, 40)), Colour: onTerminal && os.Getenv("NO_COLOR") == ""}
}

// deliverPicture takes a height of zero for the default, which grows once the panels would be too flat to read.
func (c *call) deliverPicture(o pipeline.Options, path string, drawing *chart.Chart, width, height int) error {
	encode := drawing.PNG
	if strings.EqualFold(filepath.Ext(path), ".svg") {
		encode = drawing.SVG
	}
	content, err := encode(width, cmp.Or(height, max(defaultHeight, 80*len(drawing.Panels))))
	if err != nil {
		return err
	}
	return c.deliver(o, path, content)
}

// chartJob plans a pass over the value columns, with the time axis cut into pixel columns.
func (c *call) chartJob(complete func(*pipeline.Input, *pipeline.Plan) error) pipeline.Job {
	job := pipeline.Job{Ordered: true, Scope: pipeline.NumericColumns}
	if c.has("values") {
		job.Scope = pipeline.NamedColumns
	}
	job.Plan = func(s *pipeline.Input) (*pipeline.Plan, error) {
		values, err := c.valueColumns(s)
		if err != nil {
			return nil, err
		}
		if len(values) > mostPanels && (c.command.Name == "plot" || c.has("plot")) {
			return nil, fault.Usage(fmt.Sprintf("a chart has room for %d value columns, and there are %d; choose some with --values", mostPanels, len(values)))
		}
		task := &pipeline.Plan{
			Needs:   algo.Needs{Numbers: values, Span: s.From == nil || s.To == nil, OneLane: true},
			Results: layout.Results{Values: values},
		}
		return task, complete(s, task)
	}
	return job
}

func newOutline(lane *algo.Lane, grid windowing.Grid, columns int) measure.Outline {
	charge := func(bytes int64) error { return lane.Budget.Require(bytes, "a line for each series") }
	return measure.Outline{Grid: grid, Envelopes: make([]measure.Envelope, columns), Charge: charge}
}

func newChart(s *pipeline.Input, values []int, span table.Range) *chart.Chart {
	drawing := &chart.Chart{Axis: s.Axis, Span: span}
	for _, name := range s.Names(values) {
		drawing.Panels = append(drawing.Panels, chart.Panel{Title: name})
	}
	return drawing
}

func addLines(drawing *chart.Chart, name string, envelopes []measure.Envelope, gap int64) {
	drawing.Series = append(drawing.Series, name)
	for i := range envelopes {
		samples := envelopes[i].Line(gap)
		line := make([]chart.Point, len(samples))
		for i, sample := range samples {
			line[i] = chart.Point(sample)
		}
		drawing.Panels[i].Lines = append(drawing.Panels[i].Lines, line)
	}
}

func legendName(s *pipeline.Input, key []byte) string {
	return cmp.Or(strings.Join(s.KeyOf(key), ", "), "(null)")
}

func (c *call) plotJob(pixels int, drawing **chart.Chart) pipeline.Job {
	return c.chartJob(func(s *pipeline.Input, task *pipeline.Plan) error {
		gap, err := c.span(s, "gap")
		var outlines []*measure.Outline
		var names []string
		task.NewReducer = func(lane *algo.Lane) algo.Reducer {
			*drawing = newChart(s, task.Results.Values, lane.Span)
			grid := windowing.Columns(pixels, lane.Span.From, lane.Span.Last)
			return algo.EachSeries(func(id int32) algo.SeriesReducer {
				outline := new(newOutline(lane, grid, len(task.Results.Values)))
				outlines = append(outlines, outline)
				names = append(names, legendName(s, lane.Series.Key(id)))
				return outline
			})
		}
		task.Done = func(pipeline.Outcome) error {
			for i, outline := range outlines {
				addLines(*drawing, names[i], outline.Envelopes, gap)
				outline.Envelopes = nil
			}
			if len(s.Keys) == 0 {
				(*drawing).Series = nil
			}
			return nil
		}
		return err
	})
}
