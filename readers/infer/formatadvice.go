package infer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Text in no known spelling may still be a time. The advice here names a format that has been tried on the probe.

// joinedCells returns a text for each row of the probe: its cells in some columns, with spaces between them. It leaves out the
// rows in which one of those cells is missing.
func (in *inference) joinedCells(ctx context.Context, columns []int) ([][]byte, error) {
	var rows [][]byte
	err := in.input.Sample.Probe(ctx, columns, func(block Block, row int) {
		const maxTimeBytes = 100
		var joined []byte
		for _, column := range columns {
			text := bytes.TrimSpace(block.Cell(column, row).Text)
			if in.schema.Nulls.IsMissing(text) {
				return
			}
			joined = append(joined, ' ')
			joined = append(joined, text[:min(len(text), maxTimeBytes)]...)
		}
		rows = append(rows, joined[1:])
	})
	return rows, err
}

// formatAdvice returns a clause such as "give --time-format ..." for some columns, or "" if no format reads them.
func (in *inference) formatAdvice(ctx context.Context, columns []int) (string, error) {
	columns, err := in.withMeridiem(ctx, columns)
	if err != nil {
		return "", err
	}
	cells, err := in.joinedCells(ctx, columns)
	formats := timestamp.SuggestFormats(cells)
	stopwatchFlags := in.stopwatchFlags(columns)
	// A stopwatch that passes 24 hours shows that at the end. Two cells are checked, as the last may be a line of totals. A
	// cell past 24 hours anywhere else is more likely mistyped.
	if stopwatchFlags != "" && slices.ContainsFunc(cells[max(len(cells)-2, 0):], timestamp.RunsPastDay) {
		return "give " + stopwatchFlags + " to count its hours on past 24", err
	}
	if err != nil || len(formats) == 0 || !formats[0].Covers(len(columns)) {
		return "", err
	}
	advice := "give " + in.flagsFor(columns, formats[0])
	if len(formats) > 1 {
		var others []string
		for _, format := range formats[1:] {
			others = append(others, fault.Argument(string(format)))
		}
		advice += " (or " + strings.Join(others, " or ") + ", as no date shows the order)"
	}
	spelling := timestamp.Spelling{Format: formats[0]}
	if zone := spelling.SuggestZone(cells[len(cells)/2]); zone != "" && in.flags.InputZone == nil {
		advice += " and its zone, as in --input-tz " + zone
	}
	if formats[0].Cycle() != timestamp.NoCycle {
		advice += " and --start-date with the date of the first row"
	}
	if start, _ := timestamp.Stopwatch(cells[0]); stopwatchFlags != "" && start < int64(time.Hour) {
		advice += " (or, for the time since a start, only " + stopwatchFlags + ")"
	}
	return advice, nil
}

// stopwatchFlags returns the flags that read a single column of cells such as 25:10:00 as seconds. For other columns it
// returns "".
func (in *inference) stopwatchFlags(columns []int) string {
	p := in.profiles[columns[0]]
	if len(columns) > 1 || p == nil || !p.isStopwatch() || in.flags.TimeFormat != "" {
		return ""
	}
	return strings.TrimSpace(in.flagsFor(columns, "") + " --time-unit s")
}

// firstFormatAdvice is for a table in which no time was found. It returns advice on the first column that some format reads,
// or "".
func (in *inference) firstFormatAdvice(ctx context.Context, columns []int) (string, error) {
	texts := in.schema.OfKind(table.TextColumn, columns)
	for _, column := range slices.Concat(texts[:min(len(texts), maxAdvisedColumns)], filter(texts, in.holdsClocks)) {
		if advice, err := in.formatAdvice(ctx, []int{column}); advice != "" || err != nil {
			return fmt.Sprintf("if %s is the time, %s", fault.Quote(in.schema.Columns[column].Name), advice), err
		}
	}
	return "", nil
}

// withMeridiem takes columns that end in a time of day, and adds the table's next column if that holds its AM and PM. This
// happens where blanks are the delimiter, so that "9:30 PM" is two cells.
func (in *inference) withMeridiem(ctx context.Context, columns []int) ([]int, error) {
	s := in.schema
	clock := columns[len(columns)-1]
	next := clock + 1
	if next == len(s.Columns) || !in.input.IsDelimited || s.Columns[next].Kind != table.TextColumn {
		return columns, nil
	}
	rows, err := in.joinedCells(ctx, []int{clock, next})
	fitting := 0
	for _, text := range rows {
		if twelveHourClock.Match(text) {
			fitting++
		} else if otherClock.Match(text) {
			return columns, err
		}
	}
	if 2*fitting > len(rows) {
		return append(slices.Clone(columns), next), err
	}
	return columns, err
}

