package infer

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Each file has its own decimal marks, which the cells of its numeric columns decide. They are first taken
// from its top. A cell that they do not read calls for a survey of all cells, whose verdict is final.

// glanceRows is how many rows of each file give it its first marks.
const glanceRows = 200

// Marks are the decimal marks of a file. They never change, and files may share them.
type Marks struct {
	Columns []number.Mark // by the table's columns
	isFinal bool
	// If some column is unclear, these are a cell with each mark, for the message.
	withPoint, withComma string
}

// IsAssumed reports that the decimal point is only assumed: no flag, survey or cell has told the marks.
func (m *Marks) IsAssumed() bool {
	return !m.isFinal && !slices.ContainsFunc(m.Columns, func(mark number.Mark) bool { return mark != number.BarePoint })
}

// IsInDoubt takes a cell that is no number under its column's mark. It reports whether the mark may be at fault.
func (m *Marks) IsInDoubt(cell table.Cell, column int) bool {
	evidence := number.EvidenceOf(bytes.TrimSpace(cell.Text))
	if cell.Kind == table.Number || evidence == number.NoNumber || evidence == number.Unmarked {
		return false
	}
	return !m.isFinal || evidence.IsDoubtful() || m.Columns[column] == number.Unclear
}

// Counterexample returns a cell of the file that speaks against reading the value of an unclear column as it stands.
func (m *Marks) Counterexample(value string) string {
	hasComma := strings.Contains(value, ",")
	if m.withComma == "" || hasComma && m.withPoint != "" {
		return m.withPoint
	}
	return m.withComma
}

// PlainNumber appends a cell in the form that number.Parse reads. It is false if the cell is no number under the mark.
func PlainNumber(dst []byte, cell table.Cell, mark number.Mark) ([]byte, bool) {
	if cell.Kind == table.Number {
		return append(dst, cell.Text...), true
	}
	return mark.AppendPlain(dst, bytes.TrimSpace(cell.Text))
}

// markOf returns the decimal mark of a column in a block's file.
func (s *Schema) markOf(block Block, column int) number.Mark {
	return s.Marks[block.File()].Columns[column]
}

// inferMarks gives every file its marks. It reads beyond the probe only if there is a sign of a comma.
func (in *inference) inferMarks(ctx context.Context) error {
	s := in.schema
	isGiven := in.flags.Decimal != number.BarePoint
	usual := &Marks{
		Columns: slices.Repeat([]number.Mark{in.flags.Decimal}, len(s.Columns)),
		isFinal: isGiven || in.learned.surveysMarks,
	}
	s.Marks = slices.Repeat([]*Marks{usual}, len(in.input.Delimiters))
	sawComma := slices.ContainsFunc(in.numericProfiles(), func(p *profile) bool { return p.commaNumbers > 0 })
	if isGiven || !sawComma && !in.learned.surveysMarks {
		return nil
	}
	return in.surveyMarks(ctx, in.learned.surveysMarks)
}

// numericProfiles returns the profiles of the numeric columns that have one.
func (in *inference) numericProfiles() []*profile {
	var profiles []*profile
	for _, column := range in.schema.OfKind(table.NumberColumn, in.schema.All()) {
		if p := in.profiles[column]; p != nil {
			profiles = append(profiles, p)
		}
	}
	return profiles
}

// surveyMarks decides the marks of each file from its top, or from the whole of it.
func (in *inference) surveyMarks(ctx context.Context, whole bool) error {
	soFar := in.schema.snapshot()
	marks := slices.Clone(soFar.Marks)
	query := Query{Columns: soFar.OfKind(table.NumberColumn, soFar.All()), FirstBlocks: !whole}
	var evidence *fileEvidence
	var previous *Marks
	conclude := func() {
		if evidence != nil {
			previous = evidence.marks(in.input.Delimiters[evidence.file], whole, previous)
			marks[evidence.file] = previous
		}
	}
	err := in.input.Sample.Search(ctx, soFar, query, func(block Block) bool {
		if evidence == nil || evidence.file != block.File() {
			conclude()
			evidence = &fileEvidence{file: block.File(), columns: make([]columnEvidence, len(soFar.Columns))}
		}
		rows := block.Len()
		if !whole {
			rows = min(rows, glanceRows)
		}
		for i, column := range query.Columns {
			texts := block.Texts(i)
			for row := range rows {
				// The numbers of JSON and Parquet have no spelling to doubt.
				if !texts.IsNull(row) && (in.input.IsDelimited || block.Cell(column, row).Kind != table.Number) {
					evidence.add(column, bareNumber(texts.At(row), soFar.Columns[column].Unit))
				}
			}
		}
		return false
	})
	conclude()
	in.schema.Marks = marks
	return err
}

// bareNumber takes the padding off a cell, and its column's unit if that has one.
func bareNumber(text []byte, unit string) []byte {
	text = bytes.TrimSpace(text)
	if unit != "" {
		text, _ = number.WithoutUnit(text, unit)
	}
	return text
}

func (in *inference) mayHideComma() bool {
	var doubtful, certain int
	for _, p := range in.numericProfiles() {
		doubtful += p.doubtfulPoints
		certain += p.decimalPoints
	}
	return in.input.IsDelimited && doubtful > 0 && certain == 0 && slices.ContainsFunc(in.schema.Marks, (*Marks).IsAssumed)
}
