package parquet

import (
	"os"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

func TestFootersBeyondTheBoundAreReadAgain(t *testing.T) {
	type row struct{ Time int64 }
	content := written([]row{{Time: 1}, {Time: 2}, {Time: 3}}, library.MaxRowsPerRowGroup(2))
	opener := new(Opener)
	opener.chunkCount.Store(maxRetainedChunks)
	f := must(openWith(t, opener, content))
	var cells, bounds []int
	err := scan(t, f, format.Request{Columns: []int{0}}, func(b format.Block) {
		for row := range b.Len() {
			cells = append(cells, integerOf(b.Cell(0, row)))
		}
	})
	f.Bounds(0, func(least, greatest table.Cell) { bounds = append(bounds, integerOf(least), integerOf(greatest)) })
	if err != nil || !slices.Equal(cells, []int{1, 2, 3}) || !slices.Equal(bounds, []int{1, 2, 3, 3}) {
		t.Errorf("the cells are %v and the bounds %v: %v", cells, bounds, err)
	}
	if f.rowGroups != nil || f.Rows() != 3 {
		t.Errorf("it keeps %d row groups, and has %d rows", len(f.rowGroups), f.Rows())
	}
}

func TestADroppedFooterIsReadOnceForManyColumns(t *testing.T) {
	type row struct{ Time, Value int64 }
	opener := new(Opener)
	opener.chunkCount.Store(maxRetainedChunks)
	f := must(openWith(t, opener, written([]row{{Time: 1, Value: 7}})))
	boundsOf := f.BoundsOfColumns()
	// Any further reading would now fail.
	if err := os.Remove(f.source.Name); err != nil {
		t.Fatal(err)
	}
	var got []int
	for column := range 2 {
		boundsOf(column, func(_, greatest table.Cell) { got = append(got, integerOf(greatest)) })
	}
	if !slices.Equal(got, []int{1, 7}) {
		t.Errorf("the greatest values are %v", got)
	}
}
