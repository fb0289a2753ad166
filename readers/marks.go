package readers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/internal/source"
)

// Each file has its own decimal marks, which the cells of its numeric columns decide. They are first taken
// from its top. A cell that they do not read calls for a survey of all cells, whose verdict is final.

// marks are the decimal marks of one file.
type marks struct {
	columns []number.Mark // by the table's columns
	isFinal bool
	// For a message, a cell of each kind. Set only if some column is unclear.
	withPoint, withComma string
}

// doubt is for a cell that is no number under its column's mark. It is nil if that is simply a bad cell.
func (m *marks) doubt(cell table.Cell, column int) *cellFault {
	shows := number.EvidenceOf(bytes.TrimSpace(cell.Text))
	switch {
	case cell.Kind == table.Number || shows == number.NoNumber || shows == number.Unmarked:
		return nil
	case m.isFinal && !shows.IsDoubtful() && m.columns[column] != number.Unclear:
		return nil
	}
	return doubtedMark
}

// markEvidence counts what the numbers of one column show.
type markEvidence struct {
	numbers        int
	points, commas int // cells that can only have that decimal mark
	// Cells that can only be read with that separator between thousands.
	groupedByPoints, groupedByCommas int
	doubtfulPoints, doubtfulCommas   int
}

// fileEvidence is the evidence of a file, by the table's columns.
type fileEvidence struct {
	columns              []markEvidence
	withPoint, withComma string // the first cell that suggests each mark
}

func (f *fileEvidence) see(column int, text []byte) {
	e := &f.columns[column]
	switch number.EvidenceOf(text) {
	case number.NoNumber:
		return
	case number.ShowsPoint:
		e.points++
	case number.ShowsComma:
		e.commas++
	case number.GroupsByCommas:
		e.groupedByCommas++
		if bytes.IndexByte(text, '.') >= 0 {
			e.points++
		}
	case number.GroupsByPoints:
		e.groupedByPoints++
		if bytes.IndexByte(text, ',') >= 0 {
			e.commas++
		}
	case number.DoubtfulPoint:
		e.doubtfulPoints++
	case number.DoubtfulComma:
		e.doubtfulCommas++
	}
	e.numbers++
	if f.withPoint == "" && e.points+e.groupedByCommas > 0 {
		f.withPoint = string(text)
	}
	if f.withComma == "" && e.commas+e.groupedByPoints > 0 {
		f.withComma = string(text)
	}
}

// verdict holds the rules. A separator is read as thousands only on the word of a whole column, or of the column itself.
func (f *fileEvidence) verdict(delimiter byte) []number.Mark {
	var points, commas int
	var hasPointColumn, hasCommaColumn bool
	for _, e := range f.columns {
		points += e.points
		commas += e.commas
		hasPointColumn = hasPointColumn || 2*e.points > e.numbers
		hasCommaColumn = hasCommaColumn || 2*e.commas > e.numbers
	}
	verdict := make([]number.Mark, len(f.columns))
	for column, e := range f.columns {
		forPoint := e.points + e.groupedByCommas
		forComma := e.commas + e.groupedByPoints
		switch {
		case delimiter != ',' && points+e.groupedByCommas == 0 && (hasCommaColumn || e.groupedByPoints > 0):
			verdict[column] = number.Comma
		case commas+e.groupedByPoints == 0 && (hasPointColumn || e.groupedByCommas > 0):
			verdict[column] = number.Point
		case e.doubtfulPoints > 0 && f.withComma != "", e.doubtfulCommas > 0 && f.withPoint != "":
			verdict[column] = number.Unclear
		case forComma > forPoint, forComma+forPoint == 0 && commas > points:
			verdict[column] = number.BareComma
		}
	}
	return verdict
}

// glanceRows is how many rows of each file give it its first marks.
const glanceRows = 200

// decideMarks gives every file its marks.
func (t *Table) decideMarks(ctx context.Context) error {
	usual := &marks{columns: slices.Repeat([]number.Mark{t.options.Decimal}, len(t.Schema.Columns))}
	usual.isFinal = t.options.Decimal != number.BarePoint
	for _, in := range t.parts {
		in.marks = usual
	}
	sawComma := slices.ContainsFunc(t.Schema.OfKind(table.NumberColumn, t.Schema.All()), func(column int) bool {
		return t.profiles[column] != nil && t.profiles[column].commaNumbers > 0
	})
	var err error
	if !usual.isFinal && (sawComma || t.learned.surveysMarks) {
		usual.isFinal = t.learned.surveysMarks
		err = t.surveyMarks(ctx, t.learned.surveysMarks)
	}
	for _, in := range slices.Backward(t.parts) {
		if in.binding != nil {
			in.binding.marks = in.marks.columns
		}
	}
	return err
}

