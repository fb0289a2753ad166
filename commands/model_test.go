package commands_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// The slow twin of series and windows, on tables with a time, a key and two value columns.

type row struct {
	position int
	time     int64
	key      string
	cells    [2]string
}

const header = "time,key,a,b\n"

func (r row) String() string {
	return fmt.Sprintf("%d,%s,%s,%s\n", r.time, r.key, r.cells[0], r.cells[1])
}

func csvOf(rows []row) string {
	var text strings.Builder
	for _, r := range rows {
		text.WriteString(r.String())
	}
	return header + text.String()
}

func (r row) float(column int) float64 {
	f, _ := strconv.ParseFloat(r.cells[column], 64)
	return f
}

// exact is nil for a cell that is null or not finite.
func (r row) exact(column int) *big.Rat {
	if integer, ok := new(big.Int).SetString(r.cells[column], 10); ok {
		return new(big.Rat).SetInt(integer)
	}
	if r.cells[column] == "" {
		return nil
	}
	return new(big.Rat).SetFloat64(r.float(column))
}

func (r row) isNaN(column int) bool { return math.IsNaN(r.float(column)) }

func compareCells(a, b row, column int) int {
	if x, y := a.exact(column), b.exact(column); x != nil && y != nil {
		return x.Cmp(y)
	}
	return cmp.Compare(a.float(column), b.float(column))
}

// speller makes up the cell of the i-th row.
type speller func(random *rand.Rand, i int) string

func oneOf(cells ...string) speller {
	return func(random *rand.Rand, _ int) string { return cells[random.IntN(len(cells))] }
}

// tameCells are finite numbers of ordinary size.
var tameCells = []speller{
	oneOf("0", "1", "2", "-3"),
	oneOf("1", "2", "3", "0.5"),
	func(random *rand.Rand, _ int) string { return fmt.Sprintf("%.3f", random.NormFloat64()*100) },
	func(random *rand.Rand, _ int) string { return fmt.Sprint(random.NormFloat64()) },
	func(_ *rand.Rand, i int) string { return fmt.Sprintf("%.1f", 20.1+0.1*float64(max(i-20, 0))) },
}

// wildCells add the edges of int64 and float64, NaN and the infinities.
var wildCells = slices.Concat(tameCells, []speller{
	oneOf("9223372036854775807", "9223372036854775806", "9223372036854775805", "-9223372036854775808", "18446744073709551615"),
	oneOf("9007199254740993", "9007199254740992", "9007199254740994"),
	oneOf("1e308", "-1e308", "1.7e308", "5e-324", "0", "1e-300"),
	oneOf("1", "2", "7.5", "NaN", "Inf", "-Inf"),
	oneOf("NaN", "NaN", "NaN", "4"),
})

// drawRows returns interleaved series, a few or dozens, each in time order and some with repeated times.
// There may also be a quiet series, with one row early and one late. Its first result holds up those of all others.
func drawRows(t *rapid.T, kinds []speller) []row {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	rows := make([]row, rapid.IntRange(1, 250).Draw(t, "rows"))
	keys := rapid.SampledFrom([]int{1, 2, 3, 40}).Draw(t, "keys")
	time := rapid.SampledFrom([]int64{0, -40, 1_767_225_600_000_000_000, math.MinInt64 + 1000}).Draw(t, "start")
	steps := rapid.SampledFrom([][]int64{{1}, {1, 2, 3}, {0, 1}, {1, 1, 1, 1, 1, 30}}).Draw(t, "steps")
	spellers := [2]speller{kinds[random.IntN(len(kinds))], kinds[random.IntN(len(kinds))]}
	nulls := []float64{0, 0, 0.2, 0.9}[random.IntN(4)]
	for i := range rows {
		time += steps[random.IntN(len(steps))]
		rows[i] = row{position: i, time: time, key: "k" + strconv.Itoa(random.IntN(keys))}
		for column, spell := range spellers {
			if random.Float64() >= nulls {
				rows[i].cells[column] = spell(random, i)
			}
		}
	}
	if rapid.Bool().Draw(t, "quiet series") {
		margin := len(rows) / 10
		rows[margin].key = "quiet"
		rows[len(rows)-1-margin].key = "quiet"
	}
	return rows
}

// shuffle returns the rows in an order that a stable sort by time undoes.
func shuffle(rows []row) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(a.time%7, b.time%7) })
}

// reading is the flags that go with the tables of drawRows.
const reading = " --time-unit ns --by key --on-duplicate keep -y a,b @in.csv"

// save writes the rows, at times shuffled, and returns the flags that read them back in this order.
func save(t *rapid.T, b *bench, rows []row) string {
	if rapid.IntRange(0, 3).Draw(t, "sorted") > 0 {
		b.write("in.csv", csvOf(rows))
		return reading
	}
	b.write("in.csv", csvOf(shuffle(rows)))
	return " --sort" + reading
}

func seriesOf(rows []row) map[string][]row {
	series := map[string][]row{}
	for _, r := range rows {
		series[r.key] = append(series[r.key], r)
	}
	return series
}

func pointsOf(rows []row, column int) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.cells[column] == "" })
}

type windowSpec struct {
	size, slide, origin int64
	countsRows          bool
}

func drawWindowSpec(t *rapid.T) windowSpec {
	s := windowSpec{size: rapid.Int64Range(1, 60).Draw(t, "size"), countsRows: rapid.Bool().Draw(t, "counts rows")}
	s.slide = s.size
	if rapid.Bool().Draw(t, "slides") {
		s.slide = rapid.Int64Range(1, 40).Draw(t, "slide")
	}
	if !s.countsRows {
		s.origin = rapid.Int64Range(-9, 9).Draw(t, "origin")
	}
	return s
}

func (s windowSpec) String() string {
	if s.countsRows {
		return fmt.Sprintf(" --size %d --slide %d", s.size, s.slide)
	}
	return fmt.Sprintf(" --size %dns --slide %dns --origin=%d", s.size, s.slide, s.origin)
}

type window struct {
	start int64
	rows  []row
}

// cut tries every start that could hold a row.
func (s windowSpec) cut(series []row) (windows []window) {
	place := func(i int) int64 { return series[i].time }
	from := series[0].time - s.size
	if s.countsRows {
		place = func(i int) int64 { return int64(i) }
		from = 0
	}
	for start := from; start <= place(len(series)-1); start++ {
		if (start-s.origin)%s.slide != 0 {
			continue
		}
		w := window{start: start}
		for i := range series {
			if place(i) >= start && place(i) < start+s.size {
				w.rows = append(w.rows, series[i])
			}
		}
		if len(w.rows) > 0 {
			windows = append(windows, w)
		}
	}
	return windows
}

// keptBy returns the rows that pick names for any column of any series.
func keptBy(rows []row, pick func(series []row, column int) []row) string {
	kept := map[int]bool{}
	for _, series := range seriesOf(rows) {
		for _, r := range slices.Concat(pick(series, 0), pick(series, 1)) {
			kept[r.position] = true
		}
	}
	return csvOf(slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !kept[r.position] }))
}
