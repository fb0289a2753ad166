package commands

import (
	"cmp"
	"fmt"
	"os"

	"golang.org/x/term"

	"tsthin/algo/measure"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/writers/chart"
)

func init() {
	register(Command{
		Name:      "plot",
		Summary:   "draw the value columns, on the terminal or as PNG or SVG",
		Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin plot sensor.csv",
				Effect: "Look at a file of any size, right in the terminal.",
			},
			{
				Line:   "tsthin plot --by device -y temp fleet.csv -o temp.png",
				Effect: "Draw a line for each device.",
			},
			{
				Line:   "tsthin plot --by device --panels series --log --title Fleet fleet.csv -o fleet.svg",
				Effect: "Give each device a panel, on a logarithmic scale.",
			},
		},
		About: `Each value column has a panel, and each series a line. The points are reduced with M4 while they are read, so no
			spike is lost. A line breaks at a value that is not finite, and at a step ten times longer than the usual one.
			Colour is used only on a terminal, and not if NO_COLOR is set.`,
		Memory:  "four points for each pixel column, value column and series, within --memory.",
		rank:    100,
		declare: newPlot,
	})
}

type plotCommand struct {
	*call
	path           string
	width, height  int // zero for the default
	gap            flags.Duration
	title          string
	log            bool
	panelPerSeries bool

	pixelColumns int
	drawing      *chart.Chart
}

var panelKinds = []flags.Option[bool]{{Word: "columns", Value: false}, {Word: "series", Value: true}}

func newPlot(c *call) runner {
	cmd := &plotCommand{call: c}
	c.flags.Add(flags.Flag{
		Name: "output", Short: "o", Placeholder: "FILE", Value: flags.Text(&cmd.path),
		Help: "write a .png or .svg file, or else text",
	})
	c.flags.Add(flags.Flag{
		Name: "width", Placeholder: "W", Value: flags.Between(&cmd.width, 20, maxPictureSide),
		Help: "in pixels (default: 1000), or for text in characters",
	})
	c.flags.Add(flags.Flag{
		Name: "height", Placeholder: "H", Value: flags.Between(&cmd.height, 8, maxPictureSide),
		Help: "in pixels (default: 400), or for text in lines",
	})
	c.flags.Add(flags.Flag{
		Name: "gap", Placeholder: "DURATION", Value: flags.Length(&cmd.gap),
		Help: "break the line at each step longer than this",
	})
	c.flags.Add(flags.Flag{Name: "title", Placeholder: "TEXT", Value: flags.Text(&cmd.title), Help: "a line above the chart"})
	c.flags.Add(flags.Flag{
		Name: "log", Value: flags.Switch(&cmd.log),
		Help: "a logarithmic scale; values of zero and less are marked below it",
	})
	c.flags.Add(flags.Flag{
		Name: "panels", Value: flags.Options(&cmd.panelPerSeries, panelKinds),
		Help: "a panel for each value column (the default), or for each series",
	})
	c.addChartFlags()
	c.addSourceFlags()
	c.addRunFlags()
	return cmd
}

func (cmd *plotCommand) run() error {
	extension := extensionOf(cmd.path)
	isText := extension == "" || extension == ".txt"
	if !isText && !isPicture(cmd.path) {
		return fault.Usage(fmt.Sprintf("-o %s: plot writes .png, .svg or .txt", cmd.path))
	}
	area := cmd.textArea()
	cmd.pixelColumns = cmp.Or(cmd.width, defaultWidth)
	if isText {
		cmd.pixelColumns = 2 * area.Columns // A Braille character is two dots wide.
	}
	o, err := cmd.findWantedInputs(cmd.arguments, narrowing{})
	if err != nil {
		return err
	}
	if err := cmd.runChartJob(o, cmd.plan); err != nil {
		return err
	}
	if isText {
		return cmd.deliver(o, cmd.path, cmd.drawing.Text(area))
	}
	return cmd.deliverPicture(o, cmd.path, cmd.drawing, cmd.pixelColumns, cmd.height)
}

// textArea returns the size of a chart that is drawn as text, and whether it may use colour.
func (cmd *plotCommand) textArea() chart.Terminal {
	const usualColumns, usualRows, maxRows = 100, 26, 40
	const promptRows = 2
	columns, rows, err := term.GetSize(int(cmd.Stdout.Fd()))
	onTerminal := err == nil && cmd.path == ""
	if !onTerminal || columns == 0 {
		columns, rows = usualColumns, usualRows
	}
	return chart.Terminal{
		Columns: cmp.Or(cmd.width, columns),
		Rows:    cmp.Or(cmd.height, min(rows-promptRows, maxRows)),
		Colour:  onTerminal && os.Getenv("NO_COLOR") == "",
	}
}

func (cmd *plotCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	values, err := cmd.valueColumns(input)
	if err != nil {
		return nil, err
	}
	if err := checkPanels(values); err != nil && !cmd.panelPerSeries {
		return nil, err
	}
	gap, err := cmd.gap.Ticks(input.Axis)
	if err != nil {
		return nil, err
	}
	plot := &measure.Plot{Width: cmd.pixelColumns, Log: cmd.log}
	plan := newChartPlan(input, values)
	plan.NewReducer = plot.NewReducer
	plan.Done = func(pipeline.Outcome) error {
		if count := len(plot.Outlines); cmd.panelPerSeries && count > maxPanels {
			const problem = "--panels series: a chart has room for %d series, and there are %d; choose some with --where"
			return fault.Usage(fmt.Sprintf(problem, maxPanels, count))
		}
		cmd.drawing = drawPlot(input, values, plot, gap)
		if cmd.panelPerSeries && len(plot.Outlines) > 0 {
			swapPanelsAndLines(cmd.drawing)
		}
		cmd.drawing.Title = cmd.title
		return nil
	}
	return plan, nil
}

func drawPlot(input *pipeline.Input, values []int, plot *measure.Plot, gap int64) *chart.Chart {
	drawing := newChart(input, values, plot.Span)
	for _, outline := range plot.Outlines {
		addLines(drawing, legendName(input, outline.Key), outline.Envelopes, gap)
		outline.Envelopes = nil // The memory budget does not cover both the envelopes and the lines made from them.
	}
	drawing.Log = plot.Log
	for _, outline := range plot.NotPositive {
		for i := range drawing.Panels {
			panel := &drawing.Panels[i]
			panel.NotPositive = append(panel.NotPositive, outline.Envelopes[i].Times())
		}
	}
	if len(input.Keys) == 0 {
		drawing.Series = nil // A single series needs no legend.
	}
	return drawing
}

// swapPanelsAndLines turns a chart with a panel for each column into one with a panel for each series,
// and a line for each column. The chart must have at least one series.
func swapPanelsAndLines(drawing *chart.Chart) {
	panels := make([]chart.Panel, len(drawing.Panels[0].Lines))
	for i, name := range drawing.Series {
		panels[i].Title = name
	}
	drawing.Series = nil
	for _, column := range drawing.Panels {
		drawing.Series = append(drawing.Series, column.Title)
		for i, line := range column.Lines {
			panels[i].Lines = append(panels[i].Lines, line)
		}
		for i, times := range column.NotPositive {
			panels[i].NotPositive = append(panels[i].NotPositive, times)
		}
	}
	drawing.Panels = panels
}
