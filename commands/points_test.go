package commands_test

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func finite(points []row, column int) []row {
	return slices.DeleteFunc(slices.Clone(points), func(r row) bool { return r.exact(column) == nil })
}

// centre returns the exact mean time and value.
func centre(points []row, column int) (time, value *big.Rat) {
	time = new(big.Rat)
	value = new(big.Rat)
	for _, p := range points {
		time.Add(time, big.NewRat(p.time, 1))
		value.Add(value, p.exact(column))
	}
	count := big.NewRat(int64(len(points)), 1)
	return time.Quo(time, count), value.Quo(value, count)
}

// area returns twice that of the triangle of two points and a third, given by its time and value.
func area(a, b row, time, value *big.Rat, column int) *big.Rat {
	minus := func(x, y *big.Rat) *big.Rat { return new(big.Rat).Sub(x, y) }
	one := new(big.Rat).Mul(minus(time, big.NewRat(a.time, 1)), minus(b.exact(column), a.exact(column)))
	other := new(big.Rat).Mul(big.NewRat(b.time-a.time, 1), minus(value, a.exact(column)))
	return one.Abs(minus(one, other))
}

// slowLTTB picks a point from each bucket. The first and last of all the points stand beyond the outer buckets.
func slowLTTB(all []row, buckets [][]row, column int) (picks []row) {
	var anchor row
	all = finite(all, column)
	if len(all) > 0 {
		anchor = all[0]
	}
	for i, bucket := range buckets {
		candidates := finite(bucket, column)
		if len(candidates) == 0 {
			picks = append(picks, bucket[:min(len(bucket), 1)]...)
			continue
		}
		ahead := all[len(all)-1:]
		if next := slices.IndexFunc(buckets[i+1:], func(b []row) bool { return len(finite(b, column)) > 0 }); next >= 0 {
			ahead = finite(buckets[i+1+next], column)
		}
		time, value := centre(ahead, column)
		anchor = slices.MaxFunc(candidates, func(p, q row) int {
			return area(anchor, p, time, value, column).Cmp(area(anchor, q, time, value, column))
		})
		picks = append(picks, anchor)
	}
	return picks
}

func TestLTTBToACountMatchesItsTwin(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, wildCells)
		n := rapid.IntRange(3, 30).Draw(t, "n")
		b.expect(t, fmt.Sprint("lttb -n ", n, save(t, b, rows)), keptBy(rows, func(series []row, column int) []row {
			points := pointsOf(series, column)
			m := len(points)
			if m <= n {
				return points
			}
			var buckets [][]row
			for i := range n - 2 {
				buckets = append(buckets, points[i*(m-2)/(n-2)+1:(i+1)*(m-2)/(n-2)+1])
			}
			return append(slowLTTB(points, buckets, column), points[0], points[m-1])
		}))
	})
}

func TestLTTBByWindowMatchesItsTwin(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, wildCells)
		spec := drawWindowSpec(t)
		endpoints := rapid.Bool().Draw(t, "endpoints")
		line := fmt.Sprint("lttb --endpoints=", endpoints, spec, save(t, b, rows))
		b.expect(t, line, keptBy(rows, func(series []row, column int) []row {
			var buckets [][]row
			for _, w := range spec.cut(series) {
				buckets = append(buckets, pointsOf(w.rows, column))
			}
			all := slices.Concat(buckets...)
			var ends []row
			slices.SortFunc(all, func(p, q row) int { return p.position - q.position })
			if endpoints && len(all) > 0 {
				ends = []row{all[0], all[len(all)-1]}
			}
			for i := range buckets {
				buckets[i] = slices.DeleteFunc(buckets[i], func(r row) bool { return slices.Contains(ends, r) })
			}
			return append(slowLTTB(all, buckets, column), ends...)
		}))
	})
}

func slowExtremes(command string, rows []row, column int) (picks []row) {
	points := pointsOf(rows, column)
	if len(points) == 0 {
		return nil
	}
	if command == "m4" {
		picks = []row{points[0], points[len(points)-1]}
	}
	ordered := slices.DeleteFunc(slices.Clone(points), func(r row) bool { return r.isNaN(column) })
	if len(ordered) == 0 {
		return append(picks, points[0])
	}
	compare := func(a, b row) int { return compareCells(a, b, column) }
	return append(picks, slices.MinFunc(ordered, compare), slices.MaxFunc(ordered, compare))
}

var extremeCommands = rapid.SampledFrom([]string{"m4", "minmax"})

func TestExtremesByWindowMatchTheirTwin(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, wildCells)
		spec := drawWindowSpec(t)
		command := extremeCommands.Draw(t, "command")
		b.expect(t, command+spec.String()+save(t, b, rows), keptBy(rows, func(series []row, column int) (picks []row) {
			for _, w := range spec.cut(series) {
				picks = append(picks, slowExtremes(command, w.rows, column)...)
			}
			return picks
		}))
	})
}

func TestExtremesByPixelMatchTheirTwin(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, wildCells)
		width := rapid.Int64Range(1, 40).Draw(t, "width")
		command := extremeCommands.Draw(t, "command")
		low := rows[0].time
		span := max(rows[len(rows)-1].time-low, 1)
		line := fmt.Sprint(command, " --width ", width, save(t, b, rows))
		b.expect(t, line, keptBy(rows, func(series []row, column int) (picks []row) {
			pixels := make([][]row, width)
			for _, r := range series {
				x := min((r.time-low)*width/span, width-1)
				pixels[x] = append(pixels[x], r)
			}
			for _, pixel := range pixels {
				picks = append(picks, slowExtremes(command, pixel, column)...)
			}
			return picks
		}))
	})
}

func TestGapsMatchTheirTwin(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, wildCells)
		gap := rapid.Int64Range(1, 12).Draw(t, "gap")
		b.expect(t, fmt.Sprint("minmax --size 1000 --gap ", gap, save(t, b, rows)), keptBy(rows, func(series []row, column int) []row {
			points := pointsOf(series, column)
			picks := slowExtremes("minmax", series, column)
			for i := 1; i < len(points); i++ {
				if points[i].time-points[i-1].time > gap {
					picks = append(picks, points[i-1], series[slices.Index(series, points[i-1])+1], points[i])
				}
			}
			return picks
		}))
	})
}

func TestM4DrawsTheSamePicture(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, tameCells)
		width := rapid.IntRange(1, 40).Draw(t, "width")
		flags := fmt.Sprint(" --width ", width, save(t, b, rows))
		b.output(t, "m4 -o @small.csv"+flags)
		b.output(t, "compare --max-pixel-error 0"+flags+" @small.csv")
	})
}

func TestShardsAddUp(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		line := rapid.SampledFrom([]string{"lttb -n 5", "m4 --width 3", "resample --size 9ns", "dedupe --unchanged"}).Draw(t, "command")
		line += save(t, b, drawRows(t, wildCells))
		var parts []string
		for i := range 3 {
			parts = append(parts, linesOf(b.output(t, fmt.Sprintf("%s --shard %d/3", line, i)))[1:]...)
		}
		whole := linesOf(b.output(t, line))[1:]
		slices.Sort(parts)
		slices.Sort(whole)
		if !slices.Equal(parts, whole) {
			t.Fatalf("the shards have %q, the whole %q", parts, whole)
		}
	})
}
