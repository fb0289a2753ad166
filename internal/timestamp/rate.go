package timestamp

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"time"

	"tsthin/internal/number"
)

// Rate is how many rows a recording has in a second. It never changes.
type Rate struct {
	period *big.Rat // in seconds
}

var (
	rateSyntax   = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?)([kKMG]?)(?:[Hh]z)?$`)
	ratePrefixes = map[string]int64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}
)

// ParseRate reads a number of hertz such as 0.1, 44.1k or 1M. Its errors complete a sentence about the text.
func ParseRate(text string) (*Rate, error) {
	parts := rateSyntax.FindStringSubmatch(text)
	if parts == nil {
		return nil, errors.New("must be a positive number of rows per second, such as 100, 0.5, 25.6k or 1M")
	}
	hertz, _ := new(big.Rat).SetString(parts[1])
	hertz.Mul(hertz, big.NewRat(ratePrefixes[parts[2]], 1))
	switch {
	case hertz.Cmp(big.NewRat(1, 1e8)) < 0 || hertz.Cmp(big.NewRat(1e12, 1)) > 0:
		return nil, errors.New("must be from 0.00000001 to 1000G rows per second, such as 100 or 25.6k")
	case !hertz.Num().IsInt64():
		return nil, errors.New("has too many digits; give at most 18, as in 29.97")
	}
	return &Rate{period: hertz.Inv(hertz)}, nil
}

// periodAt returns the time between two rows in ticks of some scale.
func (r *Rate) periodAt(scale int) *big.Rat {
	return new(big.Rat).Mul(r.period, big.NewRat(number.Pow10(scale), 1))
}

// Cadence gives each row of a recording its time, in ticks of a second. It never changes.
//
// A time that is no whole number of ticks is rounded to the nearest tick that is no multiple of ten. The scale then has
// a place to spare, so every bound in a flag is a multiple of ten. Rounding therefore never moves a row onto or across a bound.
type Cadence struct {
	Scale int
	// The period is wholeTicks + numerator/denominator ticks.
	wholeTicks, numerator, denominator uint64
}

// Cadence chooses ticks that are fine enough for the rate, and for the bounds and durations in some flags.
func (r *Rate) Cadence(timeFlags []string) (*Cadence, error) {
	flagPlaces := 0
	for _, flag := range timeFlags {
		flagPlaces = max(flagPlaces, Axis{Unit: time.Second}.PlacesFor(flag))
	}
	scale := max(r.scale(), flagPlaces)
	if scale == flagPlaces && !r.periodAt(scale).IsInt() {
		scale++ // Times will be rounded, so the flags must leave the last digit zero.
	}
	errTooFine := errors.New("cannot go with a time or duration that has so many decimals")
	if scale > MaxScale {
		return nil, errTooFine
	}
	period := r.periodAt(scale)
	wholeTicks, numerator := new(big.Int).QuoRem(period.Num(), period.Denom(), new(big.Int))
	if !wholeTicks.IsInt64() {
		return nil, errTooFine
	}
	return &Cadence{
		Scale:       scale,
		wholeTicks:  wholeTicks.Uint64(),
		numerator:   numerator.Uint64(),
		denominator: period.Denom().Uint64(),
	}, nil
}

// scale returns the decimal places that the rate needs. It prefers a scale at which the period is a whole number of ticks, and
// at most 1e8 of them, which leaves room for some 90 billion rows. Failing that, it takes nanoseconds, or as many more places
// as keep the rounding within a hundredth of the period.
func (r *Rate) scale() int {
	const minPlaces, usualPlaces = 3, 9
	minPeriod, maxPeriod := big.NewRat(100, 1), big.NewRat(1e8, 1)
	scale := usualPlaces
	// Drop places while a long period stays exact.
	for scale > minPlaces && r.periodAt(scale).Cmp(maxPeriod) > 0 && r.periodAt(scale-1).IsInt() {
		scale--
	}
	// Add places if that makes the period exact.
	for finer := scale; finer < MaxScale && r.periodAt(finer).Cmp(maxPeriod) <= 0; finer++ {
		if r.periodAt(finer).IsInt() {
			return finer
		}
	}
	for r.periodAt(scale).Cmp(minPeriod) < 0 {
		scale++
	}
	return scale
}

// Fill sets the times of consecutive rows, starting with the row whose number is first. It returns how many of the times fit
// 64 bits, and sets only those.
func (c *Cadence) Fill(times []int64, first int64) int {
	const latest = math.MaxInt64 - 2 // It leaves room for rounding up.
	upper, lower := bits.Mul64(uint64(first), c.numerator)
	carried, numerator := bits.Div64(upper, lower, c.denominator)
	overflow, ticks := bits.Mul64(uint64(first), c.wholeTicks)
	if overflow != 0 || ticks > latest {
		return 0
	}
	ticks += carried
	for i := range times {
		if ticks > latest {
			return i
		}
		times[i] = int64(ticks + c.roundingOf(ticks, numerator))
		ticks += c.wholeTicks
		numerator += c.numerator
		if numerator >= c.denominator {
			numerator -= c.denominator
			ticks++
		}
	}
	return len(times)
}

// roundingOf returns 1 if a time of ticks + numerator/denominator is rounded up, and else 0.
func (c *Cadence) roundingOf(ticks, numerator uint64) uint64 {
	if numerator == 0 {
		return 0
	}
	// Bit d of a mask says that ticks ending in the digit d are rounded up. To avoid multiples of ten, ticks that end in 0 are
	// always rounded up, and those that end in 9 never are.
	const upBelowHalf, upFromHalf = 0b0000000001, 0b0111111111
	mask := uint64(upBelowHalf)
	if 2*numerator >= c.denominator {
		mask = upFromHalf
	}
	return mask >> (ticks % 10) & 1
}
