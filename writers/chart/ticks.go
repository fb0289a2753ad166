package chart

import (
	"fmt"
	"math"
	"strconv"

	"tsthin/internal/number"
)

// tick is a label on an axis, with its position from 0 to 1.
type tick struct {
	position float64
	text     string
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is not below size.
func roundStep(size float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(size))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size {
			return factor * power
		}
	}
	return 10 * power
}

// tolerance keeps a rounding error from moving a value across a whole number.
const tolerance = 1e-9

// exponent returns the power of ten of the first digit of a positive value.
func exponent(v float64) float64 { return math.Floor(math.Log10(v) + tolerance) }

// spellTick writes a value with just enough digits to tell it from the ticks that are one step away.
func spellTick(v, step float64) string {
	if math.Abs(v) < step/2 {
		return "0"
	}
	digits := int(exponent(math.Abs(v))-exponent(step)) + 1
	// Rounding to those digits turns 0.30000000000000004 into 0.3.
	rounded := strconv.FormatFloat(v, 'e', min(max(digits, 1), 17)-1, 64)
	v, _ = strconv.ParseFloat(rounded, 64)
	isLargeAndRound := math.Abs(v) >= 1e9 && digits < 6
	if isLargeAndRound || math.Abs(v) < 1e-4 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return string(number.AppendFloat(nil, v, 64))
}

// ticks returns about count round values, and one for the marks below the scale if it has any.
func (s scale) ticks(count int) []tick {
	var ticks []tick
	if s.hasMarksBelow() {
		ticks = append(ticks, tick{position: 0, text: "≤0"})
	}
	if s.log && !s.empty && s.high/s.low >= 10 {
		return append(ticks, s.logTicks(count)...)
	}
	return append(ticks, s.evenTicks(count)...)
}

// logTicks returns powers of ten. If there is room it adds 2 and 5 times each power.
// Otherwise, if the scale has fewer than two powers, it adds 3 times each.
func (s scale) logTicks(count int) []tick {
	low, high := log10(s.low), log10(s.high)
	room := float64(max(count, 2))
	factors := []int{1}
	switch powers := math.Floor(high+tolerance) - math.Ceil(low-tolerance) + 1; {
	case 3*(high-low) <= room:
		factors = []int{1, 2, 5}
	case powers < 2:
		factors = []int{1, 3}
	}
	stride := max(int(math.Ceil((high-low)/room)), 1)
	var ticks []tick
	for power := int(math.Floor(low)); power <= int(high)+1; power++ {
		for _, factor := range factors {
			v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", factor, power), 64) // Out of range, v is zero or infinite.
			if power%stride == 0 && v >= s.low && v <= s.high {
				ticks = append(ticks, tick{position: s.y(v), text: spellTick(v, v)})
			}
		}
	}
	return ticks
}

// evenTicks returns about count multiples of a round step.
// A single tick would not show the scale, so it tries finer steps until there are two.
func (s scale) evenTicks(count int) []tick {
	var ticks []tick
	for intervals := max(count, 2); intervals <= max(count, 5); intervals++ {
		halfStep := (s.high/2 - s.low/2) / float64(intervals)
		ticks = s.ticksEvery(roundStep(2 * halfStep))
		if len(ticks) >= 2 {
			break
		}
	}
	return ticks
}

// ticksEvery returns the multiples of a step on the scale.
// If a float64 cannot tell the multiples apart, it returns just one tick, at the lowest value.
func (s scale) ticksEvery(step float64) []tick {
	if s.empty {
		return nil
	}
	if !number.IsFinite(step) || step <= math.Abs(s.low)*1e-15 {
		return []tick{{position: s.y(s.low), text: string(number.AppendFloat(nil, s.low, 64))}}
	}
	var ticks []tick
	for k := math.Ceil(s.low/step - tolerance); k <= s.high/step+tolerance; k++ {
		ticks = append(ticks, tick{position: s.y(k * step), text: spellTick(k*step, step)})
	}
	return ticks
}
