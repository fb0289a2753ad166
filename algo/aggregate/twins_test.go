package aggregate

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// sample is one window as the twins see it.
type sample struct {
	window table.Window
	timed  bool
	series []point    // all its rows
	values []*big.Rat // those of the window, without the missing ones
}

// twin computes a function by its definition, in exact arithmetic. It returns nil for null.
type twin struct {
	of      func(s sample) *big.Rat
	isExact bool // the function rounds nothing
	isAngle bool // it is compared around the circle, whatever the size of the values
}

var twins = map[string]twin{
	"count":    {isExact: true, of: func(s sample) *big.Rat { return ratio(len(s.values), 1) }},
	"first":    {isExact: true, of: ifAny(func(v []*big.Rat) *big.Rat { return v[0] })},
	"last":     {isExact: true, of: ifAny(func(v []*big.Rat) *big.Rat { return v[len(v)-1] })},
	"min":      {isExact: true, of: ifAny(func(v []*big.Rat) *big.Rat { return slices.MinFunc(v, (*big.Rat).Cmp) })},
	"max":      {isExact: true, of: ifAny(func(v []*big.Rat) *big.Rat { return slices.MaxFunc(v, (*big.Rat).Cmp) })},
	"sum":      {of: ifAny(slowSum)},
	"mean":     {of: ifAny(slowMean)},
	"stddev":   {of: ifAny(slowStddev)},
	"median":   {of: ifAny(slowPercentile(500))},
	"p0":       {of: ifAny(slowPercentile(0))},
	"p33.3":    {of: ifAny(slowPercentile(333))},
	"p100":     {of: ifAny(slowPercentile(1000))},
	"twmean":   {of: slowTwmean},
	"increase": {of: slowIncrease},
	"rate":     {of: slowRate},
	"wmean":    {of: slowWmean},
	"rms":      {of: ifAny(slowRMS)},
	"angle":    {isAngle: true, of: ifAny(slowAngle)},
}

func hasValue(p point) bool { return !math.IsNaN(p.value.Float) }

func ratio(a, b int) *big.Rat { return big.NewRat(int64(a), int64(b)) }

func exactly(n number.Number) *big.Rat {
	r := new(big.Rat).SetFloat64(n.Float)
	return r.Add(r, ratio(int(n.Residual), 1))
}

func ifAny(of func(values []*big.Rat) *big.Rat) func(sample) *big.Rat {
	return func(s sample) *big.Rat {
		if len(s.values) == 0 {
			return nil
		}
		return of(s.values)
	}
}

func slowSum(values []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, v := range values {
		sum.Add(sum, v)
	}
	return sum
}

func slowMean(values []*big.Rat) *big.Rat {
	return new(big.Rat).Quo(slowSum(values), ratio(len(values), 1))
}

func slowStddev(values []*big.Rat) *big.Rat {
	if len(values) < 2 {
		return nil
	}
	mean := slowMean(values)
	squares := new(big.Rat)
	for _, v := range values {
		distance := new(big.Rat).Sub(v, mean)
		squares.Add(squares, distance.Mul(distance, distance))
	}
	return slowRoot(squares.Quo(squares, ratio(len(values)-1, 1)))
}

func slowRoot(square *big.Rat) *big.Rat {
	root, _ := new(big.Float).Sqrt(new(big.Float).SetRat(square)).Rat(nil)
	return root
}

func slowRMS(values []*big.Rat) *big.Rat {
	var squares []*big.Rat
	for _, v := range values {
		squares = append(squares, new(big.Rat).Mul(v, v))
	}
	return slowRoot(slowMean(squares))
}

func slowAngle(values []*big.Rat) *big.Rat {
	var x, y float64
	for _, v := range values {
		turns := new(big.Rat).Quo(v, ratio(360, 1))
		part, _ := turns.SetFrac(new(big.Int).Mod(turns.Num(), turns.Denom()), turns.Denom()).Float64()
		x += math.Cos(2 * math.Pi * part)
		y += math.Sin(2 * math.Pi * part)
	}
	if math.Hypot(x, y) < 1e-12 {
		return nil
	}
	return new(big.Rat).SetFloat64(math.Atan2(y, x) * 180 / math.Pi)
}

