package readers

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/csv"
)

// probeRows is how many rows decide what the columns hold.
const probeRows = 1000

// profile is what a column's cells in the probe look like.
type profile struct {
	cells     int // that are not null
	nulls     int
	nullWords int
	words     wordTally

	numbers, quoted             int // quoted ones are strings in JSON or Parquet
	integers, identifiers       int
	phoneNumbers                int
	first, last, least, largest float64
	falls                       bool

	commaNumbers, decimalPoints, doubtfulPoints int

	dates, packed, withOffset int
	order                     timestamp.Order
	years                     timestamp.ShortYears
	firstDate                 *table.DoubtError // in case its year is in doubt
	timesOfDay, bools         int
}

func (t *Table) probeSpelling() timestamp.Spelling {
	return timestamp.Spelling{Packed: true, Order: cmp.Or(t.options.DateOrder, timestamp.DayFirst), Format: t.options.TimeFormat}
}

// sniffKind serves the search for a CSV header.
func (t *Table) sniffKind(text []byte) csv.CellKind {
	switch {
	case len(text) == 0:
		return csv.Empty
	case isNullWord(text) || t.nulls.isToken(text):
		return csv.NullWord
	// A column may well be called Inf or NaN.
	case number.IsWord(text) && text[0] != '-':
		return csv.NullWord
	case number.EvidenceOf(text) != number.NoNumber:
		return csv.Number
	case t.probeSpelling().LooksLikeDate(text) || timestamp.Spelling{}.LooksLikeDate(text) || timestamp.IsTimeOfDay(text):
		return csv.Time
	}
	return csv.Word
}

func (t *Table) addToProfile(p *profile, cell table.Cell) {
	text := bytes.TrimSpace(cell.Text)
	switch {
	case cell.Kind == table.Null || t.nulls.isToken(text):
		p.nulls++
		return
	case isNullWord(text):
		p.nullWords++
		return
	}
	p.cells++
	shows := number.Unmarked
	if cell.Kind != table.Number {
		shows = number.EvidenceOf(text)
	}
	if shows != number.NoNumber {
		p.addNumber(cell.Kind, text, shows)
	}
	if !isReading(cell) && !number.IsWord(text) {
		p.words.addWord(text)
	}
	if cell.Kind == table.Bool || cell.Kind == table.Untyped && isBool(text) {
		p.bools++
	}
	if shows != number.NoNumber && t.options.TimeFormat == "" {
		if timestamp.IsPacked(text) {
			p.packed++
		}
		return
	}
	switch reading, err := t.probeSpelling().Parse(text); {
	case t.probeSpelling().LooksLikeDate(text):
		p.dates++
		p.years.See(text)
		p.order = cmp.Or(p.order, timestamp.OrderShownBy(text))
		if reading.HasOffset || err != nil && hasOffsetMonthFirst(text) {
			p.withOffset++
		}
	case timestamp.IsTimeOfDay(text):
		if p.timesOfDay++; bytes.ContainsAny(text, "Z+-") {
			p.withOffset++
		}
	}
}

func hasOffsetMonthFirst(text []byte) bool {
	reading, _ := timestamp.Spelling{Order: timestamp.MonthFirst}.Parse(text)
	return reading.HasOffset
}

func (p *profile) addNumber(kind table.CellKind, text []byte, shows number.Evidence) {
	switch shows {
	case number.Unmarked:
	case number.ShowsPoint:
		p.decimalPoints++
	case number.DoubtfulPoint:
		p.doubtfulPoints++
	default:
		p.commaNumbers++
	}
	if kind == table.Untyped && number.LooksLikePhoneNumber(text) {
		p.phoneNumbers++
	}
	switch {
	case kind == table.String && !number.IsWord(text):
		p.quoted++
	case number.IsInteger(text):
		if p.integers++; kind == table.Untyped && number.LooksLikeIdentifier(text) {
			p.identifiers++
		}
	}
	var buffer [48]byte
	plain, ok := number.Point.AppendPlain(buffer[:0], text)
	if !ok {
		plain, _ = number.Comma.AppendPlain(buffer[:0], text)
	}
	value, _ := number.Parse(plain)
	if p.numbers++; p.numbers == 1 {
		p.first, p.last, p.least, p.largest = value.Float, value.Float, value.Float, value.Float
	}
	p.falls = p.falls || value.Float < p.last || math.IsNaN(value.Float)
	p.last, p.least, p.largest = value.Float, min(p.least, value.Float), max(p.largest, value.Float)
}

func (p *profile) mostly(count int) bool { return 2*count >= p.cells }

// isIdentifiers reports digits that would lose something as numbers.
func (p *profile) isIdentifiers() bool {
	return p.identifiers > 0 && p.integers == p.numbers || p.cells > 0 && p.phoneNumbers == p.cells
}

// isNumerals reports cells that read as numbers, whatever their column is taken for.
func (p *profile) isNumerals() bool { return p.cells > 0 && p.mostly(p.numbers) }

func (p *profile) kind() table.Kind {
	switch {
	case p.mostly(p.numbers-p.quoted) && !p.isIdentifiers():
		return table.NumberColumn
	case p.mostly(p.dates):
		return table.TimeColumn
	case p.bools == p.cells && p.nullWords == 0:
		return table.BoolColumn
	}
	return table.TextColumn
}

// epochUnit returns the unit in which all cells lie between 1990 and 2100, or zero.
func (p *profile) epochUnit() time.Duration {
	if unit := timestamp.EpochUnit(p.least); p.cells > 0 && p.mostly(p.numbers) && unit == timestamp.EpochUnit(p.largest) {
		return unit
	}
	return 0
}

// sample visits the rows of the probe, whose cells in some columns can then be read.
func (t *Table) sample(ctx context.Context, columns []int, visit func(s *slot, row int)) error {
	left := probeRows
	size := 0
	var record []byte
	return t.scan(ctx, scanSpec{plan: table.Plan{Texts: columns}, probe: true}, func(s *slot) error {
		for row := 0; row < s.block.Len() && left > 0; row, left = row+1, left-1 {
			visit(s, row)
			if t.format != table.Parquet {
				record = s.block.AppendRecord(record[:0], row)
				size += len(record)
			}
		}
		// Huge rows cut the probe short, so that it stays quick.
		if left == 0 || size > 32<<20 || t.options.Live && left < probeRows {
			return table.ErrStop
		}
		return nil
	})
}

// probe profiles those of the columns that have no profile yet.
func (t *Table) probe(ctx context.Context, columns []int) error {
	columns = slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return t.profiles[column] != nil })
	if len(columns) == 0 {
		return nil
	}
	for _, column := range columns {
		t.profiles[column] = new(profile)
	}
	return t.sample(ctx, columns, func(s *slot, row int) {
		for _, column := range columns {
			p := t.profiles[column]
			t.addToProfile(p, s.cell(column, row))
			if p.firstDate == nil && p.years.FitsYearFirst() {
				p.firstDate = &table.DoubtError{Topic: table.ShortYear, Place: s.Place(row), Column: column, Value: string(s.cell(column, row).Text)}
			}
		}
	})
}
