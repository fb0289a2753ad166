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

// NewBeside prepares a shape whose files will lie beside others, and take the types of their columns.
// Where that is no Type, a column stays as it is, and CheckTypes has the last word.
func NewBeside(shape encode.Schema, options Options, kept []table.Column) (encode.Format, error) {
	options.Types = &Types{fixed: map[string]Type{}}
	shape.Columns = slices.Clone(shape.Columns)
	leaves := map[string]*parquetrow.Node{}
	for _, c := range kept {
		leaves[c.Name] = c.Leaf
	}
	for i := range shape.Columns {
		c := &shape.Columns[i]
		leaf := leaves[c.Name]
		if leaf == nil || typeOf(leaf) == 0 {
			continue
		}
		options.Types.fixed[c.Name] = typeOf(leaf)
		if c.Leaf != nil && !c.Leaf.SameType(leaf) && len(leaf.Path) == 1 {
			// It is written by its values rather than copied.
			c.Leaf, c.Field = nil, nil
		}
	}
	f, err := New(shape, options)
	return besideFormat{Format: f, kept: leaves}, err
}

// typeOf returns the Type that a leaf has, or zero.
func typeOf(leaf *parquetrow.Node) Type {
	for _, t := range []Type{Int, Float, Bool, micros, nanos, String} {
		if leaf.SameType(&parquetrow.Node{Element: element("", t, leaf.Meaning().UTC)}) {
			return t
		}
	}
	return 0
}

type besideFormat struct {
	*Format
	kept map[string]*parquetrow.Node // the type of each flat column
}

func (f besideFormat) NewEncoder() encode.Encoder {
	own, _ := f.Format.NewEncoder().(*encoder)
	return besideEncoder{encoder: own, kept: f.kept}
}

// besideEncoder refuses a cell that would widen a fixed type.
type besideEncoder struct {
	*encoder
	kept map[string]*parquetrow.Node
}

func (e besideEncoder) Append(dst, record []byte, cells []table.Cell) ([]byte, error) {
	encoded, err := e.encoder.Append(dst, record, cells)
	if !errors.Is(err, encode.ErrOutgrown) {
		return encoded, err
	}
	cells = slices.Clone(cells)
	for i := range e.columns {
		c := &e.columns[i]
		cell := &cells[c.cell]
		if c.typed == 0 || cell.Kind == table.Null || e.valueOf(c, cell).holds&c.typed != 0 {
			continue
		}
		name, text := e.shape.Columns[c.cell].Name, encode.Text(cell, &e.shape.Axis, &e.scratch)
		integer, exact, _ := number.Fixed(text, 0)
		switch {
		case e.kept[name] == nil:
			return dst, fault.Usage(fmt.Sprintf("the chunks that stay have no column %s; choose another folder, or delete all parts of this one with --replace all", fault.Quote(name)))
		case c.typed == Int && cell.Kind == table.Number && exact:
			cell.Text = strconv.AppendInt(nil, integer, 10) // An integer column holds 2.0.
		default:
			return dst, typeError(name, fmt.Sprintf("is %s in the chunks that stay, which cannot hold %s", describe(e.kept[name]), fault.Quote(text)))
		}
	}
	return e.encoder.Append(dst, record, cells)
}

// CheckTypes compares the columns of kept and new files, which have the same names.
func CheckTypes(kept, own []table.Column) error {
	for i, old := range kept {
		switch c := own[i]; {
		case old.Leaf != nil && c.Leaf != nil && !old.Leaf.SameType(c.Leaf):
			return typeError(c.Name, fmt.Sprintf("is %s in the chunks that stay, but %s in this run", describe(old.Leaf), describe(c.Leaf)))
		case (old.Leaf == nil || c.Leaf == nil) && !slices.EqualFunc(old.Field.Leaves(), c.Field.Leaves(), sameLeaf):
			return typeError(c.Name, "is nested in another way in the chunks that stay")
		}
	}
	return nil
}

func sameLeaf(a, b *parquetrow.Node) bool { return a.Repetition == b.Repetition && a.SameType(b) }

func typeError(column, problem string) error {
	return fault.Data(fmt.Sprintf("column %s %s; convert the folder to a new one with a --type that holds every run's values, and add to that", fault.Quote(column), problem))
}

// describe spells a leaf's type as Parquet does, unless it has a unit.
func describe(leaf *parquetrow.Node) string {
	if leaf.Measure != (parquetrow.Measure{}) {
		return fault.Printable(leaf.Measure.String())
	}
	if logical := leaf.Element.LogicalType; logical.Value != nil {
		return logical.String()
	}
	return leaf.Element.Type.V.String()
}
