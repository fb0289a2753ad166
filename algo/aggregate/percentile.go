package aggregate

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// A percentile's rank is counted in billionths of a percent.
const (
	percentPlaces = 9
	wholeRank     = 100e9
)

func medianFunction() Function { return rankFunction("median", wholeRank/2) }

func percentileFunction(name string) (Function, bool) {
	digits, isPercentile := strings.CutPrefix(name, "p")
	rank, exact, _ := number.Fixed([]byte(digits), percentPlaces)
	return rankFunction(name, uint64(rank)), isPercentile && exact && rank <= wholeRank && strings.Trim(digits, "0123456789.") == ""
}

func rankFunction(name string, rank uint64) Function {
	return Function{Name: name, start: func(r *Resample) Aggregate { return &percentile{Resample: r, name: name, rank: rank} }}
}

// percentile holds the values of all open windows, once.
type percentile struct {
	*Resample
	name   string
	rank   uint64
	values []float64
	panes  []pane // with where each starts in values
	spare  []float64
}

type pane struct {
	row   int64
	start int
}

func (p *percentile) grow(values *[]float64, size int) bool {
	if size > cap(*values) {
		size = max(size, cap(*values)+cap(*values)/2)
		// Both the old and the new are held during the copy.
		if p.fail(p.Budget.Require(8*int64(size), "one window's "+p.name)); p.err != nil {
			return false
		}
		p.Budget.Release(8 * int64(cap(*values)))
		*values = append(make([]float64, 0, size), *values...)
	}
	return true
}

func (p *percentile) Push(cells *Cells) {
	if n := len(p.panes); n == 0 || p.panes[n-1].row != cells.Pane {
		p.panes = append(p.panes, pane{cells.Pane, len(p.values)})
	}
	if !p.grow(&p.values, len(p.values)+len(cells.Times)) {
		return
	}
	for _, v := range cells.Numbers.Floats {
		if !math.IsNaN(v) {
			p.values = append(p.values, v+0) // Adding zero turns -0 into 0, which sorts the same.
		}
	}
}

func (p *percentile) Close(window *table.Window, slot Slot) {
	if !p.splitter.Overlaps {
		slot.set(p.of(p.values))
		p.values, p.panes = p.values[:0], p.panes[:0]
		return
	}
	first := slices.IndexFunc(p.panes, func(own pane) bool { return own.row >= window.From })
	gone := p.panes[first].start
	p.values, p.panes = slices.Delete(p.values, 0, gone), slices.Delete(p.panes, 0, first)
	for i := range p.panes {
		p.panes[i].start -= gone
	}
	if p.spare = p.spare[:0]; p.grow(&p.spare, len(p.values)) {
		slot.set(p.of(append(p.spare, p.values...)))
	}
}

func (p *percentile) Finish() {}

// of reorders the values.
func (p *percentile) of(values []float64) Result {
	if len(values) == 0 {
		return Result{}
	}
	upper, lower := bits.Mul64(p.rank, uint64(len(values)-1))
	below, part := bits.Div64(upper, lower, wholeRank)
	if selectNth(values, int(below)); part == 0 {
		return floatResult(values[below])
	}
	common := gcd(part, wholeRank)
	return floatResult(number.Between(values[below], slices.Min(values[below+1:]), part/common, wholeRank/common))
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// selectNth puts the n-th least value in its place, with none less after it. It falls back on sorting if it makes slow headway.
func selectNth(values []float64, n int) {
	for tries := 2 * bits.Len(uint(len(values))); len(values) > 12 && tries > 0; tries-- {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot, i, j := max(min(a, b), min(max(a, b), c)), 0, len(values)-1
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j], i, j = values[j], values[i], i+1, j-1
			}
		}
		switch {
		case n <= j:
			values = values[:j+1]
		case n >= i:
			values, n = values[i:], n-i
		default:
			return
		}
	}
	slices.Sort(values)
}
