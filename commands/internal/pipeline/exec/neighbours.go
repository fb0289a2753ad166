package exec

import (
	"cmp"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// NeighbourSearch follows the rows beyond --from and --to, and keeps the nearest points of each series.
// It refuses no row: they may repeat a time or step back. Each lane follows its own series.
type NeighbourSearch struct {
	wanted  table.Range
	policy  series.Policy
	columns int
	lanes   []laneSearch
}

type laneSearch struct {
	series      table.BySeries[*seriesSearch]
	steppedBack bool
}

// seriesSearch is what is known of one series beyond the range.
type seriesSearch struct {
	table.Neighbours
	keyRow table.Row // spells the keys of a series that has no row within the range

	// The row that a stable sort by time would put first.
	earliestTime     int64
	earliestPosition int64

	// The latest row is held back, since a duplicate may yet take its place.
	time   int64
	values []number.Number
	isHeld bool
}

// NewNeighbourSearch returns an empty search. columns is the number of numeric columns.
func NewNeighbourSearch(lanes int, wanted table.Range, policy series.Policy, columns int) *NeighbourSearch {
	return &NeighbourSearch{wanted: wanted, policy: policy, columns: columns, lanes: make([]laneSearch, lanes)}
}

// NeedsSorting reports whether the rows have to be followed again, in time order. The row that
// the policy keeps may be null, and only sorting brings it beside those that it overrules.
func (n *NeighbourSearch) NeedsSorting() bool {
	for i := range n.lanes {
		if n.lanes[i].steppedBack && n.policy.LeavesOne() {
			return true
		}
	}
	return false
}

// Visit is the Visitor of a pass over all rows.
func (n *NeighbourSearch) Visit(lane int, b *table.Batch, runs []table.Run) error {
	for _, run := range runs {
		if run.Len() == 0 {
			continue
		}
		isNew := *n.lanes[lane].series.At(run.Series) == nil
		own := n.of(lane, run.Series)
		if isNew {
			own.Rank = b.Position(int(run.From))
			own.earliestTime = b.Times[run.From]
			own.earliestPosition = own.Rank
		}
		for i := int(run.From); i < int(run.To); i++ {
			if b.Times[i] < own.earliestTime {
				own.earliestTime = b.Times[i]
				own.earliestPosition = b.Position(i)
			}
			if !n.wanted.Holds(b.Times[i]) {
				n.add(lane, run.Series, &b.Rows, i)
			}
		}
	}
	return nil
}

// all lists the series of all lanes.
func (n *NeighbourSearch) all() []*seriesSearch {
	var all []*seriesSearch
	for lane := range n.lanes {
		searches := &n.lanes[lane].series
		for id := range searches.Len() {
			if own := *searches.At(id); own != nil {
				all = append(all, own)
			}
		}
	}
	return all
}

// RankAsSorted ranks the series in the order in which they would first appear if the input were sorted by time.
// Otherwise they are ranked as they first appear in the input. resample --fill writes its last, empty windows in that order.
func (n *NeighbourSearch) RankAsSorted() {
	all := n.all()
	slices.SortFunc(all, func(a, b *seriesSearch) int {
		return cmp.Or(cmp.Compare(a.earliestTime, b.earliestTime), cmp.Compare(a.earliestPosition, b.earliestPosition))
	})
	for rank, own := range all {
		own.Rank = int64(rank)
	}
}

func (n *NeighbourSearch) of(lane int, id int32) *seriesSearch {
	own := n.lanes[lane].series.At(id)
	if *own == nil {
		*own = &seriesSearch{
			Neighbours: table.Neighbours{
				Range:  n.wanted,
				Before: table.Side{Points: make([]table.Point, n.columns)},
				After:  table.Side{Points: make([]table.Point, n.columns)},
			},
			values: make([]number.Number, n.columns),
		}
	}
	return *own
}

func (n *NeighbourSearch) add(lane int, id int32, rows *table.Rows, i int) {
	own := n.of(lane, id)
	t := rows.Times[i]
	if !own.isHeld {
		rows.CopyRow(&own.keyRow, i)
	}
	isDuplicate := own.isHeld && t == own.time
	if isDuplicate && n.policy == series.KeepFirst {
		return
	}
	if isDuplicate && n.policy == series.Merge {
		for c, value := range own.values {
			own.values[c] = table.MergeNumbers(value, rows.Numbers[c].At(i))
		}
		return
	}
	if own.isHeld && t < own.time {
		n.lanes[lane].steppedBack = true
	}
	if !isDuplicate || n.policy != series.KeepLast {
		own.takeHeldRow()
	}
	own.time = t
	own.isHeld = true
	for c := range own.values {
		own.values[c] = rows.Numbers[c].At(i)
	}
}

// neighbours returns those of a series, as far as its rows have come. Later rows update them in place.
func (n *NeighbourSearch) neighbours(lane int, id int32) *table.Neighbours {
	own := n.of(lane, id)
	// In live input, a row may still be held back. One before the range is final, since the series has gone on into the range.
	if own.time < n.wanted.From {
		own.takeHeldRow()
	}
	return &own.Neighbours
}

// EndInput takes the rows that were held back in case a duplicate followed.
func (n *NeighbourSearch) EndInput() {
	for _, own := range n.all() {
		own.takeHeldRow()
	}
}

// visitSurrounded visits a lane's series that have rows on both sides of the range.
func (n *NeighbourSearch) visitSurrounded(lane int, visit func(id int32, keyRow *table.Row)) {
	all := &n.lanes[lane].series
	for id := range all.Len() {
		if own := *all.At(id); own != nil && own.Before.HasRows && own.After.HasRows {
			visit(id, &own.keyRow)
		}
	}
}

// takeHeldRow updates the neighbours with the row that was held back.
func (s *seriesSearch) takeHeldRow() {
	if !s.isHeld {
		return
	}
	s.isHeld = false
	isBefore := s.time < s.Range.From
	side := &s.After
	if isBefore {
		side = &s.Before
	}
	// Of rows with one time, the last is nearest before the range, and the first after it.
	isNearer := func(than int64) bool { return isBefore == (s.time >= than) }
	if !side.HasRows || isNearer(side.Nearest) {
		side.Nearest = s.time
	}
	if !side.HasRows || !isNearer(side.Farthest) {
		side.Farthest = s.time
	}
	side.HasRows = true
	for c, value := range s.values {
		if point := &side.Points[c]; !math.IsNaN(value.Float) && (!point.Found || isNearer(point.Time)) {
			*point = table.Point{Time: s.time, Value: value.Float, Residual: value.Residual, Found: true}
		}
	}
}