var (
	twelveHourClock = regexp.MustCompile(`(?i)(?:^| )(?:0?[1-9]|1[0-2]):[\d:.]+ [ap]m$`)
	otherClock      = regexp.MustCompile(`\d:\d`)
)

// refuseMisreadClock returns a usage error for time columns that would be read without an error, but wrongly. The cases are
// some spans (spans.go), a time of day such as 10.05.30, which reads as a date, and one whose AM or PM is in the next column.
func (in *inference) refuseMisreadClock(ctx context.Context, columns []int) error {
	last := columns[len(columns)-1]
	if in.flags.TimeFormat != "" || in.schema.Columns[last].Kind == table.NumberColumn {
		return nil
	}
	if in.input.DeclaresKinds && in.schema.Columns[last].Kind != table.TextColumn {
		return nil
	}
	if err := in.probe(ctx, []int{last}); err != nil {
		return err
	}
	if err := in.refuseMisreadSpans(last); err != nil {
		return err
	}
	name := fault.Quote(in.schema.Columns[last].Name)
	if len(columns) == 1 && in.holdsDottedClocks(last) {
		advice, err := in.formatAdviceWithDates(ctx, last)
		const message = "column %s seems to hold times of day written with points; %s; if they are dates, give their --time-format"
		return cmp.Or(err, fault.Usage(fmt.Sprintf(message, name, advice)))
	}
	extended, err := in.withMeridiem(ctx, columns)
	if err != nil || len(extended) == len(columns) || len(in.flags.Time) > 0 {
		return err
	}
	advice, err := in.formatAdviceWithDates(ctx, columns...)
	if advice == "" {
		return err
	}
	const message = "the column after %s seems to hold its AM and PM; %s; if it does not, give %s"
	return cmp.Or(err, fault.Usage(fmt.Sprintf(message, name, advice, in.flagsFor(columns, ""))))
}

// formatAdviceWithDates is formatAdvice for columns that end in a time of day. If the time of day is the only column, it first
// tries that column together with the table's first column of dates.
func (in *inference) formatAdviceWithDates(ctx context.Context, columns ...int) (string, error) {
	clock := columns[0]
	if len(columns) > 1 || in.holdsAnyDates(clock) {
		return in.formatAdvice(ctx, columns)
	}
	others := in.schema.Except(columns)
	if err := in.probeForTime(ctx, others); err != nil {
		return "", err
	}
	if dates := filter(others, in.holdsAnyDates); len(dates) > 0 {
		if advice, err := in.formatAdvice(ctx, []int{dates[0], clock}); advice != "" || err != nil {
			return advice, err
		}
	}
	return in.formatAdvice(ctx, columns)
}

// dottedTally tells times of day such as 10.05.30 from the dates that they look like.
type dottedTally struct {
	clocks   int // cells that could be a time of day
	unlikely int // those of them that are no date, or one of 2040 or later
}

var dottedClock = regexp.MustCompile(`^(?:[01]?\d|2[0-3])\.[0-5]\d\.[0-5]\d$`)

func (d *dottedTally) add(text []byte) {
	if len(text) > len("00.00.00") || !dottedClock.Match(text) {
		return
	}
	d.clocks++
	const firstUnlikelyYear = 2040
	reading, err := timestamp.Spelling{}.Parse(text)
	if err != nil || time.Unix(0, reading.Clock).UTC().Year() >= firstUnlikelyYear {
		d.unlikely++
	}
}

// isDottedClocks reports whether the column holds times of day such as 10.05.30. At least a tenth of the cells must be
// unlikely as dates, so that a few mistyped dates or a line of totals do not decide.
func (p *profile) isDottedClocks() bool {
	return p.dotted.unlikely > 0 && 10*p.dotted.unlikely >= p.cells && p.dotted.clocks >= p.dates && p.mostly(p.dotted.clocks)
}

func (in *inference) holdsDottedClocks(column int) bool {
	p := in.profiles[column]
	return p != nil && p.isDottedClocks()
}
