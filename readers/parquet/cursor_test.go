package parquet

import (
	"slices"
	"strconv"
	"sync"
	"testing"

	library "github.com/parquet-go/parquet-go"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// counting opens a file of four row groups, whose two columns number the rows from 0 to 39.
func counting(t *testing.T) *File {
	type row struct {
		Signed   int64  `parquet:"signed"`
		Unsigned uint64 `parquet:"unsigned"`
	}
	var rows []row
	for i := range 40 {
		rows = append(rows, row{Signed: int64(i), Unsigned: uint64(i)})
	}
	return open(t, written(rows, library.MaxRowsPerRowGroup(10)))
}

func integerOf(cell table.Cell) int { return must(strconv.Atoi(string(cell.Text))) }

func TestRowGroupsArePruned(t *testing.T) {
	meets := func(from, last int) func(least, greatest table.Cell) bool {
		return func(least, greatest table.Cell) bool { return integerOf(greatest) >= from && integerOf(least) <= last }
	}
	for name, c := range map[string]struct {
		request    format.Request
		wantStarts []int
	}{
		"all":   {wantStarts: []int{0, 10, 20, 30}},
		"edges": {request: format.Request{WantsTimeRange: meets(19, 20)}, wantStarts: []int{10, 20}},
		"none":  {request: format.Request{WantsTimeRange: meets(40, 50)}},
		"untrusted order": {
			request: format.Request{WantsTimeRange: meets(0, 0), TimeColumn: 1}, wantStarts: []int{0, 10, 20, 30},
		},
		"skim":                   {request: format.Request{Skim: true}, wantStarts: []int{0, 30}},
		"skim of what is wanted": {request: format.Request{Skim: true, WantsTimeRange: meets(10, 39)}, wantStarts: []int{10, 30}},
	} {
		c.request.Columns = []int{0}
		var starts []int
		err := scan(t, counting(t), c.request, func(b format.Block) {
			start := integerOf(b.Cell(0, 0))
			starts = append(starts, start)
			if b.Len() != 10 || b.Line(0) != int64(start) {
				t.Errorf("%s: row %d starts a block of %d at line %d", name, start, b.Len(), b.Line(0))
			}
		})
		if err != nil || !slices.Equal(starts, c.wantStarts) {
			t.Errorf("%s: blocks start at %v, %v", name, starts, err)
		}
	}
}

func TestBounds(t *testing.T) {
	f := counting(t)
	var bounds []int
	collect := func(least, greatest table.Cell) { bounds = append(bounds, integerOf(least), integerOf(greatest)) }
	if !f.Bounds(0, collect) || !slices.Equal(bounds, []int{0, 9, 10, 19, 20, 29, 30, 39}) {
		t.Errorf("got %v", bounds)
	}
	bare := open(t, handMade(leafOf(pq.Int64, pq.Required), 1, dataPage(1, pq.Plain, plainInts(1))))
	if bare.Bounds(0, collect) {
		t.Error("a file without statistics has bounds")
	}
}

func TestBlocksShareALongPage(t *testing.T) {
	type row struct {
		V *int32 `parquet:"v"`
	}
	rows := make([]row, maxBlockRows+50)
	want := make([]string, len(rows))
	for i := range rows {
		if i%1000 != 3 {
			rows[i].V = new(int32(i))
		}
		want[i] = nullableText(rows[i].V)
	}
	expect(t, written(rows), want)
}

func TestColumnsThatAreNotReadAreNull(t *testing.T) {
	f := counting(t)
	var got []string
	err := scan(t, f, format.Request{Columns: []int{1}}, func(b format.Block) {
		cells := f.Schema().NewSplitter().Split(b.AppendRecord(nil, 0))
		got = append(got, textOf(cells[0])+textOf(cells[1]))
	})
	if err != nil || !slices.Equal(got, []string{null + "0", null + "10", null + "20", null + "30"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// TestRecordsMayBeTakenConcurrently leaves all decoding to AppendRecord, whose callers then race for the pages.
func TestRecordsMayBeTakenConcurrently(t *testing.T) {
	rows, want := mixedRows(1000)
	f := open(t, written(rows, smallPages, library.Compression(&library.Snappy)))
	seen := 0
	err := scan(t, f, format.Request{Recorded: allColumns(f), FewRecords: true}, func(b format.Block) {
		var takers sync.WaitGroup
		for range 8 {
			takers.Go(func() {
				splitter := f.Schema().NewSplitter()
				for row := range b.Len() {
					for column, cell := range splitter.Split(b.AppendRecord(nil, row)) {
						if textOf(cell) != want[column][seen+row] {
							t.Errorf("row %d, column %d is %s", seen+row, column, textOf(cell))
							return
						}
					}
				}
			})
		}
		takers.Wait()
		seen += b.Len()
	})
	if err != nil || seen != len(rows) {
		t.Errorf("got %d rows, %v", seen, err)
	}
}

func TestTheEarliestDamageThatRecordsMeetIsReported(t *testing.T) {
	short := dataPage(2, pq.Plain, plainInts(1))
	f := open(t, handMade(leafOf(pq.Int64, pq.Required), 6, short, short, short))
	cursor := must(f.Open(t.Context(), format.Request{Recorded: []int{0}, FewRecords: true}))
	defer cursor.Close()
	var blocks []format.Block
	for range 3 {
		b := must(cursor.Next(nil))
		if err := b.Load(); err != nil {
			t.Fatalf("a page that no record needs was decoded: %v", err)
		}
		blocks = append(blocks, b)
	}
	for _, i := range []int{1, 0, 2} {
		blocks[i].AppendRecord(nil, 0)
	}
	expectDataError(t, cursor.Err(), "row 1: ")
}
