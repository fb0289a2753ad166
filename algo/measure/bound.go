package measure

import (
	"math/big"

	"tsthin/internal/number"
)

// Bound is the farthest that a point of one column may lie from a reduced line: the E of --max-error.
//
// Amount is parsed as a cell is. So 0.1 is the float nearest to a tenth, just as in the data, and an integer of
// up to 64 bits is exact. A percentage is exactly Amount/100 of the range (greatest - least) of the finite values
// that the original has in that column and series. Nothing is rounded after the parsing.
//
// The bound holds if no point's Offset.Distance is above it. The points and the line are these:
//
//   - Null, NaN and the infinities are not points. They are not measured in the original, and
//     the line passes over them in the reduced input, from one finite value to the next.
//   - Before its first point and after its last, the line is level.
//   - Reduced points that share a time make a vertical piece from the least to the greatest of them. The line
//     arrives at the first of them, and leaves from the last. Original points that share a time are each measured.
type Bound struct {
	Amount       number.Number // finite, and not negative
	IsPercentage bool
}

// Limit returns the bound as an exact number. Only a percentage looks at the least and greatest finite value.
func (b Bound) Limit(least, greatest number.Number) *big.Rat {
	limit, _ := unrounded(b.Amount).Rat(nil)
	if !b.IsPercentage {
		return limit
	}
	valueRange, _ := newExactFloat().Sub(unrounded(greatest), unrounded(least)).Rat(nil)
	limit.Mul(limit, valueRange)
	return limit.Quo(limit, big.NewRat(100, 1))
}

// String spells the bound for a message.
func (b Bound) String() string {
	text := string(number.AppendFloat(nil, b.Amount.Float, 64))
	if b.Amount.Residual != 0 {
		text = unrounded(b.Amount).Text('f', 0)
	}
	if b.IsPercentage {
		return text + "%"
	}
	return text
}
