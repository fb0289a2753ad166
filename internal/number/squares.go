package number

import "math"

// SquareSum is a sum of squares. It keeps the very large and the very small ones apart,
// scaled so that they neither overflow nor vanish.
type SquareSum struct{ small, usual, large float64 }

// squareScale divides the factors of a large square, and multiplies those of a small one.
const squareScale = 0x1p600

// Plus adds the product of two factors of about the same size.
func (s SquareSum) Plus(a, b float64) SquareSum {
	size := math.Abs(a)
	switch {
	case size > 0x1p400:
		s.large += float64(a / squareScale * (b / squareScale))
	case size < 0x1p-400:
		s.small += float64(a * squareScale * (b * squareScale))
	default:
		s.usual += float64(a * b)
	}
	return s
}

// Merge adds another sum.
func (s SquareSum) Merge(other SquareSum) SquareSum {
	return SquareSum{small: s.small + other.small, usual: s.usual + other.usual, large: s.large + other.large}
}

// Root returns sqrt(sum / divisor).
func (s SquareSum) Root(divisor float64) float64 {
	switch {
	case s.large != 0:
		return math.Sqrt((s.large+s.usual/squareScale/squareScale)/divisor) * squareScale
	case s.usual != 0:
		return math.Sqrt((s.usual + s.small/squareScale/squareScale) / divisor)
	}
	return math.Sqrt(s.small/divisor) / squareScale
}
