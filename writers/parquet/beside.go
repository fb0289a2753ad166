package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// NewBeside is like New, for files that are added to a folder in which earlier files are kept. The new files must have the
// same types, so a column takes the type of the kept column of its name, and never widens.
// If no Type matches a kept column, that column has no effect here. CheckTypes compares it once the files are written.
func NewBeside(schema encode.Schema, options Options, kept []table.Column) (encode.Format, error) {
	options.Types = &Types{fixed: map[string]Type{}}
	schema.Columns = slices.Clone(schema.Columns)
	keptLeaves := map[string]*parquetrow.Node{}
	for _, c := range kept {
		keptLeaves[c.Name] = c.Leaf
	}
	for i := range schema.Columns {
		c := &schema.Columns[i]
		keptLeaf := keptLeaves[c.Name]
		// No Type has a unit, so a duration is not converted. CheckTypes refuses it later.
		if keptLeaf == nil || typeOf(keptLeaf) == noType || c.Leaf.IsDuration() {
			continue
		}
		options.Types.fixed[c.Name] = typeOf(keptLeaf)
		isTopLevel := len(keptLeaf.Path) == 1
		if c.Leaf != nil && !c.Leaf.SameType(keptLeaf) && isTopLevel {
			// Without its Parquet type, the column is converted cell by cell rather than copied.
			c.Leaf = nil
			c.Field = nil
		}
	}
	f, err := New(schema, options)
	return besideFormat{Format: f, kept: keptLeaves}, err
}

// typeOf returns the Type that matches a leaf, or noType.
func typeOf(leaf *parquetrow.Node) Type {
	for _, t := range []Type{Int, Float, Bool, micros, nanos, String} {
		if leaf.SameType(&parquetrow.Node{Element: newElement("", t, leaf.Meaning().UTC)}) {
			return t
		}
	}
	return noType
}

// besideFormat is the Format of NewBeside.
type besideFormat struct {
	*Format
	kept map[string]*parquetrow.Node // the type of each flat column
}

func (f besideFormat) NewEncoder() encode.Encoder {
	return besideEncoder{encoder: f.newEncoder(), kept: f.kept}
}

// besideEncoder refuses a cell that would widen a fixed type.
type besideEncoder struct {
	*encoder
	kept map[string]*parquetrow.Node
}

func (e besideEncoder) Append(dst, record []byte, cells []table.Cell) ([]byte, error) {
	encoded, err := e.encoder.Append(dst, record, cells)
	if !errors.Is(err, encode.ErrTypeTooNarrow) {
		return encoded, err
	}
	// Some cell does not fit. A whole number such as 2.0 is respelled as 2 for a second try, and any other misfit is an error.
	cells = slices.Clone(cells)
	for i := range e.columns {
		c := &e.columns[i]
		cell := &cells[c.cell]
		if c.convertedTo == noType || cell.Kind == table.Null || e.valueOf(c, cell).fits.has(c.convertedTo) {
			continue
		}
		name := e.nameOf(c)
		text := e.textOf(cell)
		integer, exact, _ := number.Fixed(text, 0)
		switch {
		case e.kept[name] == nil:
			return dst, fault.Usage(fmt.Sprintf(
				"the chunks that stay have no column %s; choose another folder, or delete all parts of this one with --replace all",
				fault.Quote(name)))
		case c.convertedTo == Int && cell.Kind == table.Number && exact:
			cell.Text = strconv.AppendInt(nil, integer, 10)
		default:
			problem := fmt.Sprintf("is %s in the chunks that stay, which cannot hold %s", typeName(e.kept[name]), fault.Quote(text))
			return dst, typeError(name, problem)
		}
	}
	return e.encoder.Append(dst, record, cells)
}

// CheckTypes fails if a column has different types in the kept and the new files.
// Both lists have the same names in the same order.
func CheckTypes(kept, added []table.Column) error {
	for i, old := range kept {
		c := added[i]
		bothFlat := old.Leaf != nil && c.Leaf != nil
		switch {
		case bothFlat && !old.Leaf.SameType(c.Leaf):
			problem := fmt.Sprintf("is %s in the chunks that stay, but %s in this run", typeName(old.Leaf), typeName(c.Leaf))
			return typeError(c.Name, problem)
		case !bothFlat && !slices.EqualFunc(old.Field.Leaves(), c.Field.Leaves(), sameLeaf):
			return typeError(c.Name, "is nested in another way in the chunks that stay")
		}
	}
	return nil
}

func sameLeaf(a, b *parquetrow.Node) bool { return a.MaxRepetition == b.MaxRepetition && a.SameType(b) }

func typeError(column, problem string) error {
	return fault.Data(fmt.Sprintf(
		"column %s %s; convert the folder to a new one with a --type that holds every run's values, and add to that",
		fault.Quote(column), problem))
}

// typeName names a leaf's type for a message: by its measure if it has one, and otherwise as Parquet does.
func typeName(leaf *parquetrow.Node) string {
	if leaf.Measure != (parquetrow.Measure{}) {
		return fault.Printable(leaf.Measure.String())
	}
	if logical := leaf.Element.LogicalType; logical.Value != nil {
		return logical.String()
	}
	return leaf.Element.Type.V.String()
}
