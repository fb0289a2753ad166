package explain

import (
	"bytes"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// byMerging suggests to merge two rows that fill each other's nulls.
// It is enough that one fills the other's, if they have no two values that differ.
func (e *Explainer) byMerging(violation *series.OrderViolation) []Remedy {
	columns := e.Schema.Except(e.Keys, e.Schema.TimeColumns)
	before, after := e.textsOf(violation, columns)
	if before == nil || after == nil {
		return nil
	}
	var beforeFills, afterFills, differ bool
	for i, column := range columns {
		c := &e.Schema.Columns[column]
		inBefore := len(before[i]) > 0 && !table.SpellsNaN(c.Kind, before[i])
		inAfter := len(after[i]) > 0 && !table.SpellsNaN(c.Kind, after[i])
		beforeFills = beforeFills || inBefore && !inAfter
		afterFills = afterFills || inAfter && !inBefore
		differ = differ || inBefore && inAfter && !bytes.Equal(before[i], after[i])
	}
	fillEachOther := beforeFills && afterFills
	oneFills := beforeFills || afterFills
	if fillEachOther || oneFills && !differ {
		return []Remedy{{If: "they are parts of one row", Flags: "--on-duplicate merge"}}
	}
	return nil
}

// textsOf returns some cells of the two rows, or nil for a row that is not to be had. A null has no text.
func (e *Explainer) textsOf(violation *series.OrderViolation, columns []int) (before, after [][]byte) {
	// A record of Parquet holds only the columns that the job reads.
	if violation.Before.Record != nil && !e.Schema.Origin.Format.IsColumnar() {
		return e.textsOfRecord(&violation.Before, columns), e.textsOfRecord(&violation.After, columns)
	}
	if !e.IsRewindable() {
		return nil, nil
	}
	earlier, later := e.readAgain(caseOf(violation), columns)
	return earlier.texts, later.texts
}

func (e *Explainer) textsOfRecord(row *table.Row, columns []int) (texts [][]byte) {
	cells, err := e.Input.NewDecoder(false).Cells(row)
	if err != nil {
		return nil
	}
	for _, column := range columns {
		texts = append(texts, cells[column].Text)
	}
	return texts
}
