package catalog

import (
	"slices"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Bounds are --from and --to as they were typed, since each file's own axis has to read them. Either may be empty.
type Bounds struct {
	From, To string
	Zone     *timestamp.Zone
}

// Prune marks the files that have no row within the bounds. keys are the names given to --by.
func (c *Catalog) Prune(bounds Bounds, keys []string) {
	readsContent := false
	for i := range slices.Backward(c.Files) {
		file := &c.Files[i]
		// One file with content is always read, for its header.
		isLastChance := i == 0 && !readsContent
		if !isLastChance && bounds.ruleOut(file.Facts) && !isKey(file.Facts.Times.Column, keys) {
			file.Pruned = file.Facts.Columns
		} else {
			readsContent = readsContent || file.Info.Size() > 0
		}
	}
}

// isKey matters because a key is never taken for the time, so the run would go by another column than the index does.
func isKey(column string, keys []string) bool { return table.MayList(keys, column) }

// ruleOut reports whether a file certainly has no row at or after From and before To.
func (b Bounds) ruleOut(facts *table.FileFacts) bool {
	// A bad row would stop a run that read the file, and the index must not change that.
	if facts == nil || facts.Times == nil || facts.BadRows > 0 {
		return false
	}
	axis := facts.Times.Axis(b.Zone)
	if from, err := axis.Point(b.From); err == nil && facts.Times.Greatest < from {
		return true
	}
	to, err := axis.Point(b.To)
	if err != nil {
		return false
	}
	isRounded := axis.Numeric && axis.PlacesFor(b.To) > axis.Scale
	return facts.Times.Least > to || facts.Times.Least == to && !isRounded
}
