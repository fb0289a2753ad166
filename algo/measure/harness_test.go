package measure

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// row has one numeric cell and one of text, which is null if it is empty. Its line is its index among the rows.
type row struct {
	series int32
	time   int64
	value  float64
	text   string
}

// numberedSeries gives each series its number as its key.
type numberedSeries struct{ algo.Series }

func (numberedSeries) Key(series int32) []byte { return []byte(strconv.Itoa(int(series))) }

func newLane(span table.Range) *algo.Lane {
	return &algo.Lane{Series: numberedSeries{}, Span: span, Account: &spill.Account{Budget: &spill.Budget{Limit: 1 << 30}}}
}

// feed shares the series out among the reducers, in batches and runs of random sizes, and finishes them.
func feed(t *testing.T, random *rand.Rand, rows []row, reducers ...algo.Reducer) {
	t.Helper()
	var batch table.RowBuffer // It is used again, so a reducer that holds on to it goes wrong.
	for from := 0; from < len(rows); from += batch.Len {
		batch.Reset(1, 1)
		runs := make([][]table.Run, len(reducers))
		for i, r := range rows[from:min(from+1+random.IntN(20), len(rows))] {
			batch.Times = append(batch.Times, r.time)
			batch.Numbers[0].Push(number.Number{Float: r.value})
			batch.Texts[0].Push([]byte(r.text), r.text == "")
			batch.EndRow(int64(from+i), table.Place{Line: int64(from + i)})
			lane := &runs[int(r.series)%len(reducers)]
			if i > 0 && rows[from+i-1].series == r.series && random.IntN(3) > 0 {
				(*lane)[len(*lane)-1].To++
			} else {
				*lane = append(*lane, table.Run{Series: r.series, From: int32(i), To: int32(i + 1)})
			}
		}
		for lane, reducer := range reducers {
			if err := reducer.Feed(&batch.Rows, runs[lane]); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, reducer := range reducers {
		if err := reducer.Finish(); err != nil {
			t.Fatal(err)
		}
	}
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
