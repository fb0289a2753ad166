package series

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

// keyedRows is an input with several key columns. Row i has the time i.
type keyedRows struct {
	texts   [][]string // by column: the texts that it has
	indexes [][]int    // by column and row: an index into texts, or -1 for a null
}

// newKeyedRows has series that take turns, that come one after another, or that come in no order.
func newKeyedRows(random *rand.Rand, rows int) keyedRows {
	var in keyedRows
	for range 1 + random.IntN(3) {
		prefix := strings.Repeat("x", []int{0, 12, 30, 70}[random.IntN(4)])
		texts := []string{""}
		for i := range []int{1, 6, 100, 900}[random.IntN(4)] {
			texts = append(texts, prefix+strconv.Itoa(i*i))
		}
		indexes := make([]int, rows)
		pattern := random.IntN(3)
		strayEvery := 1 + random.IntN(2*rows)
		for i := range indexes {
			switch {
			case pattern == 0 || random.IntN(strayEvery) == 0:
				indexes[i] = random.IntN(len(texts)+1) - 1
			case pattern == 1:
				indexes[i] = i % len(texts)
			default:
				indexes[i] = i * len(texts) / rows
			}
		}
		in.texts = append(in.texts, texts)
		in.indexes = append(in.indexes, indexes)
	}
	return in
}

// newDictionaries lays out each column's texts in a new order, as the next row group of a Parquet file does.
func (in keyedRows) newDictionaries(random *rand.Rand) []table.Texts {
	dictionaries := make([]table.Texts, len(in.texts))
	for column, texts := range in.texts {
		d := &dictionaries[column]
		d.Spans = make([]table.Span, len(texts))
		for _, i := range random.Perm(len(texts)) {
			d.Base = append(d.Base, make([]byte, table.DictionaryAlignment-len(d.Base)%table.DictionaryAlignment)...)
			d.Spans[i].Start = uint32(len(d.Base))
			d.Base = append(d.Base, texts[i]...)
			d.Spans[i].End = uint32(len(d.Base))
		}
	}
	return dictionaries
}

// batch holds the rows from lo up to hi. Without dictionaries, each row has its own copy of its texts.
func (in keyedRows) batch(lo, hi int, dictionaries []table.Texts) *table.Batch {
	b := &table.Batch{Rows: table.Rows{Len: hi - lo}, Keys: make([]table.Texts, len(in.texts))}
	for row := lo; row < hi; row++ {
		b.Index = append(b.Index, int32(row-lo))
		b.Times = append(b.Times, int64(row))
	}
	for column := range b.Keys {
		base := []byte{0}
		spans := make([]table.Span, b.Len)
		for i, index := range in.indexes[column][lo:hi] {
			switch {
			case index < 0:
			case dictionaries != nil:
				spans[i] = dictionaries[column].Spans[index]
			default:
				spans[i].Start = uint32(len(base))
				base = append(base, in.texts[column][index]...)
				spans[i].End = uint32(len(base))
			}
		}
		if dictionaries != nil {
			base = dictionaries[column].Base
		}
		b.Keys[column] = table.Texts{Spans: spans, Base: base, IsDictionary: dictionaries != nil}
	}
	return b
}

// groupAll returns the times of each key, as several groupers and their lanes see them.
func groupAll(t *testing.T, random *rand.Rand, in keyedRows, grouping Grouping) map[string][]int64 {
	groupers := []Grouper{{Grouping: grouping}, {Grouping: grouping, Number: 1}}
	directories := make([]Directory, grouping.Lanes)
	aliases := make([]Aliases, grouping.Lanes)
	var dictionaries []table.Texts
	got := map[string][]int64{}
	size := 1 + random.IntN(1000)
	for lo := 0; lo < len(in.indexes[0]); lo += size {
		if random.IntN(1+1000/size) == 0 {
			dictionaries = [][]table.Texts{nil, in.newDictionaries(random)}[random.IntN(2)]
		}
		b := in.batch(lo, min(lo+size, len(in.indexes[0])), dictionaries)
		groupers[random.IntN(len(groupers))].Prepare(b)
		for lane := range directories {
			for _, run := range aliases[lane].Resolve(b, lane, &directories[lane]) {
				if !run.Rising {
					t.Fatalf("the times %v are not taken as rising", b.Times[run.From:run.To])
				}
				key := string(directories[lane].Key(run.Series))
				got[key] = append(got[key], b.Times[run.From:run.To]...)
			}
		}
	}
	numbered := 0
	for i := range directories {
		numbered += int(directories[i].Len())
	}
	if numbered != len(got) {
		t.Fatalf("%d series got a number, but %d have rows", numbered, len(got))
	}
	return got
}

