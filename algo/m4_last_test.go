package algo

import (
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

// A live run feeds a batch one run at a time. Each release of batches looks at every series, so it has to be rare.
func TestM4RetainsABatchOnceHoweverOftenItIsFed(t *testing.T) {
	for bytes, want := range map[int64]int{1 << 20: 1, 2 * maxRetainedBytes: 0} {
		b := tabletest.NewBatch(make([]tabletest.Row, 100))
		b.Bytes = bytes
		b.Retain()
		budget := &spill.Account{Budget: &spill.Budget{Limit: 1 << 30}}
		lane := &Lane{Span: table.Range{Last: 10}, Pool: new(table.RowPool), Budget: budget}
		reducer, _ := M4{Columns: []Column{{}}, Width: 1, Ends: true}.NewReducer(lane).(*m4Reducer)
		for row := range int32(b.Len) {
			if err := reducer.Feed(&b.Rows, []table.Run{{Series: row, From: row, To: row + 1, Rising: true}}); err != nil {
				t.Fatal(err)
			}
		}
		if got := int(reducer.retained.newest()); got != want {
			t.Errorf("a batch of %d bytes was retained %d times, want %d", bytes, got, want)
		}
	}
}
