package pipeline

import (
	"strings"

	"tsthin/internal/table"
)

// planReading says what a full pass needs from the reader.
func (d *driver) planReading(p *attemptPlan) table.ReadPlan {
	// Under DecidesInFeed, the kept rows reach the writer still in their batch.
	// If they are many, it pays to convert them to another format a column at a time.
	writesManyRowsFromBatches := p.Hints.DecidesInFeed && !p.Hints.FewRecords
	return table.ReadPlan{
		Time:               d.timeUse(),
		Range:              p.timeRange,
		Keys:               p.jobInput.Keys,
		Numbers:            p.Needs.Numbers,
		Texts:              p.Needs.Texts,
		Recorded:           p.layout.RecordedColumns(),
		Canonical:          p.Needs.Canonical,
		Paired:             p.Needs.Paired,
		Weights:            p.Needs.Weights,
		ColumnsForKeep:     p.Needs.ColumnsForKeep,
		WatchesTextColumns: d.job.Scope == NumericColumns && p.jobInput.mayGainNumericColumn(),
		WillParseRecords:   d.changesFormat(),
		WillConvertColumns: writesManyRowsFromBatches && d.changesFormat(),
		// Even if the reducer asks for few records, the gate may copy many to settle duplicates.
		FewRecords: p.Hints.FewRecords && !d.checksOrder(),
	}
}

func (d *driver) timeUse() table.TimeUse {
	switch {
	case d.needsTime():
		return table.TimeRequired
	case d.output == nil:
		return table.TimeUnused
	case d.changesFormat() || d.table.RespellsTimes():
		return table.TimeOptional // The time cells cannot be copied as they are, so the output needs them parsed.
	}
	return table.TimeUnused
}

// mayGainNumericColumn reports whether a column that was taken for text could yet prove numeric, and would then be used.
// That is possible without --select, or if --select names a text column.
func (in *Input) mayGainNumericColumn() bool {
	return in.selected == nil || len(in.OfKind(table.TextColumn, in.selected)) > 0
}

// wouldUse reports whether a column that first appears after the probe, as a JSON key can, may affect the job.
// If so, the job has to start over.
func (d *driver) wouldUse(column table.NewColumn) bool {
	// --rate adds a time column of its own. If the input has that name too, the next attempt reports the clash.
	clashesWithAddedTime := d.table.Schema.Cadence != nil && strings.EqualFold(column.Name, table.AddedTime)
	isListed := table.Lists(d.options.ColumnLists, column.Name)
	// If the probe held only empty JSON objects, the schema has no columns yet, not even one for the time.
	mayBeTheTime := d.needsTime() && len(d.table.Schema.Columns) == 0
	if clashesWithAddedTime || isListed || mayBeTheTime {
		return true
	}
	if len(d.options.Select) > 0 {
		return d.maySelect(column.Name)
	}
	switch d.usedScope() {
	case AllColumns:
		return true
	case NumericColumns:
		return column.Kind == table.Number
	}
	return false
}
