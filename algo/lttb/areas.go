package lttb

import (
	"math"
	"math/big"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// areas compares the areas of one bucket's points in integers of some kind. Y is added up before the first comparison.
type areas interface {
	// addFinite adds to Y those of some values that are finite.
	addFinite(values table.Numbers)
	// addRepeated adds a value to Y so many times.
	addRepeated(value number.Number, count int64)
	// beats reports whether a point's area is larger than all before it.
	beats(time int64, value number.Number) bool
}

// wideAreas works in 128 bits, which is enough for most data.
type wideAreas struct {
	unit        int
	perUnit     float64     // 2^-unit
	time, value number.Wide // of A
	x, y, best  number.Wide
}

func newWideAreas(unit int, a point, x number.Wide) *wideAreas {
	return &wideAreas{
		unit: unit, perUnit: math.Ldexp(1, -unit),
		time: number.WideOf(a.time), value: a.value.Scaled(unit), x: x, best: number.WideOf(-1),
	}
}

// smallScaled is a quick Number.Scaled for a value that has no residual and fits 64 bits. It reports whether that is so.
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
	rise := scaled.Sub(w.value)
	run := number.WideOf(time).Sub(w.time)
	area := w.x.Mul(rise).Sub(run.Mul(w.y)).Abs()
	if !w.best.Less(area) {
		return false
	}
	w.best = area
	return true
}

// bigAreas has no limit.
type bigAreas struct {
	unit        int
	time, value big.Int // of A
	x, y, best  big.Int

	term, other, area big.Int // scratch space
}

func newBigAreas(unit int, a point, x number.Wide) *bigAreas {
	b := &bigAreas{unit: unit}
	b.time.SetInt64(a.time)
	b.value.Set(b.scaled(a.value))
	b.x.Set(x.Big())
	b.best.SetInt64(-1)
	return b
}

// scaled counts a value in units. The result is term.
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
	rise := b.term.Sub(b.scaled(value), &b.value)
	b.area.Mul(&b.x, rise)
	run := b.other.Sub(b.other.SetInt64(time), &b.time)
	b.term.Mul(&b.y, run)
	b.area.Sub(&b.area, &b.term)
	b.area.Abs(&b.area)
	if b.area.Cmp(&b.best) <= 0 {
		return false
	}
	b.best.Set(&b.area)
	return true
}
