package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// ranking finds percentiles among values without NaN. It reorders them, but does not sort them.
type ranking struct {
	values []float64
	split  int // no value before this index is greater than any from it on
}

// percentile interpolates between the two values that a rank falls between.
func (r *ranking) percentile(rank uint64) result {
	if len(r.values) == 0 {
		return result{}
	}
	high, low := bits.Mul64(rank, uint64(len(r.values)-1))
	index, remainder := bits.Div64(high, low, wholeRank)
	below := r.nth(int(index))
	if remainder == 0 {
		return floatResult(below)
	}
	above := leastOf(r.values[index+1:])
	common := gcd(remainder, wholeRank)
	return floatResult(number.Interpolate(below, above, remainder/common, wholeRank/common))
}

// nth moves the n-th least value to index n, and returns it.
// The previous call has split the values in two, so only one of the parts is searched.
func (r *ranking) nth(n int) float64 {
	if n < r.split {
		selectNth(r.values[:r.split], n)
	} else {
		selectNth(r.values[r.split:], n-r.split)
	}
	r.split = n
	return r.values[n]
}

// leastOf is several times as fast as slices.Min, which has to mind NaN and -0.
func leastOf(values []float64) float64 {
	least, _ := simd.MinMax(values)
	return least
}

func gcd(a, b uint64) uint64 {
	if b == 0 {
		return a
	}
	return gcd(b, a%b)
}

// selectNth is quickselect: it moves the n-th least value to index n, with none greater before it and none less after it.
// It falls back on sorting if too many pivots are poor.
func selectNth(values []float64, n int) {
	const maxToSort = 12
	for tries := 2 * bits.Len(uint(len(values))); len(values) > maxToSort && tries > 0; tries-- {
		quarter := len(values) / 4
		pivot := medianOfThree(values[quarter], values[2*quarter], values[3*quarter])
		split := partition(values, pivot)
		if split == 0 {
			// The pivot is the least value. Splitting off all its copies ensures progress among many equal values.
			split = partition(values, math.Nextafter(pivot, math.Inf(1)))
			if n < split || math.IsInf(pivot, 1) {
				return
			}
		}
		if n < split {
			values = values[:split]
		} else {
			values = values[split:]
			n -= split
		}
	}
	slices.Sort(values)
}

func medianOfThree(a, b, c float64) float64 { return max(min(a, b), min(max(a, b), c)) }

// partition moves the values below a limit to the front, and counts them.
// It swaps every value, so that it has no branch for the processor to guess wrong.
func partition(values []float64, limit float64) int {
	count := 0
	for i, v := range values {
		values[i] = values[count]
		values[count] = v
		step := 0
		if v < limit {
			step = 1
		}
		count += step
	}
	return count
}
