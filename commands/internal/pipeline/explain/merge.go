package explain

import (
	"bytes"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// suggestMerge offers --on-duplicate merge if each of two rows has a value where the other has none.
// If only one row has such a value, it is offered too, as long as none of their other values differ.
func (e *Explainer) suggestMerge(violation *series.OrderViolation) []Remedy {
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

// textsOf returns the texts that a violation's two rows have in some columns, or nil for a row that is not available.
// The text of a null is empty.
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