// surveyMarks reads the top of each file, or all of it.
func (t *Table) surveyMarks(ctx context.Context, whole bool) error {
	numeric := t.Schema.OfKind(table.NumberColumn, t.Schema.All())
	found := map[int32]*marks{}
	var evidence fileEvidence
	var latest *marks
	current := int32(-1)
	conclude := func() {
		if current < 0 {
			return
		}
		own := &marks{columns: evidence.verdict(t.parts[current].binding.delimiter), isFinal: whole}
		if slices.Contains(own.columns, number.Unclear) {
			own.withPoint = evidence.withPoint
			own.withComma = evidence.withComma
		} else if latest != nil && slices.Equal(own.columns, latest.columns) {
			own = latest
		}
		found[current] = own
		latest = own
	}
	spec := scanSpec{plan: table.Plan{Texts: numeric}, stopAtCap: true, firstBlocks: !whole}
	err := t.scan(ctx, spec, func(s *slot) error {
		if s.index != current {
			conclude()
			current = s.index
			evidence = fileEvidence{columns: make([]markEvidence, len(t.Schema.Columns))}
		}
		rows := s.Len
		if !whole {
			rows = min(rows, glanceRows)
		}
		for i, column := range numeric {
			t.seeColumn(&evidence, s, column, &s.Texts[i], rows)
		}
		return nil
	})
	conclude()
	for index, own := range found {
		t.parts[index].marks = own
	}
	if errors.Is(err, source.ErrCap) {
		return nil
	}
	return err
}

func (t *Table) seeColumn(evidence *fileEvidence, s *slot, column int, texts *table.Texts, rows int) {
	for row := range rows {
		// The numbers of JSON and Parquet have no spelling to doubt.
		if !texts.IsNull(row) && (t.format == table.CSV || s.cell(column, row).Kind != table.Number) {
			evidence.see(column, bytes.TrimSpace(texts.At(row)))
		}
	}
}

// watchForComma looks through the numeric columns that the job may not read. Where
// the delimiter is no comma, a decimal comma in one of them changes how 1.234 is read.
func (c *converter) watchForComma() {
	s := c.slot
	s.commaDoubt = nil
	readsNumbers := c.plan.Interpreted || c.plan.Canonical || len(c.plan.Numbers) > 0 || len(s.Times) > 0 && c.schema.Axis.Numeric
	isOpen := !s.part.marks.isFinal && s.part.binding.delimiter != ',' && !slices.ContainsFunc(s.part.marks.columns, isMarked)
	if !readsNumbers || !isOpen || !s.block.MayHoldDecimalComma() {
		return
	}
	for _, column := range c.schema.OfKind(table.NumberColumn, c.schema.All()) {
		c.fillTexts(column, &c.texts, false)
		for row := range s.Len {
			if text := c.texts.At(row); bytes.IndexByte(text, ',') >= 0 && number.EvidenceOf(text) != number.NoNumber {
				s.commaDoubt = &table.DoubtError{Topic: table.DecimalMark, Column: column, Value: string(text)}
				s.commaRow = row
				return
			}
		}
	}
}

func isMarked(m number.Mark) bool { return m != number.BarePoint }

// MayHideComma reports a probe that has cells like 1.234 and nothing that shows how they are meant.
func (t *Table) MayHideComma() bool {
	if t.options.Live || t.format != table.CSV || t.Schema.Origin.Delimiter == ',' {
		return false
	}
	isOpen := func(in *part) bool { return !in.marks.isFinal && !slices.ContainsFunc(in.marks.columns, isMarked) }
	var doubtful, shown int
	for _, column := range t.Schema.OfKind(table.NumberColumn, t.Schema.All()) {
		if p := t.profiles[column]; p != nil {
			doubtful += p.doubtfulPoints
			shown += p.decimalPoints
		}
	}
	return doubtful > 0 && shown == 0 && !t.learned.surveysMarks && slices.ContainsFunc(t.parts, isOpen)
}

// SettleMarks makes the next Describe survey all cells.
func (t *Table) SettleMarks() { t.learned.surveysMarks = true }

// unclearMark is the error for a cell that is still in doubt after the survey.
func (t *Table) unclearMark(doubt *table.DoubtError) error {
	m := t.parts[doubt.Place.Part].marks
	if m.columns[doubt.Column] != number.Unclear {
		return t.Unsettled(doubt, "and no column of that file tells")
	}
	other := m.withComma
	if other == "" || bytes.ContainsRune([]byte(doubt.Value), ',') && m.withPoint != "" {
		other = m.withPoint
	}
	return fault.Data(fmt.Sprintf("%s: %s in column %s cannot be read safely: that column has cells whose separator could be a decimal mark or stand between thousands, "+
		"and the file also has %s; give --decimal point or comma", t.Where(doubt.Place), fault.Quote(doubt.Value), fault.Quote(t.Schema.Columns[doubt.Column].Name), fault.Quote(other)))
}
