package infer

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Each file has its own decimal marks, which the cells of its numeric columns decide. At first, only the file's top
// rows count. If a later cell does not fit those marks, all cells are surveyed, and that verdict is final.

// topRows is how many rows of each file decide its marks, until all cells are surveyed.
const topRows = 200

// Marks are the decimal marks of a file. They never change, and files may share them.
type Marks struct {
	Columns []number.Mark // by the table's columns
	isFinal bool          // --decimal or a survey of all cells gave the marks
	// If some column is unclear, these are a cell with each mark, for the message.
	withPoint, withComma string
}

// IsAssumed reports that the decimal point is only assumed: no flag, survey or cell has told the marks.
func (m *Marks) IsAssumed() bool {
	return !m.isFinal && !slices.ContainsFunc(m.Columns, func(mark number.Mark) bool { return mark != number.BarePoint })
}

// IsInDoubt takes a cell that is no number under its column's mark. It reports whether the mark may be wrong, rather than the
// cell.
func (m *Marks) IsInDoubt(cell table.Cell, column int) bool {
	evidence := number.EvidenceOf(bytes.TrimSpace(cell.Text))
	if cell.Kind == table.Number || evidence == number.NoNumber || evidence == number.Unmarked {
		return false
	}
	return !m.isFinal || evidence.IsDoubtful() || m.Columns[column] == number.Unclear
}

// Counterexample takes a cell of a column whose mark is unclear. It returns a cell of the same file that shows the other
// decimal mark, if there is one: for 1,234 that may be 2.6.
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

// inferMarks gives every file its marks. It reads beyond the probe only if the probe hints at a comma, or a survey was asked
// for.
func (in *inference) inferMarks(ctx context.Context) error {
	s := in.schema
	isGiven := in.flags.Decimal != number.BarePoint
	usual := &Marks{
		Columns: slices.Repeat([]number.Mark{in.flags.Decimal}, len(s.Columns)),
		isFinal: isGiven || in.learned.surveysMarks,
	}
	s.Marks = slices.Repeat([]*Marks{usual}, len(in.input.Delimiters))
	sawComma := slices.ContainsFunc(in.numericProfiles(), func(p *profile) bool { return p.commaHints > 0 })
	expectsComma := sawComma || len(in.input.CommaFiles) > 0
	if isGiven || !expectsComma && !in.learned.surveysMarks {
		return nil
	}
	return in.decideMarks(ctx, in.learned.surveysMarks)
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

// decideMarks decides the marks of each file, from its top rows or from all of its rows.
func (in *inference) decideMarks(ctx context.Context, readsAllRows bool) error {
	soFar := in.schema.snapshot()
	marks := slices.Clone(soFar.Marks)
	query := Query{Columns: soFar.OfKind(table.NumberColumn, soFar.All()), FirstBlocks: !readsAllRows}
	var evidence *fileEvidence
	var previous *Marks
	finishFile := func() {
		if evidence != nil {
			previous = evidence.marks(in.input.Delimiters[evidence.file], readsAllRows, previous)
			marks[evidence.file] = previous
		}
	}
	err := in.input.Sample.Search(ctx, soFar, query, func(block Block) bool {
		if evidence == nil || evidence.file != block.File() {
			finishFile()
			evidence = &fileEvidence{file: block.File(), columns: make([]columnEvidence, len(soFar.Columns))}
			_, evidence.isKnownComma = slices.BinarySearch(in.input.CommaFiles, block.File())
		}
		rows := block.Len()
		if !readsAllRows {
			rows = min(rows, topRows)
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
	finishFile()
	in.schema.Marks = marks
	return err
}

// bareNumber takes the padding off a cell, and also the unit unless that is empty.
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
