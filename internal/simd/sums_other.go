//go:build !amd64 || purego

package simd

// AddColumns adds each column's values to its sum, in their order. Each column must be as long as the first, or empty.
// The sum of an empty column becomes meaningless.
func AddColumns(sums *Sums, columns *[SumColumns][]float64) { addColumnsPortable(sums, columns) }
