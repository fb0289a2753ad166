package number

import (
	"bytes"
	"math"
	"strconv"
)

// Round rounds f to some decimal places as one would round its shortest text by hand: a half goes away from zero,
// so 2.675 becomes 2.68 although its float lies just below. It never returns -0.
func Round(f float64, places int) float64 {
	rounded, isSure := roundScaled(math.Abs(f), places)
	if !isSure {
		rounded = roundText(math.Abs(f), places)
	}
	if rounded == 0 {
		return 0
	}
	return math.Copysign(rounded, f)
}

// roundScaled rounds in float arithmetic. It is not sure if the scaled number is so near a half that the multiplication's
// rounding error could decide the direction.
func roundScaled(magnitude float64, places int) (rounded float64, isSure bool) {
	const maxExactPower = 22
	if places > maxExactPower {
		return 0, false
	}
	scale := math.Pow10(places)
	scaled := float64(magnitude * scale)
	whole := math.RoundToEven(scaled)
	fromHalf := 0.5 - math.Abs(scaled-whole)
	return whole / scale, fromHalf > scaled*0x1p-50
}

// roundText rounds the digits of the shortest text. It is slow, but always right.
func roundText(magnitude float64, places int) float64 {
	var room [32]byte
	// The leading zero makes room for a carry, as when 9.99 becomes 10.0.
	text := strconv.AppendFloat(append(room[:0], '0'), magnitude, 'f', -1, 64)
	point := bytes.IndexByte(text, '.')
	cut := point + 1 + places
	if point < 0 || cut >= len(text) {
		return magnitude
	}
	carries := text[cut] >= '5'
	for i := cut - 1; carries; i-- {
		switch text[i] {
		case '.':
		case '9':
			text[i] = '0'
		default:
			text[i]++
			carries = false
		}
	}
	rounded, _ := strconv.ParseFloat(string(text[:cut]), 64) // It is a plain number, and in range.
	return rounded
}
