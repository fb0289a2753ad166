package simd

import (
	"math"

	"tsthin/internal/number"
)

// SumColumns is how many columns AddColumns takes.
const SumColumns = 4

// Sums holds the fields of a number.Sum for each of SumColumns columns. Missing counts the NaNs that were left out.
type Sums struct {
	Total, Lost [SumColumns]float64
	Missing     [SumColumns]int64
}

func addColumnsPortable(sums *Sums, columns *[SumColumns][]float64) {
	for c, values := range columns {
		sum := number.Sum{Total: sums.Total[c], Lost: sums.Lost[c]}
		for _, v := range values {
			if math.IsNaN(v) {
				sums.Missing[c]++
			} else {
				sum = sum.Plus(v)
			}
		}
		sums.Total[c] = sum.Total
		sums.Lost[c] = sum.Lost
	}
}
