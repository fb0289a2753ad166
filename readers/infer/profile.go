package infer

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// profile counts what a column's cells in the probe look like. One cell may count as several things.
type profile struct {
	cells          int  // all cells but the nulls and the null words
	nulls          int  // null cells, and tokens of --null
	nullWords      int  // empty cells, and words such as NA
	hasSpelledNull bool // some of those are not empty
	bools          int
	words          WordTally
	amounts        amountTally

	numbers        int
	quotedNumbers  int // strings in JSON or Parquet
	integers       int
	identifiers    int // integers such as 045
	phoneNumbers   int
	commaHints     int // numbers that have a comma, or points between thousands
	decimalPoints  int // such as 2.6
	doubtfulPoints int // such as 1.234

	last, least, greatest float64 // of the numbers
	falls                 bool    // some number is less than the one before it

	dates       int
	packedDates int // such as 20240131
	timesOfDay  int
	stopwatches int // such as 9:05:00 and 25:10:00
	dotted      dottedTally
	spans       spanTally
	withOffset  int             // dates and times of day that have an offset from UTC
	order       timestamp.Order // of day and month, from the first date that shows it
	years       timestamp.ShortYears
	yearDoubt   *table.DoubtError // about the first date that may start with a two-digit year
}

// probe profiles those of the columns that have no profile yet.
func (in *inference) probe(ctx context.Context, columns []int) error {
	columns = filter(columns, func(column int) bool { return in.profiles[column] == nil })
	// A probe does not apply the comparisons of --where on the probed columns. So each compared column gets a probe of its
	// own, and the other columns are judged only by rows that pass all comparisons.
	isCompared := func(column int) bool { return slices.Contains(in.input.Compared, column) }
	for _, column := range filter(columns, isCompared) {
		if err := in.probeTogether(ctx, []int{column}); err != nil {
			return err
		}
	}
	return in.probeTogether(ctx, slices.DeleteFunc(columns, isCompared))
}

// probeTogether profiles some columns from the same rows.
func (in *inference) probeTogether(ctx context.Context, columns []int) error {
	if len(columns) == 0 {
		return nil
	}
	for _, column := range columns {
		in.profiles[column] = new(profile)
	}
	err := in.addCells(ctx, in.input.Sample, columns)
	// If a column is empty in the rows that --where keeps, the dropped rows may still show its kind.
	empty := filter(columns, func(column int) bool { return in.profiles[column].cells == 0 })
	if err != nil || in.input.Unfiltered == nil || len(empty) == 0 {
		return err
	}
	return in.addCells(ctx, in.input.Unfiltered, empty)
}

func (in *inference) addCells(ctx context.Context, sample Sample, columns []int) error {
	return sample.Probe(ctx, columns, func(block Block, row int) {
		for _, column := range columns {
			p := in.profiles[column]
			cell := block.Cell(column, row)
			p.add(cell, &in.flags, &in.schema.Nulls)
			if p.yearDoubt == nil && p.years.FitsYearFirst() {
				p.yearDoubt = &table.DoubtError{Topic: table.ShortYear, Place: block.Place(row), Column: column, Value: string(cell.Text)}
			}
		}
	})
}

func (p *profile) add(cell table.Cell, flags *Flags, nulls *Nulls) {
	text := bytes.TrimSpace(cell.Text)
	switch {
	case cell.Kind == table.Null || nulls.IsToken(text):
		p.nulls++
		return
	case IsNullWord(text):
		p.nullWords++
		p.hasSpelledNull = p.hasSpelledNull || len(text) > 0
		return
	}
	p.cells++
	evidence := number.Unmarked
	if cell.Kind != table.Number {
		evidence = number.EvidenceOf(text)
	}
	isNumber := evidence != number.NoNumber
	if isNumber {
		p.addSpelling(cell.Kind, text, evidence)
		p.addValue(text)
	}
	p.amounts.add(text, isNumber)
	if !isMeasurement(cell) && !number.IsNaNOrInfinity(text) {
		p.words.addWord(text)
	}
	if cell.Kind == table.Bool || cell.Kind == table.Untyped && IsBool(text) {
		p.bools++
	}
	switch {
	case !isNumber || flags.TimeFormat != "":
		p.addTime(text, flags.ProbeSpelling())
	case timestamp.IsPacked(text):
		p.packedDates++
	}
}

// addSpelling counts how a number is written.
func (p *profile) addSpelling(kind table.CellKind, text []byte, evidence number.Evidence) {
	switch evidence {
	case number.Unmarked:
	case number.ShowsPoint:
		p.decimalPoints++
	case number.DoubtfulPoint:
		p.doubtfulPoints++
	default:
		p.commaHints++
	}
	if kind == table.Untyped && number.LooksLikePhoneNumber(text) {
		p.phoneNumbers++
	}
	switch {
	case kind == table.String && !number.IsNaNOrInfinity(text):
		p.quotedNumbers++
	case number.IsInteger(text):
		p.integers++
		if kind == table.Untyped && number.LooksLikeIdentifier(text) {
			p.identifiers++
		}
	}
}

// addValue counts a number and updates the range. The decimal mark is not known yet, so it tries a point and then a comma.
func (p *profile) addValue(text []byte) {
	var buffer [48]byte
	plain, ok := number.Point.AppendPlain(buffer[:0], text)
	if !ok {
		plain, _ = number.Comma.AppendPlain(buffer[:0], text)
	}
	parsed, _ := number.Parse(plain)
	value := parsed.Float
	if p.numbers == 0 {
		p.last = value
		p.least = value
		p.greatest = value
	}
	p.numbers++
	p.falls = p.falls || value < p.last || math.IsNaN(value)
	p.last = value
	p.least = min(p.least, value)
	p.greatest = max(p.greatest, value)
}

func (p *profile) addTime(text []byte, spelling timestamp.Spelling) {
	if spelling.Format == "" {
		p.dotted.add(text)
		p.spans.add(text)
	}
	if _, ok := timestamp.Stopwatch(text); ok {
		p.stopwatches++
	}
	switch {
	case spelling.LooksLikeDate(text):
		p.dates++
		p.years.See(text)
		p.order = cmp.Or(p.order, timestamp.OrderShownBy(text))
		if hasOffset(text, spelling) {
			p.withOffset++
		}
	case timestamp.IsTimeOfDay(text):
		p.timesOfDay++
		if bytes.ContainsAny(text, "Z+-") {
			p.withOffset++
		}
	}
}

// hasOffset reports whether a date-time has an offset from UTC. The order of day and month is not known yet, so a date that
// fails under the spelling is tried again with the month first.
func hasOffset(date []byte, spelling timestamp.Spelling) bool {
	reading, err := spelling.Parse(date)
	if err != nil && !reading.HasOffset {
		reading, _ = timestamp.Spelling{Order: timestamp.MonthFirst}.Parse(date)
	}
	return reading.HasOffset
}

func (p *profile) isDates() bool { return p.mostly(p.dates) && !p.isDottedClocks() }

// mostly reports whether a count covers at least half of the cells. It is true of a column that has none.
func (p *profile) mostly(count int) bool { return 2*count >= p.cells }
