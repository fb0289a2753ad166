package exec

import (
	"math"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Outskirts follows the rows beyond --from and --to, and keeps the nearest points of each series.
// It refuses none of them: they may repeat a time or step back. Each lane follows its own series.
type Outskirts struct {
	span    table.Range
	policy  series.Policy
	columns int
	lanes   []laneOutskirts
}

type laneOutskirts struct {
	series      table.BySeries[*outskirt]
	steppedBack bool
}

// outskirt is the part of one series that lies beyond the range.
type outskirt struct {
	table.Neighbours
	keyRow table.Row // spells the keys of a series that has no row within the range

	// The latest row is held back, since a duplicate may yet take its place.
	time   int64
	values []float64
	isHeld bool
}

// NewOutskirts is for rows with so many numeric columns.
func NewOutskirts(lanes int, span table.Range, policy series.Policy, columns int) *Outskirts {
	return &Outskirts{span: span, policy: policy, columns: columns, lanes: make([]laneOutskirts, lanes)}
}

// NeedsSorting reports whether the rows have to be followed again, in time order. The row that
// the policy keeps may be null, and only sorting brings it beside those that it overrules.
func (o *Outskirts) NeedsSorting() bool {
	picksDuplicates := o.policy == series.KeepFirst || o.policy == series.KeepLast
	for i := range o.lanes {
		if o.lanes[i].steppedBack && picksDuplicates {
			return true
		}
	}
	return false
}

// Visit is the Visitor of a pass over all rows.
func (o *Outskirts) Visit(lane int, b *table.Batch, runs []table.Run) error {
	for _, run := range runs {
		if isNew := *o.lanes[lane].series.At(run.Series) == nil; isNew && run.Len() > 0 {
			o.of(lane, run.Series).FirstPosition = b.Position(int(run.From))
		}
		for i := int(run.From); i < int(run.To); i++ {
			if !o.span.Holds(b.Times[i]) {
				o.add(lane, run.Series, &b.Rows, i)
			}
		}
	}
	return nil
}

func (o *Outskirts) of(lane int, id int32) *outskirt {
	own := o.lanes[lane].series.At(id)
	if *own == nil {
		*own = &outskirt{
			Neighbours: table.Neighbours{
				Range:  o.span,
				Before: table.Side{Points: make([]table.Point, o.columns)},
				After:  table.Side{Points: make([]table.Point, o.columns)},
			},
			values: make([]float64, o.columns),
		}
	}
	return *own
}

func (o *Outskirts) add(lane int, id int32, rows *table.Rows, i int) {
	own := o.of(lane, id)
	t := rows.Times[i]
	if !own.isHeld {
		rows.CopyRow(&own.keyRow, i)
	}
	isDuplicate := own.isHeld && t == own.time
	if isDuplicate && o.policy == series.KeepFirst {
		return
	}
	if own.isHeld && t < own.time {
		o.lanes[lane].steppedBack = true
	}
	if !isDuplicate || o.policy != series.KeepLast {
		own.release()
	}
	own.time = t
	own.isHeld = true
	for c := range own.values {
		own.values[c] = rows.Numbers[c].Floats[i]
	}
}

// neighbours returns those of a series, as far as its rows have come. Later rows update them in place.
func (o *Outskirts) neighbours(lane int, id int32) *table.Neighbours {
	own := o.of(lane, id)
	own.release()
	return &own.Neighbours
}

// complete counts the last row of each series, and visits the series that have rows on both sides of the range.
func (o *Outskirts) complete(lane int, visit func(id int32, keyRow *table.Row)) {
	all := &o.lanes[lane].series
	for id := range all.Len() {
		own := *all.At(id)
		if own == nil {
			continue
		}
		own.release()
		if own.Before.HasRows && own.After.HasRows {
			visit(id, &own.keyRow)
		}
	}
}

// release counts the row that is held.
func (s *outskirt) release() {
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
		if point := &side.Points[c]; !math.IsNaN(value) && (!point.Found || isNearer(point.Time)) {
			*point = table.Point{Time: s.time, Value: value, Found: true}
		}
	}
}
