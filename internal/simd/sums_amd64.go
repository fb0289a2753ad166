//go:build !purego

package simd

//go:noescape
func addColumnsAVX2(sums *Sums, starts *[SumColumns]*float64, count int)

// AddColumns adds each column's values to its sum, in their order. Each column must be as long as the first, or empty.
// The sum of an empty column becomes meaningless.
func AddColumns(sums *Sums, columns *[SumColumns][]float64) {
	count := len(columns[0])
	if !hasAVX2 || count == 0 {
		addColumnsPortable(sums, columns)
		return
	}
	var starts [SumColumns]*float64
	for c := range columns {
		values := columns[c]
		if len(values) == 0 {
			values = columns[0] // The kernel always reads all columns, so it needs a stand-in.
		}
		_ = values[count-1]
		starts[c] = &values[0]
	}
	addColumnsAVX2(sums, &starts, count)
}
