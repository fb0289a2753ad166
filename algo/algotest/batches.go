package algotest

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"tsthin/internal/table"
)

// Batches cuts the input into batches, and yields each with the rows up to its end. Some have their series brought
// together, and some have summaries. A batch is wiped when its last reference goes, so that any later use shows.
func (in Input) Batches(random *rand.Rand) iter.Seq2[*table.Batch, Input] {
	return func(yield func(*table.Batch, Input) bool) {
		longest := OneOf(random, 3, 60, 1500, 1500)
		for lo := 0; lo < len(in); {
			hi := min(lo+1+random.IntN(longest), len(in))
			rows := slices.Clone(in[lo:hi])
			if random.IntN(2) == 0 {
				slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.Series, b.Series) })
			}
			b := rows.batch()
			b.Bytes *= OneOf[int64](random, 1, 1, 1, 2000) // as if its rows were long
			if random.IntN(3) > 0 {
				b.Summaries.Reset(len(b.Numbers))
				for column := range b.Numbers {
					b.Summaries.Extend(&b.Rows, column)
				}
			}
			b.Retain()
			if !yield(b, in[:hi]) {
				return
			}
			b.Release()
			lo = hi
		}
	}
}

func (in Input) batch() *table.Batch {
	buffer := new(table.RowBuffer)
	buffer.Reset(len(in[0].Numbers), len(in[0].Texts))
	for _, row := range in {
		buffer.Times = append(buffer.Times, row.Time)
		for column, value := range row.Numbers {
			buffer.Numbers[column].Push(value)
		}
		for column, text := range row.Texts {
			buffer.Texts[column].Push(text, text == nil)
		}
	}
	// As in a real batch, the source's rows stay in input order, wherever the rows have been moved.
	first := slices.MinFunc(in, func(a, b Row) int { return cmp.Compare(a.Position, b.Position) }).Position
	for position := first; position < first+int64(len(in)); position++ {
		buffer.Records = append(buffer.Records, Record(position)...)
		buffer.EndRow(position, PlaceOf(position))
	}
	for i, row := range in {
		buffer.Index[i] = int32(row.Position - first)
	}
	b := &table.Batch{Rows: buffer.Rows, Lanes: []table.LaneRuns{{Runs: in.runs()}}, Bytes: 100 * int64(len(in))}
	b.Batch = b
	b.Recycle = func() {
		clear(buffer.Records)
		clear(buffer.Times)
		b.Rows = table.Rows{}
	}
	return b
}

func (in Input) runs() []table.Run {
	var runs []table.Run
	for i, row := range in {
		if i == 0 || row.Series != in[i-1].Series {
			runs = append(runs, table.Run{Series: row.Series, From: int32(i), To: int32(i + 1), Rising: true})
			continue
		}
		run := &runs[len(runs)-1]
		run.To++
		run.Rising = run.Rising && row.Time > in[i-1].Time
	}
	return runs
}
