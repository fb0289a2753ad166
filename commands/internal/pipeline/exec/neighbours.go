package exec

import (
	"cmp"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// NeighbourSearch finds each series' nearest points before --from and after --to.
// It accepts rows that repeat a time or step back. Each lane has its own state, so different lanes may call Visit concurrently.
type NeighbourSearch struct {
	wanted  table.Range // the range of --from and --to
	policy  series.Policy
	columns int
	lanes   []laneSearch
}

type laneSearch struct {
	series      table.BySeries[*seriesSearch]
	steppedBack bool // some series has stepped back among its rows outside the range
}

// seriesSearch is what is known of one series beyond the range.
type seriesSearch struct {
	table.Neighbours
	keyRow table.Row // spells the keys of a series that has no row within the range

	// The row that a stable sort by time would put first.
	earliestTime     int64
	earliestPosition int64

	// The most recent row outside the range is held back, since a duplicate may yet take its place.
	heldTime   int64
	heldValues []number.Number
	isHeld     bool
}

// NewNeighbourSearch returns an empty search. columns is the number of numeric columns.
func NewNeighbourSearch(lanes int, wanted table.Range, policy series.Policy, columns int) *NeighbourSearch {
	return &NeighbourSearch{wanted: wanted, policy: policy, columns: columns, lanes: make([]laneSearch, lanes)}
}

// NeedsSorting reports whether the search has to be repeated on sorted rows. That is so if the policy keeps one of several
// duplicates, and a series has stepped back, so that its duplicates may not be adjacent. The search could then
// take a point from a row that the policy drops, such as one whose duplicate has a null.
func (n *NeighbourSearch) NeedsSorting() bool {
	for i := range n.lanes {
		if n.lanes[i].steppedBack && n.policy.CollapsesDuplicates() {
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
		search := n.searchOf(lane, run.Series)
		if isNew {
			search.Rank = b.Position(int(run.From))
			search.earliestTime = b.Times[run.From]
			search.earliestPosition = search.Rank
		}
		for i := int(run.From); i < int(run.To); i++ {
			if b.Times[i] < search.earliestTime {
				search.earliestTime = b.Times[i]
				search.earliestPosition = b.Position(i)
			}
			if !n.wanted.Holds(b.Times[i]) {
				n.addRow(lane, run.Series, &b.Rows, i)
			}
		}
	}
	return nil
}

// allSeries lists the series of all lanes.
func (n *NeighbourSearch) allSeries() []*seriesSearch {
	var all []*seriesSearch
	for lane := range n.lanes {
		searches := &n.lanes[lane].series
		for id := range searches.Len() {
			if search := *searches.At(id); search != nil {
				all = append(all, search)
			}
		}
	}
	return all
}

// Repeat searches anew, in a pass over the same rows in sorted order. The series keep their ranks from the input's order,
// since the rows within the range may be in order, and the main pass then reads them unsorted.
func (n *NeighbourSearch) Repeat(sorted Pass) error {
	first := *n
	n.lanes = make([]laneSearch, len(first.lanes))
	if err := sorted.Run(n.Visit); err != nil {
		return err
	}
	n.copyRanksFrom(&first)
	return nil
}

func (n *NeighbourSearch) copyRanksFrom(other *NeighbourSearch) {
	for lane := range n.lanes {
		searches := &n.lanes[lane].series
		for id := range searches.Len() {
			search := *searches.At(id)
			former := *other.lanes[lane].series.At(id)
			if search != nil && former != nil {
				search.Rank = former.Rank
			}
		}
	}
}

// RankSeriesAsSorted ranks the series in the order in which they would first appear if the input were sorted by time.
// Otherwise they are ranked as they first appear in the input. resample --fill writes its last, empty windows in that order.
func (n *NeighbourSearch) RankSeriesAsSorted() {
	all := n.allSeries()
	slices.SortFunc(all, func(a, b *seriesSearch) int {
		return cmp.Or(cmp.Compare(a.earliestTime, b.earliestTime), cmp.Compare(a.earliestPosition, b.earliestPosition))
	})
	for rank, search := range all {
		search.Rank = int64(rank)
	}
}

// searchOf returns the state of a series, and creates it on first use.
func (n *NeighbourSearch) searchOf(lane int, id int32) *seriesSearch {
	search := n.lanes[lane].series.At(id)
	if *search == nil {
		*search = &seriesSearch{
			Neighbours: table.Neighbours{
				Range:  n.wanted,
				Before: table.Side{Points: make([]table.Point, n.columns)},
				After:  table.Side{Points: make([]table.Point, n.columns)},
			},
			heldValues: make([]number.Number, n.columns),
		}
	}
	return *search
}

// addRow takes row i, which lies outside the range. It applies the policy if the row has the time of the held row.
// Unless the policy drops or merges the new row, that row is held back in turn.
func (n *NeighbourSearch) addRow(lane int, id int32, rows *table.Rows, i int) {
	search := n.searchOf(lane, id)
	t := rows.Times[i]
	if !search.isHeld {
		rows.CopyRow(&search.keyRow, i)
	}
	isDuplicate := search.isHeld && t == search.heldTime
	if isDuplicate && n.policy == series.KeepFirst {
		return
	}
	if isDuplicate && n.policy == series.Merge {
		for c, value := range search.heldValues {
			search.heldValues[c] = table.MergeNumbers(value, rows.Numbers[c].At(i))
		}
		return
	}
	if search.isHeld && t < search.heldTime {
		n.lanes[lane].steppedBack = true
	}
	if !isDuplicate || n.policy != series.KeepLast {
		search.takeHeldRow()
	}
	search.heldTime = t
	search.isHeld = true
	for c := range search.heldValues {
		search.heldValues[c] = rows.Numbers[c].At(i)
	}
}

// neighbours returns a series' neighbours among the rows seen so far. Later rows update them in place.
func (n *NeighbourSearch) neighbours(lane int, id int32) *table.Neighbours {
	search := n.searchOf(lane, id)
	// In live input, a row may still be held back. If it lies before the range, no duplicate can follow,
	// since the series has moved on into the range.
	if search.heldTime < n.wanted.From {
		search.takeHeldRow()
	}
	return &search.Neighbours
}

// EndInput takes the rows that were held back in case a duplicate followed.
func (n *NeighbourSearch) EndInput() {
	for _, search := range n.allSeries() {
		search.takeHeldRow()
	}
}

// visitSurrounded visits a lane's series that have rows on both sides of the range.
func (n *NeighbourSearch) visitSurrounded(lane int, visit func(id int32, keyRow *table.Row)) {
	all := &n.lanes[lane].series
	for id := range all.Len() {
		if search := *all.At(id); search != nil && search.Before.HasRows && search.After.HasRows {
			visit(id, &search.keyRow)
		}
	}
}

// takeHeldRow updates the neighbours with the row that was held back.
func (s *seriesSearch) takeHeldRow() {
	if !s.isHeld {
		return
	}
	s.isHeld = false
	isBefore := s.heldTime < s.Range.From
	side := &s.After
	if isBefore {
		side = &s.Before
	}
	// Of rows with one time, the last is nearest before the range, and the first after it.
	isNearer := func(than int64) bool { return isBefore == (s.heldTime >= than) }
	if !side.HasRows || isNearer(side.Nearest) {
		side.Nearest = s.heldTime
	}
	if !side.HasRows || !isNearer(side.Farthest) {
		side.Farthest = s.heldTime
	}
	side.HasRows = true
	for c, value := range s.heldValues {
		if point := &side.Points[c]; !math.IsNaN(value.Float) && (!point.Found || isNearer(point.Time)) {
			*point = table.Point{Time: s.heldTime, Value: value.Float, Residual: value.Residual, Found: true}
		}
	}
}
