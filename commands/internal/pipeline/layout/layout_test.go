package layout

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tsthin/internal/spill"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers"
)

var input = &table.Schema{
	Columns: []table.Column{
		{Name: "t", Kind: table.NumberColumn}, {Name: "key", Kind: table.TextColumn},
		{Name: "a", Kind: table.NumberColumn}, {Name: "b", Kind: table.NumberColumn},
	},
	TimeColumns: []int{0},
	Axis:        timestamp.Axis{Numeric: true, Unit: time.Second},
}

// wordDecoder reads records whose cells are separated by spaces.
type wordDecoder struct{}

func (wordDecoder) Cells(row *table.Row) ([]table.Cell, error) {
	var cells []table.Cell
	for word := range bytes.FieldsSeq(row.Record) {
		cells = append(cells, table.Cell{Kind: table.String, Text: word})
	}
	return cells, nil
}

// write returns the CSV of one window, in which column a picks the rows 1 and 3, and column b the row 3.
func write(t *testing.T, layout *Layout) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.csv")
	budget := &spill.Budget{Limit: 16 << 20}
	output, err := writers.Open(t.Context(), writers.Options{Path: path, Store: disk.Store{}, Budget: budget}, nil, nil)
	check(t, err)
	defer output.Abort()
	_, chooseErr := output.Choose(table.NDJSON)
	columns, err := layout.Columns()
	check(t, cmp.Or(chooseErr, err))
	attempt, err := output.Begin(writers.Schema{Columns: columns, Axis: input.Axis})
	check(t, err)
	newDecoder := func() table.Decoder { return wordDecoder{} }
	writer := NewWriter(WriterOptions{Layout: layout, Out: attempt, NewDecoder: newDecoder, Threads: 1, PieceSize: 10})
	defer writer.Stop()

	var pool table.RowPool
	first := table.Row{Position: 1, Time: 1, Record: []byte("1 k 10 20")}
	last := pool.HoldCopy(&table.Row{Position: 3, Time: 3, Record: []byte("3 k 11 21")})
	collector := writer.NewCollector(writer.WriteResult)
	collector.NoteKeyAt(0, &first)
	picks := []table.Pick{{Row: pool.HoldCopy(&first)}, {Row: last}, {Column: 1, Row: last}}
	collector.Selection(&pool).Select(&table.Window{Start: 7, Position: 1}, picks)

	check(t, cmp.Or(collector.Err(), writer.Drain()))
	_, err = attempt.Commit()
	check(t, err)
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachLayoutSpellsTheSamePicks(t *testing.T) {
	for kind, want := range map[Kind]string{
		Rows:    "t,key,a,b\n1,k,10,20\n3,k,11,21\n",
		Long:    "t,key,column,value\n1,k,a,10\n3,k,a,11\n3,k,b,21\n",
		Windows: "window_index,key,a_time,a,b_time,b\n7,k,1,10,3,21\n7,k,3,11,,\n",
	} {
		layout := &Layout{Kind: kind, Results: Results{Values: []int{2, 3}, Picks: true}, Input: input, Keys: []int{1}}
		if got := write(t, layout); got != want {
			t.Errorf("%s: got\n%swant\n%s", kind, got, want)
		}
	}
}

func TestTwoColumnsWithOneNameAreRefused(t *testing.T) {
	results := Results{Rest: []table.Column{{Name: "key"}}, NamedBy: "--by"}
	layout := Layout{Kind: Computed, Results: results, Input: input, Keys: []int{1}}
	if _, err := layout.Columns(); err == nil || !strings.Contains(err.Error(), `two columns named "key"`) {
		t.Errorf("the error is %v", err)
	}
}
