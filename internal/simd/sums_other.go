//go:build !amd64 || purego

package simd

// AddColumns adds each column's values to its sum, in their order. A column is empty or as long as the first.
// The sum of an empty column becomes meaningless.
func AddColumns(sums *Sums, columns *[SumColumns][]float64) { addColumnsPortable(sums, columns) }
