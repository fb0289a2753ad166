package commands_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// fillRule is the slow twin of --fill, for one function.
type fillRule struct {
	function, method string
	limit            int // negative for none
	size             int64
}

func (f fillRule) flags() string {
	if f.limit < 0 {
		return " --fill " + f.method
	}
	return fmt.Sprintf(" --fill %s --fill-limit %d", f.method, f.limit)
}

func drawFillRule(t *rapid.T, functions ...string) fillRule {
	return fillRule{
		function: rapid.SampledFrom(functions).Draw(t, "function"),
		method:   rapid.SampledFrom([]string{"null", "previous", "linear"}).Draw(t, "method"),
		limit:    rapid.SampledFrom([]int{-1, -1, 0, 1, 3, 10}).Draw(t, "limit"),
		size:     rapid.Int64Range(1, 9).Draw(t, "size"),
	}
}

// grid returns every window from a series' first to its last.
func (f fillRule) grid(series []row) (grid []window) {
	for _, w := range (windowSpec{size: f.size, slide: f.size}).cut(series) {
		for len(grid) > 0 && grid[len(grid)-1].start+f.size < w.start {
			grid = append(grid, window{start: grid[len(grid)-1].start + f.size})
		}
		grid = append(grid, w)
	}
	return grid
}

// runAround returns the nearest windows on both sides of the i-th that have something. They may lie just off the grid.
func runAround(grid []window, i int, has func(window) bool) (before, after int) {
	before, after = i, i
	for before >= 0 && !has(grid[before]) {
		before--
	}
	for after < len(grid) && !has(grid[after]) {
		after++
	}
	return before, after
}

func (f fillRule) isTooLong(before, after int) bool { return f.limit >= 0 && after-before-1 > f.limit }

// result is NaN for null.
func (f fillRule) result(series []row, grid []window, i, column int) float64 {
	points := func(rows []row) []row {
		own := pointsOf(rows, column)
		for i := range own {
			own[i].cells[0] = own[i].cells[column]
		}
		return own
	}
	aggregate := func(w window) float64 {
		if f.function == "twmean" {
			return slowTWMean(points(series), window{start: w.start, rows: points(w.rows)}, f.size)
		}
		return slowAggregate(f.function, points(w.rows))
	}
	before, after := runAround(grid, i, func(w window) bool { return len(points(w.rows)) > 0 })
	switch {
	case before == i:
		return aggregate(grid[i])
	case f.function == "count":
		return 0
	case f.method == "null" || f.isTooLong(before, after):
		return math.NaN()
	case f.function == "sum":
		return 0
	case before < 0:
		return math.NaN()
	case f.function == "twmean":
		return slowAggregate("last", points(grid[before].rows))
	case f.method == "previous":
		return aggregate(grid[before])
	case after == len(grid):
		return math.NaN()
	}
	share := float64(i-before) / float64(after-before)
	return aggregate(grid[before])*(1-share) + aggregate(grid[after])*share
}

// isAbout takes NaN for null.
func isAbout(cell string, want, tolerance float64) bool {
	got, _ := strconv.ParseFloat(cell, 64)
	if cell == "" || math.IsNaN(want) {
		return cell == "" && math.IsNaN(want)
	}
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func TestFillMatchesItsTwin(t *testing.T) {
	type line struct {
		position int
		lead     string
		a, b     float64
	}
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, tameCells)
		f := drawFillRule(t, "mean", "sum", "count", "max", "stddev", "twmean")
		var want []line
		for key, series := range seriesOf(rows) {
			grid := f.grid(series)
			for i, w := range grid {
				before, after := runAround(grid, i, func(w window) bool { return len(w.rows) > 0 })
				if !f.isTooLong(before, after) {
					want = append(want, line{
						position: grid[after].rows[0].position,
						lead:     fmt.Sprintf("%d,%s,", w.start, key),
						a:        f.result(series, grid, i, 0),
						b:        f.result(series, grid, i, 1),
					})
				}
			}
		}
		slices.SortStableFunc(want, func(a, b line) int { return cmp.Compare(a.position, b.position) })
		got := linesOf(b.output(t, fmt.Sprintf("resample --size %dns -a %s", f.size, f.function)+f.flags()+save(t, b, rows)))[1:]
		if len(got) != len(want) {
			t.Fatalf("%d rows, want %d", len(got), len(want))
		}
		for i, w := range want {
			cells, placed := strings.CutPrefix(strings.TrimSpace(got[i]), w.lead)
			first, second, _ := strings.Cut(cells, ",")
			if !placed || !isAbout(first, w.a, 1e-10) || !isAbout(second, w.b, 1e-10) {
				t.Fatalf("row %d is %q, want %+v, from\n%s", i, got[i], w, csvOf(rows))
			}
		}
	})
}

func TestTWMeanInPiecesEqualsTheWhole(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, wildCells)
		f := drawFillRule(t, "twmean")
		job := fmt.Sprintf("resample --size %dns -a twmean --time-unit ns --by key -y a,b @in.csv --on-duplicate %s",
			f.size, rapid.SampledFrom([]string{"keep", "first", "last"}).Draw(t, "policy"))
		if rapid.Bool().Draw(t, "fills") {
			job += f.flags()
		}
		var cuts []int64
		for range 2 {
			at := rapid.SampledFrom(rows).Draw(t, "cut").time
			cuts = append(cuts, at-at%f.size)
		}
		slices.Sort(cuts)
		switch rapid.SampledFrom([]string{"rising", "live", "shuffled"}).Draw(t, "order") {
		case "live":
			job += " --stream"
		case "shuffled":
			job += " --sort"
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		}
		b.write("in.csv", csvOf(rows))
		var got []string
		for _, bounds := range []string{" --to=%[1]d", " --from=%d --to=%d", " --from=%[2]d"} {
			got = append(got, linesOf(b.output(t, job+fmt.Sprintf(bounds, cuts[0], cuts[1])))[1:]...)
		}
		want := linesOf(b.output(t, job))[1:]
		// Series take turns in another order where their windows are filled or streamed.
		byKey := func(a, b string) int { return strings.Compare(strings.Split(a, ",")[1], strings.Split(b, ",")[1]) }
		if strings.Contains(job, "--fill") || strings.Contains(job, "--stream") {
			slices.SortStableFunc(got, byKey)
			slices.SortStableFunc(want, byKey)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s, cut at %v:\ngot  %q\nwant %q", job, cuts, got, want)
		}
	})
}

func TestAPolicyWithoutDuplicatesKeepsTheOrderOfFilledSeries(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("in", "t,k,v\n5,b,1\n1,a,1\n0,a,1\n90,b,1\n91,a,1\n")
	const line = "resample -q --time-unit s --size 10s --by k --from 10 --to 30 -a twmean --fill null @in"
	want := b.output(t, line)
	if !strings.HasPrefix(want, "t,k,v\n10,b,") {
		t.Errorf("by default, got %q", want)
	}
	b.expect(t, line+" --on-duplicate first", want)
}
