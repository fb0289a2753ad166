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
	kinds       map[string]table.Kind      // of columns that are empty in the probe
	isKindSeen  map[string]bool            // a cell has shown the entry in kinds, which is otherwise a guess
	orders      map[string]timestamp.Order // of day and month
	yearIsLast  map[string]bool            // dates such as 24-01-15 do not start with the year
	holdsValues map[string]bool            // the column starts with a few distinct words, but has numbers too
	units       map[string]string          // of columns that are empty in the probe
	mixesUnits  map[string]bool            // the column has amounts in more than one unit

	surveysMarks    bool    // all cells decide the decimal marks, not only the top of each file
	hasOffsets      bool    // some time has an offset from UTC
	timeHasDecimals bool    // some numeric time is no integer
	largestTime     float64 // the magnitude of numeric time that the ticks must have room for
}

// NewLearned returns a Learned that knows nothing yet.
func NewLearned() *Learned {
	return &Learned{
		kinds:       map[string]table.Kind{},
		isKindSeen:  map[string]bool{},
		orders:      map[string]timestamp.Order{},
		yearIsLast:  map[string]bool{},
		holdsValues: map[string]bool{},
		units:       map[string]string{},
		mixesUnits:  map[string]bool{},
	}
}

// ErrUndecided means that the whole input does not settle a doubt.
var ErrUndecided = errors.New("no other cell tells")

// SurveyMarks makes Infer decide the decimal marks from all cells. It returns false if that was asked for before.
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
	// Leave room for the times to grow, so that the job does not start over for each larger one. That room may take away only
	// the places beyond defaultPlaces.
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

// FindYearPlace settles whether dates such as 24-01-15 start with the year. It reads the column until a date rules that out,
// or else to its end. It returns ErrUndecided if the year may still come first.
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
	l.yearIsLast[schema.Columns[column].Name] = true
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

// FindKinds takes those of the columns that are empty in the probe, and learns the kind of each from its first cell that is
// not null. Such columns were assumed to be numeric, and the result reports whether that was wrong for any of them.
func (l *Learned) FindKinds(ctx context.Context, sample Sample, schema *Schema, flags Flags, columns []int) (bool, error) {
	isUnknown := func(column int) bool { return l.kinds[schema.Columns[column].Name] == "" }
	isAsked := func(column int) bool { return isUnknown(column) && slices.Contains(columns, column) }
	query := Query{Columns: filter(schema.emptyColumns, isAsked), SkipsLacking: true, SkipsDropped: true}
	if len(query.Columns) == 0 {
		return false, nil
	}
	unknownCount := len(query.Columns)
	foundOtherKind := false
	err := sample.Search(ctx, schema, query, func(block Block) bool {
		for i, column := range query.Columns {
			if !isUnknown(column) {
				continue
			}
			if p := profileOfFirstCell(block, column, block.Texts(i), &flags, &schema.Nulls); p != nil {
				name := schema.Columns[column].Name
				kind := p.kind()
				if p.holdsAmounts() {
					l.units[name] = p.amounts.unit
				}
				l.kinds[name] = kind
				l.isKindSeen[name] = true
				foundOtherKind = foundOtherKind || kind != table.NumberColumn
				unknownCount--
			}
		}
		return unknownCount == 0
	})
	for _, column := range filter(query.Columns, isUnknown) {
		l.kinds[schema.Columns[column].Name] = table.NumberColumn
	}
	return foundOtherKind, err
}

// IsKindGuessed reports whether a column's kind is still a guess: no cell has shown it, and neither the input nor a flag gives
// it.
func (l *Learned) IsKindGuessed(schema *Schema, column int) bool {
	return slices.Contains(schema.emptyColumns, column) && !l.isKindSeen[schema.Columns[column].Name]
}

// profileOfFirstCell profiles the block's first cell in a column that is not null. It returns nil if there is no such cell.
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
