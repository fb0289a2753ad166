package spill_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"tsthin/algo/algotest"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

func newStore(t *testing.T, memory int64, tempDir string) *spill.Store {
	store := spill.NewStore(t.Context(), &spill.Budget{Limit: memory, TempDir: tempDir}, 1)
	t.Cleanup(store.Close)
	return store
}

func appendBatch(store *spill.Store, b *table.Batch) {
	for _, run := range b.Lanes[0].Runs {
		store.Log(run.Series).Append(&b.Rows, int(run.From), int(run.To))
	}
	store.ReleaseOldBatches()
}

func spanWithin(random *rand.Rand, rows spill.Span) spill.Span {
	from := rows.From + random.Int64N(rows.Len()+1)
	return spill.Span{From: from, To: from + random.Int64N(rows.To-from+1)}
}

// checkReplay compares each way of reading some rows of a log with the series itself.
func checkReplay(t *testing.T, log spill.RowLog, series algotest.Input, column int, rows spill.Span) {
	var times []int64
	var values []float64
	for points := range log.Points(column, rows) {
		for i, time := range points.Times {
			want := series[points.First+int64(i)]
			got := points.Values.At(i)
			value := want.Numbers[column]
			if time != want.Time || math.Float64bits(got.Float) != math.Float64bits(value.Float) || got.Residual != value.Residual {
				t.Fatalf("%+v is replayed as %v at %d", want, got, time)
			}
		}
		times = append(times, points.Times...)
		values = append(values, points.Values.Floats...)
	}
	if int64(len(times)) != rows.Len() {
		t.Fatalf("%d rows of %v are replayed", len(times), rows)
	}
	next := rows.From
	log.Summarize(column, rows, func(span spill.Span, got *table.Summary) {
		var want table.Summary
		want.Set(next, times[next-rows.From:span.To-rows.From], values[next-rows.From:span.To-rows.From])
		if span.From != next || got.Count != want.Count || got.Count > 0 && *got != want {
			t.Fatalf("%v has the summary %+v, not %+v", span, got, want)
		}
		next = span.To
	})
	if next != rows.To {
		t.Fatalf("the summaries of %v end at %d", rows, next)
	}
	if rows.Len() > 0 {
		checkHold(t, log, series[rows.From], rows.From)
	}
}

func checkHold(t *testing.T, log spill.RowLog, want algotest.Row, number int64) {
	var pool table.RowPool
	var got table.Row
	pool.View(&got, log.Hold(number, &pool))
	isInPlace := got.Position == want.Position && got.Place == algotest.PlaceOf(want.Position)
	if !isInPlace || got.Time != want.Time || string(got.Record) != algotest.Record(want.Position) {
		t.Fatalf("%+v is held as %+v", want, got)
	}
}

func TestLogsReplayWhatWasNotTrimmed(t *testing.T) {
	for seed := range uint64(90) {
		random := rand.New(rand.NewPCG(seed, 1))
		input := algotest.NewInput(random, 2500, 2)
		all := input.BySeries()
		store := newStore(t, []int64{8 << 10, 400 << 10, 1 << 30}[seed%3], t.TempDir())
		froms := make([]int64, len(all))
		islands := make([]spill.Span, len(all))
		for b := range input.Batches(random) {
			appendBatch(store, b)
			id := random.IntN(len(all))
			log := store.Log(int32(id))
			kept := spill.Span{From: froms[id], To: log.Len()}
			if random.IntN(1+300/b.Len) == 0 {
				checkReplay(t, log, all[id], random.IntN(2), spanWithin(random, kept))
				checkReplay(t, log, all[id], random.IntN(2), islands[id])
			}
			if random.IntN(3+300/b.Len) == 0 {
				islands[id] = algotest.OneOf(random, islands[id], spanWithin(random, kept))
				froms[id] = spanWithin(random, kept).To
				log.Trim(froms[id], islands[id:id+1])
			}
		}
		if seed%3 == 0 && store.Spilled() == 0 || seed%3 == 2 && store.Spilled() > 0 {
			t.Fatalf("seed %d: %d bytes are on disk", seed, store.Spilled())
		}
	}
}

// interleaved returns series that take turns, so that each spills a few rows at a time.
func interleaved(series, rows int) algotest.Input {
	input := make(algotest.Input, series*rows)
	for i := range input {
		value := number.FromInt(int64(i))
		input[i] = algotest.Row{Series: int32(i % series), Position: int64(i), Time: int64(i), Numbers: []number.Number{value}}
	}
	return input
}

func TestSpilledRowsTakeNoMemory(t *testing.T) {
	const memory = 64 << 10
	input := interleaved(200, 150)
	store := newStore(t, memory, t.TempDir())
	for b := range input.Batches(rand.New(rand.NewPCG(1, 1))) {
		appendBatch(store, b)
		if used := store.Used(); used < 0 || used > memory {
			t.Fatalf("the logs take %d bytes", used)
		}
	}
	for id, series := range input.BySeries() {
		checkReplay(t, store.Log(int32(id)), series, 0, spill.Span{To: int64(len(series))})
	}
}

func TestTrimmedBatchesAreReleased(t *testing.T) {
	store := newStore(t, 1<<30, t.TempDir())
	var batches []*table.Batch
	for b := range interleaved(1, 5000).Batches(rand.New(rand.NewPCG(1, 1))) {
		appendBatch(store, b)
		batches = append(batches, b)
	}
	store.Log(0).Trim(5000, nil)
	store.ReleaseOldBatches()
	for i, b := range batches {
		if b.Len > 0 {
			t.Fatalf("batch %d is still retained", i)
		}
	}
}

func TestReplaysStopOnceTheFileHasFailed(t *testing.T) {
	store := newStore(t, 8<<10, filepath.Join(t.TempDir(), "missing"))
	for b := range interleaved(2, 500).Batches(rand.New(rand.NewPCG(1, 1))) {
		appendBatch(store, b)
	}
	log := store.Log(0)
	points := log.FirstPoints(0, spill.Span{To: 500})
	held := log.Hold(0, new(table.RowPool))
	if err := store.Err(); len(points.Times) > 0 || held != 0 || err == nil || !strings.Contains(err.Error(), "--temp-dir") {
		t.Fatalf("%d points and the row %d are replayed, and the error is %v", len(points.Times), held, err)
	}
}
