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

// NewBeside is New for rows whose files will lie beside others, and take the types of their columns.
// A kept column whose type is none of the Types has no effect here. CheckTypes compares it once the files are written.
func NewBeside(schema encode.Schema, options Options, kept []table.Column) (encode.Format, error) {
	options.Types = &Types{fixed: map[string]Type{}}
	schema.Columns = slices.Clone(schema.Columns)
	leaves := map[string]*parquetrow.Node{}
	for _, c := range kept {
		leaves[c.Name] = c.Leaf
	}
	for i := range schema.Columns {
		c := &schema.Columns[i]
		leaf := leaves[c.Name]
		// A duration would lose its unit in such a type, so it is left for CheckTypes to refuse.
		if leaf == nil || typeOf(leaf) == 0 || c.Leaf.IsDuration() {
			continue
		}
		options.Types.fixed[c.Name] = typeOf(leaf)
		if c.Leaf != nil && !c.Leaf.SameType(leaf) && len(leaf.Path) == 1 {
			// It is written by its values rather than copied.
			c.Leaf = nil
			c.Field = nil
		}
	}
	f, err := New(schema, options)
	return besideFormat{Format: f, kept: leaves}, err
}

// typeOf returns the Type that a leaf has, or zero.
func typeOf(leaf *parquetrow.Node) Type {
	for _, t := range []Type{Int, Float, Bool, micros, nanos, String} {
		if leaf.SameType(&parquetrow.Node{Element: newElement("", t, leaf.Meaning().UTC)}) {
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
	// Explain the cell that does not fit, or else try again with its text made plain.
	cells = slices.Clone(cells)
	for i := range e.columns {
		c := &e.columns[i]
		cell := &cells[c.cell]
		if c.convertedTo == 0 || cell.Kind == table.Null || e.valueOf(c, cell).fits.has(c.convertedTo) {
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
			cell.Text = strconv.AppendInt(nil, integer, 10) // An integer column holds 2.0.
		default:
			problem := fmt.Sprintf("is %s in the chunks that stay, which cannot hold %s", describe(e.kept[name]), fault.Quote(text))
			return dst, typeError(name, problem)
		}
	}
	return e.encoder.Append(dst, record, cells)
}

// CheckTypes compares the columns of kept and new files, which have the same names.
func CheckTypes(kept, own []table.Column) error {
	for i, old := range kept {
		c := own[i]
		bothFlat := old.Leaf != nil && c.Leaf != nil
		switch {
		case bothFlat && !old.Leaf.SameType(c.Leaf):
			problem := fmt.Sprintf("is %s in the chunks that stay, but %s in this run", describe(old.Leaf), describe(c.Leaf))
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

// describe names a leaf's type as Parquet does, unless it has a unit.
func describe(leaf *parquetrow.Node) string {
	if leaf.Measure != (parquetrow.Measure{}) {
		return fault.Printable(leaf.Measure.String())
	}
	if logical := leaf.Element.LogicalType; logical.Value != nil {
		return logical.String()
	}
	return leaf.Element.Type.V.String()
}
