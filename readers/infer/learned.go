package infer

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Learned is what the rows beyond the probe have shown. It only grows, and its methods must not be called concurrently.
// Columns go by name here, since their numbers can change from one schema to the next.
type Learned struct {
	kinds       map[string]table.Kind // of columns that are empty in the probe
	seen        map[string]bool       // some cell has shown that kind
	orders      map[string]timestamp.Order
	holdsValues map[string]bool   // its numbers are few, but so are its words
	units       map[string]string // of columns that are empty in the probe
	mixesUnits  map[string]bool

	surveysMarks    bool // all cells decide the decimal marks
	yearIsLast      bool
	hasOffsets      bool
	timeHasDecimals bool
	largestTime     float64
}

// NewLearned knows nothing yet.
func NewLearned() *Learned {
	return &Learned{
		kinds:       map[string]table.Kind{},
		seen:        map[string]bool{},
		orders:      map[string]timestamp.Order{},
		holdsValues: map[string]bool{},
		units:       map[string]string{},
		mixesUnits:  map[string]bool{},
	}
}

// ErrUndecided means that the whole input does not settle a doubt.
var ErrUndecided = errors.New("no other cell tells")

// SurveyMarks makes Infer decide the decimal marks from all cells. It is false if that is so already.
func (l *Learned) SurveyMarks() bool {
	isNews := !l.surveysMarks
	l.surveysMarks = true
	return isNews
}

// NoteOffset records that some time has an offset.
func (l *Learned) NoteOffset() { l.hasOffsets = true }

// NoteValues records that a column which starts out as words holds values.
func (l *Learned) NoteValues(schema *Schema, column int) {
	l.holdsValues[schema.Columns[column].Name] = true
}

// NoteTime records a numeric time, in its plain form, that has too many places or is too large for the schema's scale.
func (l *Learned) NoteTime(schema *Schema, plain string) {
	l.timeHasDecimals = l.timeHasDecimals || number.Places([]byte(plain)) > 0
	value, _ := number.Parse([]byte(plain))
	size := math.Abs(value.Float)
	if size*math.Pow10(schema.Axis.Scale) < maxTicks {
		return
	}
	l.largestTime = size
	// Room for growth bounds the number of passes, but it is not worth any of the default places.
	if schema.Axis.Scale > defaultPlaces {
		const largestWithDefaultPlaces = 9e9
		l.largestTime = min(growthRoom*size, max(size, largestWithDefaultPlaces))
	}
}

// FindDateOrder reads a column until a date shows whether the day or the month comes first.
func (l *Learned) FindDateOrder(ctx context.Context, sample Sample, schema *Schema, column int) error {
	order := timestamp.UnknownOrder
	err := searchColumn(ctx, sample, schema, column, func(text []byte) bool {
		order = timestamp.OrderShownBy(text)
		return order != timestamp.UnknownOrder
	})
	if err != nil {
		return err
	}
	if order == timestamp.UnknownOrder {
		return ErrUndecided
	}
	l.orders[schema.Columns[column].Name] = order
	return nil
}

// FindYearPlace follows all dates of a column, unless one rules out that the year comes first.
func (l *Learned) FindYearPlace(ctx context.Context, sample Sample, schema *Schema, column int) error {
	var years timestamp.ShortYears
	err := searchColumn(ctx, sample, schema, column, func(text []byte) bool {
		years.See(text)
		return years.RulesOutYearFirst()
	})
	if err != nil {
		return err
	}
	if years.IsAmbiguous() {
		return ErrUndecided
	}
	l.yearIsLast = true
	return nil
}

// searchColumn visits the cells of a column that are not null, until visit has had enough.
func searchColumn(ctx context.Context, sample Sample, schema *Schema, column int, visit func(text []byte) (enough bool)) error {
	return sample.Search(ctx, schema, Query{Columns: []int{column}}, func(block Block) bool {
		texts := block.Texts(0)
		for row := range block.Len() {
			if !texts.IsNull(row) && visit(bytes.TrimSpace(texts.At(row))) {
				return true
			}
		}
		return false
	})
}

// FindKinds gives each of some columns that is empty in the probe the kind of its first cell.
// It reports whether any is not numeric, as such columns were taken to be.
func (l *Learned) FindKinds(ctx context.Context, sample Sample, schema *Schema, flags Flags, columns []int) (bool, error) {
	isOpen := func(column int) bool { return l.kinds[schema.Columns[column].Name] == "" }
	isAsked := func(column int) bool { return isOpen(column) && slices.Contains(columns, column) }
	query := Query{Columns: filter(schema.emptyColumns, isAsked), SkipsLacking: true, SkipsDropped: true}
	if len(query.Columns) == 0 {
		return false, nil
	}
	left := len(query.Columns)
	isNews := false
	err := sample.Search(ctx, schema, query, func(block Block) bool {
		for i, column := range query.Columns {
			if !isOpen(column) {
				continue
			}
			if p := profileOfFirstCell(block, column, block.Texts(i), &flags, &schema.Nulls); p != nil {
				kind := p.kind()
				if p.holdsAmounts() {
					l.units[schema.Columns[column].Name] = p.amounts.unit
				}
				l.kinds[schema.Columns[column].Name] = kind
				l.seen[schema.Columns[column].Name] = true
				isNews = isNews || kind != table.NumberColumn
				left--
			}
		}
		return left == 0
	})
	for _, column := range filter(query.Columns, isOpen) {
		l.kinds[schema.Columns[column].Name] = table.NumberColumn
	}
	return isNews, err
}

// IsKindGuessed reports a column of which no cell has been seen, and whose kind nothing else has told.
func (l *Learned) IsKindGuessed(schema *Schema, column int) bool {
	return slices.Contains(schema.emptyColumns, column) && !l.seen[schema.Columns[column].Name]
}

// profileOfFirstCell is nil if the block has only nulls in the column.
func profileOfFirstCell(block Block, column int, texts *table.Texts, flags *Flags, nulls *Nulls) *profile {
	for row := range block.Len() {
		if texts.IsNull(row) {
			continue
		}
		var p profile
		p.add(block.Cell(column, row), flags, nulls)
		if p.cells > 0 {
			return &p
		}
	}
	return nil
}
