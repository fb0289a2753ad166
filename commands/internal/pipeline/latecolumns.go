package pipeline

import (
	"math"
	"slices"
	"sort"
	"strings"

	"tsthin/internal/table"
)

// checkLateColumns raises a doubt if the batch has a column that the schema lacks and the job would have used.
func (d *driver) checkLateColumns(b *table.Batch) error {
	at := slices.IndexFunc(b.Novel, d.wouldUse)
	if at < 0 {
		return nil
	}
	doubt := &table.DoubtError{Topic: table.LateColumn, Place: b.Novel[at].Place, Value: b.Novel[at].Name}
	if !d.options.Read.Live {
		return doubt
	}
	// A live job cannot start over, so it must first write the rows that come before the new column.
	endAtDoubt(b, doubt)
	return nil
}

func (d *driver) wouldUse(novelty table.Novelty) bool {
	scope := d.lateColumnScope()
	isInScope := scope == AllColumns || scope == NumericColumns && novelty.Kind == table.Number
	// --rate adds a time column of its own, whose name the new column may have too.
	clashesWithAddedTime := d.table.Schema.Cadence != nil && strings.EqualFold(novelty.Name, table.AddedTime)
	return isInScope || clashesWithAddedTime || table.MayList(d.options.ColumnPatterns, novelty.Name)
}

// lateColumnScope says which columns force a restart if they first appear after the probe, as a JSON key can.
func (d *driver) lateColumnScope() Scope {
	switch {
	case len(d.options.Select) == 0:
		return d.typedScope()
	case d.selectsByPattern(): // The pattern may match a column of any kind.
		return AllColumns
	}
	// --select lists its columns by name, and those are looked for before the reading starts. So no late column is in scope.
	return NamedColumns
}

// endAtDoubt drops the rows of a live batch from a doubt's place on, and makes the doubt the batch's last bad row.
// A live batch has a single lane, and its rows are in input order.
func endAtDoubt(b *table.Batch, doubt *table.DoubtError) {
	// The runs and b.Place both number the rows as grouping has left them.
	end := int32(sort.Search(b.Len, func(i int) bool { return !b.Place(i).Before(doubt.Place) }))
	lane := &b.Lanes[0]
	lane.Runs = slices.DeleteFunc(lane.Runs, func(run table.Run) bool { return run.From >= end })
	for i := range lane.Runs {
		lane.Runs[i].To = min(lane.Runs[i].To, end)
	}
	b.Bad = slices.DeleteFunc(b.Bad, func(bad table.BadRow) bool { return !bad.Place.Before(doubt.Place) })
	// An early stop ignores the bad rows after the last kept row (exec/earlystop.go). So giving the doubt
	// the highest Row lets sample --first succeed, if it has kept enough rows before the new column.
	const afterAllRows = math.MaxInt32
	b.Bad = append(b.Bad, table.BadRow{Row: afterAllRows, Place: doubt.Place, Doubt: doubt})
}
