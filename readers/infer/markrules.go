package infer

import (
	"bytes"
	"slices"

	"tsthin/internal/number"
)

// columnEvidence counts what the numbers of one column show about its decimal mark.
type columnEvidence struct {
	numbers int
	// Cells that can only have that decimal mark.
	points, commas int
	// Cells that can only be read with that separator between thousands.
	groupedByPoints, groupedByCommas int
	// Cells such as 1.234 and 1,234, which can be read both ways.
	doubtfulPoints, doubtfulCommas int
}

// forPoint and forComma count the cells that speak for a decimal mark.
func (e *columnEvidence) forPoint() int { return e.points + e.groupedByCommas }
func (e *columnEvidence) forComma() int { return e.commas + e.groupedByPoints }

// fileEvidence is the evidence of one file.
type fileEvidence struct {
	file                 int
	columns              []columnEvidence // by the table's columns
	withPoint, withComma string           // the first cell that speaks for each mark
	isKnownComma         bool             // the file is one of Input.CommaFiles
}

func (f *fileEvidence) add(column int, text []byte) {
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
	if f.withPoint == "" && e.forPoint() > 0 {
		f.withPoint = string(text)
	}
	if f.withComma == "" && e.forComma() > 0 {
		f.withComma = string(text)
	}
}

// verdict returns the decimal mark of each column. A cell such as 1,234 is read as thousands only if the file leaves no doubt:
// no cell of the file has a decimal comma, the column has no points between thousands, and either some column has mostly
// decimal points or this column has a cell such as 1,234,567. The same holds for 1.234, with the marks swapped.
// A column that meets none of the cases keeps the zero value, BarePoint.
func (f *fileEvidence) verdict(delimiter byte) []number.Mark {
	var points, commas int
	hasPointColumn := false
	hasCommaColumn := f.isKnownComma
	for _, e := range f.columns {
		points += e.points
		commas += e.commas
		hasPointColumn = hasPointColumn || 2*e.points > e.numbers
		hasCommaColumn = hasCommaColumn || 2*e.commas > e.numbers
	}
	verdict := make([]number.Mark, len(f.columns))
	for column, e := range f.columns {
		isOnlyComma := points+e.groupedByCommas == 0 && (hasCommaColumn || e.groupedByPoints > 0)
		isOnlyPoint := commas+e.groupedByPoints == 0 && (hasPointColumn || e.groupedByCommas > 0)
		isContradicted := e.doubtfulPoints > 0 && f.withComma != "" || e.doubtfulCommas > 0 && f.withPoint != ""
		showsNoMark := e.forComma()+e.forPoint() == 0
		switch {
		case isOnlyComma && delimiter != ',':
			verdict[column] = number.Comma
		case isOnlyPoint:
			verdict[column] = number.Point
		case isContradicted:
			verdict[column] = number.Unclear
		case e.forComma() > e.forPoint(), showsNoMark && commas > points:
			verdict[column] = number.BareComma
		}
	}
	return verdict
}

// marks returns the file's Marks. If the previous file has the same ones, they are shared, so that thousands of files need one
// copy.
func (f *fileEvidence) marks(delimiter byte, isFinal bool, previous *Marks) *Marks {
	verdict := f.verdict(delimiter)
	switch {
	case slices.Contains(verdict, number.Unclear):
		return &Marks{Columns: verdict, isFinal: isFinal, withPoint: f.withPoint, withComma: f.withComma}
	case previous != nil && slices.Equal(verdict, previous.Columns):
		return previous
	}
	return &Marks{Columns: verdict, isFinal: isFinal}
}
