package catalog

import (
	"slices"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Bounds are --from and --to as they were typed, since each file's own time axis has to parse them. Either may be empty.
type Bounds struct {
	From, To string
	Zone     *timestamp.Zone
}

// Prune marks the files that have no row within the bounds. keys are the names given to --by.
func (c *Catalog) Prune(bounds Bounds, keys []string) {
	keepsFileWithContent := false
	for i := range slices.Backward(c.Files) {
		file := &c.Files[i]
		// A table needs a header. So the first file is not pruned unless a later one with content is read.
		isNeededForHeader := i == 0 && !keepsFileWithContent
		if !isNeededForHeader && bounds.ruleOut(file.Facts) && !isKey(file.Facts.Times.Column, keys) {
			file.Pruned = file.Facts.Columns
			file.PrunedTimes = file.Facts.Times
		} else {
			keepsFileWithContent = keepsFileWithContent || file.Info.Size() > 0
		}
	}
}

// isKey reports whether --by may name a column. A key is never chosen as the time, so if the index's time column is a key,
// the job goes by another column and the recorded span says nothing.
func isKey(column string, keys []string) bool { return table.MayList(keys, column) }

// ruleOut reports whether a file certainly has no row at or after From and before To.
func (b Bounds) ruleOut(facts *table.FileFacts) bool {
	// A bad row would stop a run that read the file, and the index must not change that.
	if facts == nil || facts.Times == nil || facts.BadRows > 0 {
		return false
	}
	axis := facts.Times.Axis(b.Zone)
	if from, err := axis.ParseTime(b.From); err == nil && facts.Times.Greatest < from {
		return true
	}
	to, err := axis.ParseTime(b.To)
	if err != nil {
		return false
	}
	// To is exclusive. But if it has more decimal places than the axis, its tick is inexact, so a row at that tick may be wanted.
	isRounded := axis.Numeric && axis.PlacesFor(b.To) > axis.Scale
	return facts.Times.Least > to || facts.Times.Least == to && !isRounded
}