func slowWmean(s sample) *big.Rat {
	var products, weights []*big.Rat
	for _, p := range s.series[s.window.From:s.window.To] {
		if hasValue(p) && !math.IsNaN(p.weight) {
			weight := new(big.Rat).SetFloat64(p.weight)
			weights = append(weights, weight)
			products = append(products, new(big.Rat).Mul(exactly(p.value), weight))
		}
	}
	if slowSum(weights).Sign() == 0 {
		return nil
	}
	return new(big.Rat).Quo(slowSum(products), slowSum(weights))
}

// slowRises returns the rise to each point of the window, and the time that they took.
func slowRises(s sample) (rises []*big.Rat, seconds int) {
	var before *point
	for row, p := range s.series[:s.window.To] {
		if !hasValue(p) {
			continue
		}
		if before != nil && row >= int(s.window.From) {
			rise := new(big.Rat).Sub(exactly(p.value), exactly(before.value))
			if rise.Sign() < 0 {
				rise = exactly(p.value)
			}
			rises = append(rises, rise)
			seconds += int(p.time - before.time)
		}
		before = &p
	}
	return rises, seconds
}

func slowIncrease(s sample) *big.Rat {
	if len(s.values) == 0 {
		return nil
	}
	rises, _ := slowRises(s)
	return slowSum(rises)
}

func slowRate(s sample) *big.Rat {
	rises, seconds := slowRises(s)
	if seconds == 0 {
		return nil
	}
	return new(big.Rat).Quo(slowSum(rises), ratio(seconds, 1))
}

func slowPercentile(thousandths int) func([]*big.Rat) *big.Rat {
	return func(values []*big.Rat) *big.Rat {
		sorted := slices.SortedFunc(slices.Values(values), (*big.Rat).Cmp)
		place := thousandths * (len(sorted) - 1)
		below := sorted[place/1000]
		above := sorted[(place+999)/1000]
		step := new(big.Rat).Sub(above, below)
		return step.Add(below, step.Mul(step, ratio(place%1000, 1000)))
	}
}

// slowTwmean cuts each step between two points of the series to the window.
func slowTwmean(s sample) *big.Rat {
	if len(s.values) == 0 {
		return nil
	}
	start, end := s.window.Start, s.window.End
	if !s.timed {
		start = s.series[s.window.From].time
		end = s.series[min(int(s.window.To), len(s.series)-1)].time
	}
	points := slices.DeleteFunc(slices.Clone(s.series), func(p point) bool { return !hasValue(p) })
	area := new(big.Rat)
	span := 0
	for i, next := range points[1:] {
		if held := int(min(next.time, end) - max(points[i].time, start)); held > 0 {
			area.Add(area, new(big.Rat).Mul(exactly(points[i].value), ratio(held, 1)))
			span += held
		}
	}
	if span == 0 {
		return slowMean(s.values)
	}
	return area.Quo(area, ratio(span, 1))
}

// agrees reports whether a cell's text is what the twin gives, to within a tolerance unless the twin is exact.
func (t twin) agrees(got string, s sample, tolerance float64) bool {
	want := t.of(s)
	if want == nil || got == "" {
		return want == nil && got == ""
	}
	if t.isExact {
		n, _ := number.Parse([]byte(got))
		return exactly(n).Cmp(want) == 0
	}
	gotFloat, _ := strconv.ParseFloat(got, 64)
	wantFloat, _ := want.Float64()
	if t.isAngle {
		return gotFloat >= 0 && gotFloat < 360 && math.Abs(math.Remainder(gotFloat-wantFloat, 360)) < 1e-10
	}
	return gotFloat == wantFloat || math.Abs(gotFloat-wantFloat) <= tolerance
}
