package algo

import (
	"slices"
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

// Each release of batches looks at every series, so it has to be rare.
func TestM4RetainsABatchOnceAndOnlyIfThatPays(t *testing.T) {
	for _, c := range []struct {
		bytes             int64
		runsPerCall, want int
	}{
		{bytes: 1 << 20, runsPerCall: 10, want: 1},
		{bytes: 1 << 20, runsPerCall: 1, want: 0},
		{bytes: 2 * maxRetainedBytes, runsPerCall: 10, want: 0},
	} {
		b := tabletest.NewBatch(make([]tabletest.Row, 100))
		b.Bytes = c.bytes
		b.Retain()
		budget := &spill.Account{Budget: &spill.Budget{Limit: 1 << 30}}
		lane := &Lane{Span: table.Range{Last: 10}, Pool: new(table.RowPool), Account: budget}
		reducer, _ := M4{Columns: []Column{{}}, Width: 1, Ends: true}.NewReducer(lane).(*m4Reducer)
		var runs []table.Run
		for row := range int32(b.Len) {
			runs = append(runs, table.Run{Series: row, From: row, To: row + 1, Rising: true})
		}
		for some := range slices.Chunk(runs, c.runsPerCall) {
			if err := reducer.Feed(&b.Rows, some); err != nil {
				t.Fatal(err)
			}
		}
		if got := int(reducer.retained.nextNumber() - 1); got != c.want {
			t.Errorf("%+v: the batch was retained %d times", c, got)
		}
	}
}
