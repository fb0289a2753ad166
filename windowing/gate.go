package windowing

import "tsthin/internal/table"

// Policy is what to do with rows of one series that have the same time.
type Policy string

// The policies.
const (
	Refuse    Policy = "error"
	KeepFirst Policy = "first"
	KeepLast  Policy = "last"
	KeepAll   Policy = "keep"
)

// Clash is a row whose time is not after that of the row before it in its series.
type Clash struct {
	Series        int32
	Before, After table.Row
}

// IsDuplicate tells equal times from a step back.
func (c *Clash) IsDuplicate() bool { return c.Before.Time == c.After.Time }

// Gate is the entrance of every series: what passes it is in time order, with duplicates settled.
type Gate struct {
	Policy Policy
	// Repeats, if set, reports rows that agree, of which the second is dropped rather than refused.
	Repeats func(a *table.Rows, i int, b *table.Rows, j int) bool
	Pass    func(series int32, run *table.Rows) error
	Settled int64 // the duplicates that the policy dropped

	series []entrance
	view   table.Rows
}

type entrance struct {
	latest table.Row
	seen   bool
	// The latest row with its cells, where it is needed. Under KeepLast it has not passed yet.
	cells *table.RowBuffer
}

// Admit passes the run's rows up to the first clash. It may rearrange them.
func (g *Gate) Admit(series int32, run *table.Rows, rising bool) (*Clash, error) {
	for int(series) >= len(g.series) {
		g.series = append(g.series, entrance{})
	}
	e, kept := &g.series[series], run.Len
	var clash *Clash
	if !rising || e.seen && run.Times[0] <= e.latest.Time {
		if kept, clash = g.settle(e, run); clash != nil {
			clash.Series = series
		}
	}
	if kept == 0 {
		return clash, nil
	}
	passing := kept
	if g.Policy == KeepLast {
		if err := g.release(series); err != nil {
			return nil, err
		}
		passing--
	}
	e.seen = true
	if run.CopyRow(&e.latest, kept-1); g.Policy == KeepLast || g.Repeats != nil {
		if e.cells == nil {
			e.cells = new(table.RowBuffer)
		}
		e.cells.Reset(len(run.Numbers), len(run.Texts))
		e.cells.Append(run, kept-1, kept)
	}
	switch passing {
	case 0:
		return clash, nil
	case run.Len:
		return clash, g.Pass(series, run)
	}
	g.view.View(run, 0, passing)
	return clash, g.Pass(series, &g.view)
}

// settle moves the rows that stay to the front, and counts them.
func (g *Gate) settle(e *entrance, run *table.Rows) (kept int, clash *Clash) {
	latest, seen := e.latest.Time, e.seen
	for i, t := range run.Times {
		switch {
		case !seen || t > latest || t == latest && g.Policy == KeepAll:
		case t == latest && g.Policy == KeepFirst:
			g.Settled++
			continue
		case t == latest && g.Policy == KeepLast:
			if g.Settled++; kept > 0 {
				kept--
			} else {
				e.cells.Len = 0
			}
		case t == latest && g.Repeats != nil && (kept > 0 && g.Repeats(run, kept-1, run, i) || kept == 0 && g.Repeats(&e.cells.Rows, 0, run, i)):
			continue
		default:
			clash = &Clash{Before: e.latest}
			if run.CopyRow(&clash.After, i); kept > 0 {
				clash.Before = table.Row{}
				run.CopyRow(&clash.Before, kept-1)
			}
			return kept, clash
		}
		if kept != i {
			run.Move(kept, i)
		}
		kept, latest, seen = kept+1, t, true
	}
	return kept, nil
}

func (g *Gate) held(series int32) *table.RowBuffer {
	if g.Policy != KeepLast || int(series) >= len(g.series) || g.series[series].cells == nil || g.series[series].cells.Len == 0 {
		return nil
	}
	return g.series[series].cells
}

func (g *Gate) release(series int32) error {
	if held := g.held(series); held != nil {
		return g.Pass(series, &held.Rows)
	}
	return nil
}

// Pending returns the position of the row that a series has waiting, or table.NothingPending.
func (g *Gate) Pending(series int32) int64 {
	if held := g.held(series); held != nil {
		return held.Position(0)
	}
	return table.NothingPending
}

// Finish passes the rows that were waiting.
func (g *Gate) Finish() error {
	for series := range int32(len(g.series)) {
		if err := g.release(series); err != nil {
			return err
		}
	}
	g.series = nil
	return nil
}