// The twin of grouping is a map from each key to its rows.
func TestEachSeriesGetsItsRowsInOrder(t *testing.T) {
	const rows = 3000
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 1))
		in := newKeyedRows(random, rows)
		span := table.Range{From: random.Int64N(2) * 500, Last: rows - random.Int64N(2)*1000}
		got := groupAll(t, random, in, Grouping{
			Range:      &span,
			Lanes:      1 + random.IntN(3),
			InputOrder: random.IntN(4) == 0,
			KeyMemory:  []int{0, 100 << 10, 10 << 20}[random.IntN(3)],
		})
		want := map[string][]int64{}
		whole := in.batch(0, rows, nil)
		for row, time := range whole.Times {
			if span.Holds(time) {
				key := string(table.AppendKey(nil, whole.Keys, row))
				want[key] = append(want[key], time)
			}
		}
		if !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestARunWithAStepBackDoesNotRise(t *testing.T) {
	in := keyedRows{texts: [][]string{{"a"}}, indexes: [][]int{{0, 0, 0, 0}}}
	for _, rowsWithoutKnownKeys := range []int{0, 100} {
		b := in.batch(0, 4, nil)
		b.Times[1] = 9
		grouper := Grouper{rowsWithoutKnownKeys: rowsWithoutKnownKeys}
		grouper.Prepare(b)
		want := []table.Run{{To: 4}}
		if got := b.Lanes[0].Runs; !slices.Equal(got, want) {
			t.Errorf("the runs are %v, want %v", got, want)
		}
	}
}

func TestABadRowEndsTheBatchUnlessItIsSkipped(t *testing.T) {
	for skips, want := range map[bool][]int32{false: {0, 1}, true: {0, 1, 3, 4}} {
		b := tabletest.NewBatch(tabletest.NewRows(rand.New(rand.NewPCG(1, 1)), 5, 1))
		b.Bad = []table.BadRow{{Row: 2}}
		grouper := Grouper{Grouping: Grouping{SkipBad: skips, IgnoresKeys: true}}
		grouper.Prepare(b)
		if !slices.Equal(b.Index, want) || len(b.Bad) != 1 {
			t.Errorf("with skipping %v, rows %v stay and %d are bad", skips, b.Index, len(b.Bad))
		}
	}
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	var directory Directory
	a := table.HashedKey{Hash: 7, Span: table.Span{End: 1}}
	b := table.HashedKey{Hash: 7, Span: table.Span{Start: 1, End: 2}}
	numbers := directory.AppendNumbers(nil, []table.HashedKey{a, b, a}, []byte("ab"))
	numbers = directory.AppendNumbers(numbers, []table.HashedKey{a}, []byte("ab"))
	if want := []int32{0, 1, 0, 0}; !slices.Equal(numbers, want) {
		t.Errorf("the numbers are %v, want %v", numbers, want)
	}
}

func TestRisingSeesEveryStep(t *testing.T) {
	for size := 2; size < 12; size++ {
		for flat := range size {
			times := make([]int64, size)
			for i := 1; i < size; i++ {
				times[i] = times[i-1]
				if i != flat {
					times[i]++
				}
			}
			if got := isRising(times); got != (flat == 0) {
				t.Errorf("isRising(%v) = %v", times, got)
			}
		}
	}
}

func TestKeysDifferInAnyByte(t *testing.T) {
	for size := range 70 {
		key := make([]byte, size)
		if !areEqual(key, slices.Clone(key)) || areEqual(key, make([]byte, size+1)) {
			t.Errorf("a key of %d bytes differs from its copy, or equals a longer one", size)
		}
		for i := range key {
			other := slices.Clone(key)
			other[i] = 1
			if areEqual(key, other) {
				t.Errorf("keys of %d bytes that differ in byte %d are taken as equal", size, i)
			}
		}
	}
}
