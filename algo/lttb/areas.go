package lttb

import (
	"math"
	"math/big"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// areas compares the triangles of one bucket's points exactly, in integers. exact.go gives the formula, with its X and Y.
// All values must be added to Y before the first call of beats.
type areas interface {
	// addFinite adds the finite values to Y.
	addFinite(values table.Numbers)
	// addRepeated adds a value to Y count times.
	addRepeated(value number.Number, count int64)
	// beats reports whether a point's area is larger than that of every point in the earlier calls.
	beats(time int64, value number.Number) bool
}

// wideAreas implements areas in 128-bit integers, which is enough for most data.
type wideAreas struct {
	unit          int     // values are counted in units of 2^unit
	perUnit       float64 // 2^-unit
	timeA, valueA number.Wide
	x, y, best    number.Wide
}

func newWideAreas(unit int, a point, x number.Wide) *wideAreas {
	return &wideAreas{
		unit: unit, perUnit: math.Ldexp(1, -unit),
		timeA: number.WideOf(a.time), valueA: a.value.Scaled(unit), x: x, best: number.WideOf(-1),
	}
}

// smallScaled is a fast path for Number.Scaled. It reports false if the value may have a residual, or has 2^62 units or more.
func (w *wideAreas) smallScaled(value float64) (number.Wide, bool) {
	units := value * w.perUnit
	return number.WideOf(int64(units)), math.Abs(units) < 0x1p62 && math.Abs(value) < number.ExactFloats
}

func (w *wideAreas) addFinite(values table.Numbers) {
	y := w.y
	for i, value := range values.Floats {
		if scaled, isSmall := w.smallScaled(value); isSmall {
			y = y.Add(scaled)
		} else if number.IsFinite(value) {
			y = y.Add(values.At(i).Scaled(w.unit))
		}
	}
	w.y = y
}

func (w *wideAreas) addRepeated(value number.Number, count int64) {
	w.y = w.y.Add(value.Scaled(w.unit).Mul(number.WideOf(count)))
}

func (w *wideAreas) beats(time int64, value number.Number) bool {
	scaled, isSmall := w.smallScaled(value.Float)
	if !isSmall {
		scaled = value.Scaled(w.unit)
	}
	rise := scaled.Sub(w.valueA)
	run := number.WideOf(time).Sub(w.timeA)
	area := w.x.Mul(rise).Sub(run.Mul(w.y)).Abs()
	if !w.best.Less(area) {
		return false
	}
	w.best = area
	return true
}

// bigAreas implements areas in integers of any size.
type bigAreas struct {
	unit          int // values are counted in units of 2^unit
	timeA, valueA big.Int
	x, y, best    big.Int

	term, other, area big.Int // scratch space
}

func newBigAreas(unit int, a point, x number.Wide) *bigAreas {
	b := &bigAreas{unit: unit}
	b.timeA.SetInt64(a.time)
	b.valueA.Set(b.scaled(a.value))
	b.x.Set(x.Big())
	b.best.SetInt64(-1)
	return b
}

// scaled converts a value to units. It returns b.term, and may overwrite b.other.
func (b *bigAreas) scaled(value number.Number) *big.Int {
	mantissa, exponent := number.Split(value.Float)
	b.term.SetInt64(mantissa)
	if exponent >= b.unit {
		b.term.Lsh(&b.term, uint(exponent-b.unit))
	} else {
		b.term.Rsh(&b.term, uint(b.unit-exponent))
	}
	if value.Residual != 0 {
		b.other.SetInt64(int64(value.Residual))
		b.other.Lsh(&b.other, uint(-b.unit))
		b.term.Add(&b.term, &b.other)
	}
	return &b.term
}

func (b *bigAreas) addFinite(values table.Numbers) {
	for i, value := range values.Floats {
		if number.IsFinite(value) {
			b.y.Add(&b.y, b.scaled(values.At(i)))
		}
	}
}

func (b *bigAreas) addRepeated(value number.Number, count int64) {
	b.area.Mul(b.scaled(value), big.NewInt(count))
	b.y.Add(&b.y, &b.area)
}

func (b *bigAreas) beats(time int64, value number.Number) bool {
	rise := b.term.Sub(b.scaled(value), &b.valueA)
	b.area.Mul(&b.x, rise)
	run := b.other.Sub(b.other.SetInt64(time), &b.timeA)
	b.term.Mul(&b.y, run)
	b.area.Sub(&b.area, &b.term)
	b.area.Abs(&b.area)
	if b.area.Cmp(&b.best) <= 0 {
		return false
	}
	b.best.Set(&b.area)
	return true
}
