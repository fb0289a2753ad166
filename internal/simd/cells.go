package simd

import "math"

// Cells is a view of one column within a block of text, which owns the slices. Cell i starts right after
// Bounds[i*Stride], and ends Trim bytes before Bounds[i*Stride+1].
//
// The kernels check no bounds: Data must reach number.Slack bytes before each cell's end, and PatternSize bytes past its start.
type Cells struct {
	Data   []byte
	Bounds []uint32
	Stride int
	Trim   int
}

// Span returns where the i-th cell lies.
func (c *Cells) Span(i int) (start, end int) {
	pair := c.Bounds[i*c.Stride : i*c.Stride+2]
	return int(pair[0]) + 1, int(pair[1]) - c.Trim
}

// zeroByte is the index for which a shuffle gives zero instead of a byte of its input.
const zeroByte = 0x80

// declinedBits is the NaN that Decimals gives for a cell that it declines.
const declinedBits = 1<<64 - 1

// IsDeclined reports whether a result of Decimals stands for a declined cell, rather than for a number or null.
func IsDeclined(value float64) bool { return math.Float64bits(value) == declinedBits }
