package aggregate

import (
	"math"
	"slices"
	"strings"
	"unsafe"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

func init() {
	register(percentileFunction("median", wholeRank/2))
	registerFamily("pNN", parsePercentile)
}

// A percentile's rank is counted in billionths of a percent.
const (
	percentPlaces = 9
	wholeRank     = 100e9 // the rank of p100
)

// parsePercentile returns the function for a name such as p99.9, or nil for any other name.
func parsePercentile(name string) *Function {
	name = strings.ToLower(name)
	digits, hasPrefix := strings.CutPrefix(name, "p")
	if !hasPrefix || strings.Trim(digits, "0123456789.") != "" {
		return nil
	}
	rank, isExact, _ := number.Fixed([]byte(digits), percentPlaces)
	if !isExact || rank > wholeRank {
		return nil
	}
	return new(percentileFunction(name, uint64(rank)))
}

func percentileFunction(name string, rank uint64) Function {
	attach := func(r *reducer, to target) {
		p := accumulatorOf(r, func(w *workspace) *percentiles { return &percentiles{workspace: w} })
		i := p.include(to.column)
		if i == len(p.wanted) {
			p.wanted = append(p.wanted, wantedRanks{subject: "one window's " + name})
		}
		p.wanted[i].ranks = append(p.wanted[i].ranks, wantedRank{rank: rank, slot: to.slot})
	}
	return Function{Name: name, attach: attach}
}

// percentiles is the accumulator of median and pNN. It holds all values of the open windows.
// The percentiles of one column share those values.
type percentiles struct {
	*workspace
	columnStates[heldValues]
	wanted []wantedRanks // by column
	// scratch takes a copy of a window that overlaps others, since ranking reorders it.
	scratch []float64
}

// wantedRanks is the percentiles that are asked of one column.
type wantedRanks struct {
	ranks   []wantedRank
	subject string // of the message if the values do not fit the budget
}

type wantedRank struct {
	rank uint64
	slot int
}

// heldValues is the values of one column in a series' open windows, in time order.
type heldValues struct {
	values []float64
	panes  []heldPane // only where windows overlap
}

type heldPane struct {
	row   int64 // the number of its first row in the series
	start int   // the index of its first value
}

// reserve grows items to a capacity of at least size. It reports false if the budget does not allow that.
func reserve[T any](w *workspace, items *[]T, size int, subject string) bool {
	oldCap := cap(*items)
	if size <= oldCap {
		return true
	}
	const leastGrowth = 4 // With many series, most windows are small, and each step leaves garbage.
	size = max(size, oldCap+max(oldCap/2, leastGrowth))
	var item T
	itemSize := int64(unsafe.Sizeof(item))
	// The old array is released only after the copy, during which both are in memory.
	w.require(int64(size)*itemSize, subject)
	if w.err != nil {
		return false
	}
	*items = append(make([]T, 0, size), *items...)
	w.budget.Release(int64(oldCap) * itemSize)
	return true
}

// prefetch also brings into the cache the memory that the next values will be appended to.
func (p *percentiles) prefetch(runs []table.Run) {
	p.columnStates.prefetch(runs)
	for _, run := range runs {
		states := p.states.at(run.Series)
		for i := range states {
			values := states[i].values
			simd.PrefetchSlice(values[len(values):min(len(values)+1, cap(values))])
		}
	}
}

func (p *percentiles) add(rows *table.Rows, paneRows windowing.PaneRows) {
	states := p.states.at(paneRows.Series)
	for i := range states {
		held := &states[i]
		startsPane := p.traits.Overlaps && paneRows.Row == paneRows.PaneStart
		if startsPane && reserve(p.workspace, &held.panes, len(held.panes)+1, holdingPanes) {
			held.panes = append(held.panes, heldPane{row: paneRows.PaneStart, start: len(held.values)})
		}
		c := p.cells(i, rows, paneRows)
		if reserve(p.workspace, &held.values, len(held.values)+c.len(), p.wanted[i].subject) {
			held.values = appendValues(held.values, c.floats())
		}
	}
}

// addAll has a short cut for a run of one row whose value fits the room that is reserved.
func (p *percentiles) addAll(rows *table.Rows, all []windowing.PaneRows) {
	for i := range all {
		paneRows := &all[i]
		states := p.states.at(paneRows.Series)
		isSingleRow := paneRows.Hi-paneRows.Lo == 1 && !p.traits.Overlaps
		if !isSingleRow || slices.ContainsFunc(states, heldValues.isFull) {
			p.add(rows, *paneRows)
			continue
		}
		for j := range states {
			floats := rows.Numbers[p.columns[j].Index].Floats
			states[j].values = appendValues(states[j].values, floats[paneRows.Lo:paneRows.Hi])
		}
	}
}

func (h heldValues) isFull() bool { return len(h.values) == cap(h.values) }

// appendValues appends the floats that are neither null nor NaN.
func appendValues(dst, floats []float64) []float64 {
	for _, v := range floats {
		if !math.IsNaN(v) {
			dst = append(dst, v+0) // Adding zero turns -0 into 0, so their order does not matter.
		}
	}
	return dst
}

func (p *percentiles) close(row *windowRow) {
	states := p.states.at(row.window.Series)
	for i, wanted := range p.wanted {
		window := ranking{values: p.valuesOf(&states[i], row.window, wanted.subject)}
		for _, w := range wanted.ranks {
			row.results[w.slot] = window.percentile(w.rank)
		}
	}
}

// valuesOf returns the values of a window that has just closed. The caller may reorder them. They last until the next call.
func (p *percentiles) valuesOf(held *heldValues, window *table.Window, subject string) []float64 {
	if p.err != nil {
		return nil // Some values are missing.
	}
	if !p.traits.Overlaps {
		values := held.values
		held.values = values[:0]
		return values
	}
	held.dropBefore(window.From)
	p.scratch = p.scratch[:0]
	if !reserve(p.workspace, &p.scratch, len(held.values), subject) {
		return nil
	}
	return append(p.scratch, held.values...)
}

// dropBefore drops the panes before the one that starts at a row.
func (h *heldValues) dropBefore(row int64) {
	first := slices.IndexFunc(h.panes, func(pane heldPane) bool { return pane.row >= row })
	dropped := h.panes[first].start
	h.values = slices.Delete(h.values, 0, dropped)
	h.panes = slices.Delete(h.panes, 0, first)
	for i := range h.panes {
		h.panes[i].start -= dropped
	}
}
