// Package algotest runs reducers on random rows, for tests that compare them with slow twins.
//
// An Input is rows in plain form. Its Batches method cuts them up in all the ways that the pipeline may,
// and Run feeds those to a reducer and records its results.
package algotest

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Row is a row of an Input. Its position is its index there.
type Row struct {
	Series   int32
	Position int64
	Time     int64
	Numbers  []number.Number
	Texts    [][]byte // nil for a null
}

// Record returns the record of the row at a position. Records differ in length.
func Record(position int64) string {
	return strconv.FormatInt(position, 10) + strings.Repeat(".", int(position%23))
}

// PlaceOf returns the place of the row at a position.
func PlaceOf(position int64) table.Place {
	return table.Place{Part: int32(position % 3), Line: position + 2}
}

// Input is the rows of some series, each of which is in time order.
type Input []Row

// OneOf picks at random.
func OneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// NewInput returns so many rows with so many columns of numbers, and no texts.
func NewInput(random *rand.Rand, rows, columns int) Input {
	series := OneOf[int32](random, 1, 1, 3, 20)
	switchesEvery := OneOf(random, 1, 40, 400)
	time := OneOf[int64](random, -500, 0, 1.7e18)
	leastStep := OneOf[int64](random, 0, 1, 1)
	var sources []func() number.Number
	for range columns {
		sources = append(sources, newColumn(random))
	}
	input := make(Input, rows)
	var current int32
	for i := range input {
		if random.IntN(switchesEvery) == 0 {
			current = random.Int32N(series)
		}
		time += leastStep + random.Int64N(3)
		input[i] = Row{Series: current, Position: int64(i), Time: time}
		for _, next := range sources {
			input[i].Numbers = append(input[i].Numbers, next())
		}
	}
	return input
}

// newColumn returns a source of one kind of values, with stretches of nulls or of values that are not finite.
func newColumn(random *rand.Rand) func() number.Number {
	level := 20.1
	walk := func(step float64) number.Number {
		level += step
		return number.Number{Float: level}
	}
	usual := OneOf(random,
		func() number.Number { return walk(random.NormFloat64()) },
		func() number.Number { return walk(0.1) },
		func() number.Number { return walk(float64(random.IntN(200) / 199)) },
		func() number.Number { return number.FromInt(random.Int64N(3)) },
		func() number.Number { return number.FromInt(1<<62 + random.Int64N(900)) },
		func() number.Number { return number.Number{Float: OneOf(random, 1e308, -1e308, 1, 5e-324)} },
	)
	odd := OneOf(random, number.Null(), number.Null(), math.NaN(), math.Inf(-1))
	oddShare := OneOf(random, 0, 0, 0.01, 0.3)
	longestStretch := OneOf(random, 1, 1, 300)
	left := 0
	return func() number.Number {
		if left == 0 && random.Float64()*float64(longestStretch) < oddShare {
			left = 1 + random.IntN(longestStretch)
		}
		if left == 0 {
			return usual()
		}
		left--
		return number.Number{Float: odd}
	}
}

// BySeries splits the rows by their series' number.
func (in Input) BySeries() []Input {
	var all []Input
	for _, row := range in {
		for len(all) <= int(row.Series) {
			all = append(all, nil)
		}
		all[row.Series] = append(all[row.Series], row)
	}
	return all
}

// Points returns the rows whose number in a column is not null.
func (in Input) Points(column int) Input {
	var points Input
	for _, row := range in {
		if !number.IsNull(row.Numbers[column].Float) {
			points = append(points, row)
		}
	}
	return points
}

// Key returns the key of a series.
func Key(series int32) []byte { return strconv.AppendInt(nil, int64(series), 10) }

// allSeries is an Input, split by series.
type allSeries []Input

// Key implements algo.Series.
func (allSeries) Key(series int32) []byte { return Key(series) }

// RowCount implements algo.Series.
func (s allSeries) RowCount(series int32) int64 { return int64(len(s[series])) }

// PointCount implements algo.Series.
func (s allSeries) PointCount(series int32, column int) int64 {
	return int64(len(s[series].Points(column)))
}

// Neighbours implements algo.Series.
func (allSeries) Neighbours(int32) *table.Neighbours { return nil }
