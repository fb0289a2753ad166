package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// The definition levels of a flat, optional field.
const (
	levelNull    = 0
	levelPresent = 1
)

// encoder turns rows into records. Each goroutine needs its own.
type encoder struct {
	*Format
	fittingTypes []Type // by column: the types that hold all cells that this encoder has seen
	scratch      []byte

	// These are scratch space for a filler.
	entry []byte
	texts table.Texts
}

// NewEncoder implements encode.Format.
func (f *Format) NewEncoder() encode.Encoder { return f.newEncoder() }

func (f *Format) newEncoder() *encoder {
	return &encoder{Format: f, fittingTypes: slices.Repeat([]Type{anyType}, len(f.columns))}
}

// Append appends a row as a record. If a cell does not fit its type, Append still looks at the rest of the row before it
// returns encode.ErrTypeTooNarrow. One restart can then widen all columns that the row needs.
func (e *encoder) Append(dst, record []byte, cells []table.Cell) ([]byte, error) {
	if e.labels != nil {
		return e.appendLabelled(dst, record, cells)
	}
	return e.appendColumns(dst, record, cells)
}

func (e *encoder) appendColumns(dst, record []byte, cells []table.Cell) ([]byte, error) {
	if e.verbatim {
		return append(dst, record...), nil
	}
	var tooNarrow error
	for i := range e.columns {
		c := &e.columns[i]
		switch cell := &cells[c.cell]; {
		case c.copiedLeaves != nil && len(cell.Raw) > 0:
			dst = append(dst, cell.Raw...)
		case c.copiedLeaves != nil:
			// The row comes from an input that lacks the field.
			for _, leaf := range c.copiedLeaves {
				dst = leaf.AppendNullField(dst)
			}
		case cell.Kind == table.Null:
			dst = append(dst, levelNull)
		case c.copiesValue:
			// The first byte of Raw is the input's definition level, which may differ from the output's.
			dst = append(dst, levelPresent)
			dst = append(dst, cell.Raw[1:]...)
		default:
			var err error
			dst, err = e.appendConverted(dst, i, cell)
			if err == nil {
				continue
			}
			if fault.KindOf(err) == fault.KindData {
				return dst, err
			}
			tooNarrow = err
		}
	}
	return dst, tooNarrow
}

// appendConverted converts a cell to the type of the i-th column, and appends it as an entry. The cell must not be null.
// It also excludes, in Types, the types that cannot hold the cell.
func (e *encoder) appendConverted(dst []byte, i int, cell *table.Cell) ([]byte, error) {
	c := &e.columns[i]
	v := e.valueOf(c, cell)
	if !c.pinned && !v.fits.has(e.fittingTypes[i]) {
		e.fittingTypes[i] &= v.fits
		e.Types.exclude(e.nameOf(c), ^v.fits)
	}
	if !v.fits.has(c.convertedTo) {
		return dst, e.misfit(c, cell)
	}
	dst = append(dst, levelPresent)
	switch c.convertedTo {
	case Float:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.float)), nil
	case Bool:
		return append(dst, byte(v.integer)), nil
	case micros:
		return binary.LittleEndian.AppendUint64(dst, uint64(v.micros)), nil
	case String:
		text := e.textOf(cell)
		return parquetrow.AppendByteArray(dst, text), encode.CheckUTF8(text)
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(v.integer)), nil
}

// misfit returns the error for a cell that its column's type cannot hold.
func (e *encoder) misfit(c *column, cell *table.Cell) error {
	if !c.pinned {
		return encode.ErrTypeTooNarrow
	}
	return fault.Data(fmt.Sprintf("%s does not fit the type that --type gives column %s",
		fault.Quote(e.textOf(cell)), fault.Quote(e.nameOf(c))))
}

// valueOf works out which types hold a cell, and converts the cell to each.
func (e *encoder) valueOf(c *column, cell *table.Cell) value {
	switch {
	case c.convertedTo == String:
		return value{fits: anyType} // No type is wider, so there is nothing to learn from the cell.
	case cell.Kind == table.Instant && !e.schema.Axis.Numeric:
		return instantValue(cell.Time)
	case c.timeLayout != "":
		return timestampValue(c.timeLayout, e.textOf(cell))
	case c.pinned:
		return pinnedValue(e.textOf(cell))
	case cell.Kind == table.Bool:
		return boolValue(len(cell.Text) == len("true"))
	case cell.Kind == table.Float && math.Abs(cell.Float()) < number.ExactFloats:
		return smallFloatValue(cell.Float())
	case cell.Kind == table.Integer:
		return integerValue(cell.Integer())
	case !cell.Kind.IsNumber() && cell.Kind != table.Instant:
		return value{fits: String}
	case e.schema.Columns[c.cell].Decimals:
		return decimalValue(e.textOf(cell))
	case e.schema.Columns[c.cell].Epochs:
		return epochValue(e.textOf(cell))
	}
	return numberValue(e.textOf(cell))
}

// textOf returns a cell as text, which is valid until the next call.
func (e *encoder) textOf(cell *table.Cell) []byte {
	return encode.Text(cell, &e.schema.Axis, &e.scratch)
}

func (e *encoder) nameOf(c *column) string { return e.schema.Columns[c.cell].Name }
