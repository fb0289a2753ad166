package measure

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"tsthin/internal/number"
)

func ratOf(n number.Number) *big.Rat {
	r := new(big.Rat).SetFloat64(n.Float)
	return r.Add(r, big.NewRat(int64(n.Residual), 1))
}

func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }

// slowDistance is the twin of a gauge, for a line of finite points.
func slowDistance(line trace, time int64, value *big.Rat) *big.Rat {
	var heights []*big.Rat // of the line at that time
	last := len(line.times) - 1
	for i, t := range line.times {
		height := ratOf(line.values.At(i))
		switch {
		case t == time, i == 0 && time < t, i == last && time > t:
			heights = append(heights, height)
		case t < time && time < line.times[i+1]:
			rise := minus(ratOf(line.values.At(i+1)), height)
			heights = append(heights, height.Add(height, rise.Mul(rise, big.NewRat(time-t, line.times[i+1]-t))))
		}
	}
	var nearest *big.Rat
	for _, height := range heights {
		distance := minus(value, height)
		if distance.Sign() != minus(value, heights[0]).Sign() {
			return new(big.Rat)
		}
		distance.Abs(distance)
		if nearest == nil || distance.Cmp(nearest) < 0 {
			nearest = distance
		}
	}
	return nearest
}

// awkwardTraces returns an original that is full of ties and near ties, and some of its finite points.
func awkwardTraces(random *rand.Rand) (original, line trace) {
	valueAt := pick(random,
		func(int) number.Number { return number.Number{Float: float64(random.IntN(4))} },
		func(i int) number.Number { return number.Number{Float: float64(i) / 10} },
		func(i int) number.Number { return number.Number{Float: float64(i) * 3} },
		func(int) number.Number {
			return number.Number{Float: float64(random.IntN(7)-3) * (math.MaxFloat64 / 4)}
		},
		func(int) number.Number { return number.Number{Float: float64(random.IntN(7)) * 5e-324} },
		func(int) number.Number {
			return number.Number{Float: pick(random, 1e308, 1e-300, 1, -1e17, math.NaN(), math.Inf(1))}
		},
		func(i int) number.Number { return number.FromInt(1<<62 + int64(300*i+random.IntN(2))) },
		func(int) number.Number {
			return number.FromUint(pick[uint64](random, 0, 1, 1<<53+1, 1<<54+2, math.MaxUint64))
		},
	)
	step := pick[int64](random, 1, 1e9+7, 1<<55+1)
	time := int64(17e17)
	for i := range 30 {
		time += step * pick[int64](random, 1, 1, 1, 1, 1, 1, 1, 0)
		value := valueAt(i)
		original.push(time, value)
		if number.IsFinite(value.Float) && random.IntN(4) == 0 {
			line.push(time, value)
		}
	}
	return original, line
}

func TestTheFarthestPointIsThatOfExactArithmetic(t *testing.T) {
	for seed := range uint64(600) {
		original, line := awkwardTraces(seeded(seed))
		if len(line.times) == 0 {
			continue
		}
		want := big.NewRat(-1, 1)
		var wantTime int64
		for i, time := range original.times {
			if value := original.values.At(i); number.IsFinite(value.Float) {
				if distance := slowDistance(line, time, ratOf(value)); distance.Cmp(want) > 0 {
					want = distance
					wantTime = time
				}
			}
		}
		pair := Pair{gauges: []gauge{newGauge(line)}}
		g := &pair.gauges[0]
		g.measure(original.times, original.values)
		if time, _ := g.MaxTime(); g.exactMax().Cmp(want) != 0 || time != wantTime {
			t.Fatalf("seed %d: got %v at %d, want %v at %d", seed, g.exactMax(), time, want, wantTime)
		}
		exceeds := func(limit float64) bool { return pair.Exceeds(0, Bound{Amount: number.Number{Float: limit}}) }
		if most := g.Max(); most > 0 && number.IsFinite(most) && (exceeds(most) || !exceeds(math.Nextafter(most, 0))) {
			t.Fatalf("seed %d: %v is not the least bound that holds", seed, most)
		}
	}
}

func TestAPercentageIsNotRounded(t *testing.T) {
	tenth := Bound{Amount: number.Number{Float: 10}, IsPercentage: true}
	if got := tenth.Limit(number.FromInt(1<<62), number.FromInt(1<<62+3)); got.Cmp(big.NewRat(3, 10)) != 0 {
		t.Errorf("got %v", got)
	}
	got, _ := tenth.Limit(number.Number{Float: -1e308}, number.Number{Float: 1e308}).Float64()
	if got != 2e307 {
		t.Errorf("got %v", got)
	}
}

func TestEstimatesAreWithinTheirSlack(t *testing.T) {
	random := seeded(1)
	for range 5000 {
		size := pick(random, 1, 1e-310, 1e-290, 1e15, 1e280)
		from, to := random.NormFloat64()*size*pick(random, 1, 1e-9), random.NormFloat64()*size
		whole := 1 + random.Uint64()>>(1+random.IntN(63))
		done := random.Uint64N(whole)
		value := number.Interpolate(from, to, done, whole) + size*pick(random, 0, 0, 1e-12, 1)
		offset := Offset{Done: done, Whole: whole}
		offset.Value.Float = value
		offset.From.Float = from
		offset.To.Float = to
		check := func(distance, slack float64) {
			miss := minus(offset.Distance(), new(big.Rat).SetFloat64(distance))
			if miss.Abs(miss).Cmp(new(big.Rat).SetFloat64(slack)) > 0 {
				t.Fatalf("%+v is not within %v of %v", offset, slack, distance)
			}
		}
		check(offset.estimate())
		if distance, slack, ok := offset.refine(); ok {
			check(distance, slack)
		}
	}
}
