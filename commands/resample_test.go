package commands_test

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func floatOf(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}

// slowAggregate takes at least one point, and is NaN for a null result.
func slowAggregate(function string, points []row) float64 {
	_, mean := centre(points, 0)
	count := big.NewRat(int64(len(points)), 1)
	sorted := slices.SortedFunc(slices.Values(points), func(a, b row) int { return compareCells(a, b, 0) })
	rank := func(share float64) float64 {
		whole, part := math.Modf(share * float64(len(sorted)-1))
		return sorted[int(whole)].float(0)*(1-part) + sorted[min(int(whole)+1, len(sorted)-1)].float(0)*part
	}
	squares := new(big.Rat)
	for _, p := range points {
		distance := new(big.Rat).Sub(p.exact(0), mean)
		squares.Add(squares, distance.Mul(distance, distance))
	}
	return map[string]float64{
		"mean":   floatOf(mean),
		"sum":    floatOf(new(big.Rat).Mul(mean, count)),
		"count":  float64(len(points)),
		"first":  points[0].float(0),
		"last":   points[len(points)-1].float(0),
		"stddev": math.Sqrt(floatOf(squares) / float64(len(points)-1)),
		"min":    rank(0),
		"median": rank(0.5),
		"p90":    rank(0.9),
		"max":    rank(1),
	}[function]
}

// slowTWMean adds up each nanosecond of a time window.
func slowTWMean(all []row, w window, size int64) float64 {
	from := max(w.start, all[0].time)
	to := min(w.start+size, all[len(all)-1].time)
	if from >= to {
		return slowAggregate("mean", pointsOf(w.rows, 0))
	}
	sum := 0.0
	held := 0
	for t := from; t < to; t++ {
		for held+1 < len(all) && all[held+1].time <= t {
			held++
		}
		sum += all[held].float(0)
	}
	return sum / float64(to-from)
}

func TestResampleMatchesItsTwin(t *testing.T) {
	functions := strings.Fields("mean sum count first last stddev min median p90 max twmean")
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, tameCells)
		spec := drawWindowSpec(t)
		function := rapid.SampledFrom(functions).Draw(t, "function")
		spec.countsRows = spec.countsRows && function != "twmean"
		series := seriesOf(rows)
		var windows []window
		for _, own := range series {
			windows = append(windows, spec.cut(own)...)
		}
		slices.SortFunc(windows, func(a, b window) int {
			return cmp.Or(a.rows[0].position-b.rows[0].position, cmp.Compare(a.start, b.start))
		})
		lines := linesOf(b.output(t, "resample -a a:"+function+spec.String()+save(t, b, rows)))[1:]
		if len(lines) != len(windows) {
			t.Fatalf("%d rows, want %d", len(lines), len(windows))
		}
		for i, w := range windows {
			want := math.NaN()
			points := pointsOf(w.rows, 0)
			switch {
			case len(points) == 0 && function == "count":
				want = 0
			case len(points) == 0:
			case function == "twmean":
				want = slowTWMean(pointsOf(series[w.rows[0].key], 0), w, spec.size)
			default:
				want = slowAggregate(function, points)
			}
			if spec.countsRows {
				w.start = w.rows[0].time
			}
			cell, placed := strings.CutPrefix(strings.TrimSpace(lines[i]), strconv.FormatInt(w.start, 10)+","+w.rows[0].key+",")
			if !placed || !isAbout(cell, want, 1e-11) {
				t.Fatalf("row %d is %q, want start %d and %v, from\n%s", i, lines[i], w.start, want, csvOf(rows))
			}
		}
	})
}

func TestResampleIsTheSameWhereverBlocksEnd(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		line := "resample -a mean,sum,stddev,twmean,ohlc,p25" + drawWindowSpec(t).String() + save(t, b, drawRows(t, wildCells))
		want := b.output(t, line)
		b.blockSize = 41
		b.expect(t, line+" --threads 1", want)
	})
}
