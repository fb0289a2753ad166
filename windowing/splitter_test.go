package windowing

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// windowLog records what a splitter tells of one series.
type windowLog struct {
	panes  []int64 // for each row: its pane, or -1 between windows
	closed []table.Window
}

func (l *windowLog) Add(_ *table.Rows, paneRows PaneRows) {
	l.panes = append(l.panes, slices.Repeat([]int64{paneRows.PaneStart}, paneRows.Hi-paneRows.Lo)...)
}

func (l *windowLog) Skip(rows *table.Rows, paneRows PaneRows) {
	paneRows.PaneStart = -1
	l.Add(rows, paneRows)
}

func (l *windowLog) Close(window *table.Window) { l.closed = append(l.closed, *window) }

func risingRows(random *rand.Rand, count int) *table.Rows {
	rows := new(table.RowBuffer)
	rows.Reset(0, 0)
	time := int64(-60)
	for i := range count {
		time += random.Int64N(1 + random.Int64N(8))
		rows.Times = append(rows.Times, time)
		rows.EndRow(int64(i), table.Place{})
	}
	return &rows.Rows
}

// slowSplit asks the grid for the windows of each row.
func slowSplit(grid fixedGrid, times []int64, series int32) windowLog {
	var log windowLog
	var before []Bounds
	for i, x := range times {
		row := int64(i)
		if grid.countsRows {
			x = row
		}
		windows, _ := slowOpen(grid, math.MinInt64, x)
		switch {
		case len(windows) == 0:
			log.panes = append(log.panes, -1)
		case slices.Equal(windows, before):
			log.panes = append(log.panes, log.panes[i-1])
		default:
			log.panes = append(log.panes, row)
		}
		before = windows
		window := table.Window{From: row, FirstTime: times[i], Position: row, Series: series}
		for _, bounds := range windows {
			known := slices.IndexFunc(log.closed, func(w table.Window) bool { return w.Start == bounds.Label })
			if known < 0 {
				window.Start = bounds.Label
				window.End = bounds.Last + 1
				known = len(log.closed)
				log.closed = append(log.closed, window)
				window.Rank++
			}
			log.closed[known].To = row + 1
		}
	}
	return log
}

// Two series go through the same rows, each at its own pace.
func TestSplitterMatchesAskingForEachRow(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		grid := fixedGrid{size: 1 + random.Int64N(20), slide: 1 + random.Int64N(20), countsRows: seed%2 == 0}
		if seed%3 == 0 {
			grid.slide = grid.size
		}
		rows := risingRows(random, 80)
		splitter := NewSplitter(grid, &spill.Account{Budget: &spill.Budget{Limit: 1 << 20}})
		var logs [2]windowLog
		for len(logs[0].panes) < rows.Len || len(logs[1].panes) < rows.Len {
			series := random.Int32N(2)
			log := &logs[series]
			from := int32(len(log.panes))
			run := table.Run{Series: series, From: from, To: min(from+1+random.Int32N(1<<random.IntN(5)), int32(rows.Len))}
			if run.Len() > 0 && splitter.Extend(rows, run) {
				log.Add(rows, PaneRows{Hi: run.Len(), PaneStart: log.panes[from-1]})
			} else if err := splitter.Feed(rows, run, log); err != nil {
				t.Fatal(err)
			}
		}
		for series := range int32(len(logs)) {
			got := &logs[series]
			splitter.Finish(series, got)
			want := slowSplit(grid, rows.Times, series)
			if !slices.Equal(got.panes, want.panes) || !slices.Equal(got.closed, want.closed) {
				t.Fatalf("seed %d, %+v:\n got %v\nwant %v", seed, grid, *got, want)
			}
		}
	}
}

// Each call of ExtendAll has several runs of the series, of which any may reach into another pane.
func TestExtendingManyRunsMatchesAskingForEachRow(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		grid := fixedGrid{size: 20 + random.Int64N(20), slide: 1 + random.Int64N(19), countsRows: seed%2 == 0}
		rows := risingRows(random, 80)
		var runs []table.Run
		for from := int32(0); int(from) < rows.Len; from = runs[len(runs)-1].To {
			runs = append(runs, table.Run{From: from, To: min(from+1+random.Int32N(4), int32(rows.Len))})
		}
		splitter := NewSplitter(grid, &spill.Account{Budget: &spill.Budget{Limit: 1 << 20}})
		var got windowLog
		for group := range slices.Chunk(runs, 1+random.IntN(6)) {
			extended, declined := splitter.ExtendAll(rows, group)
			for _, paneRows := range extended {
				if paneRows.Lo != len(got.panes) || paneRows.Row != int64(paneRows.Lo) {
					t.Fatalf("seed %d: %+v follows %d rows", seed, paneRows, len(got.panes))
				}
				got.Add(rows, paneRows)
			}
			for _, run := range declined {
				if err := splitter.Feed(rows, run, &got); err != nil {
					t.Fatal(err)
				}
			}
		}
		splitter.Finish(0, &got)
		want := slowSplit(grid, rows.Times, 0)
		if !slices.Equal(got.panes, want.panes) || !slices.Equal(got.closed, want.closed) {
			t.Fatalf("seed %d, %+v:\n got %v\nwant %v", seed, grid, got, want)
		}
	}
}

func TestAWindowOfRowsClosesWithItsLastRow(t *testing.T) {
	rows := risingRows(rand.New(rand.NewPCG(1, 1)), 3)
	splitter := NewSplitter(fixedGrid{size: 3, slide: 3, countsRows: true}, nil)
	var log windowLog
	for i := range int32(3) {
		if run := (table.Run{From: i, To: i + 1}); !splitter.Extend(rows, run) {
			_ = splitter.Feed(rows, run, &log)
		}
	}
	if _, position := splitter.Oldest(0); len(log.closed) != 1 || position != table.NothingPending {
		t.Fatalf("%v are closed, and %d is pending", log.closed, position)
	}
}

func TestOpenWindowsCountAgainstTheBudget(t *testing.T) {
	rows := risingRows(rand.New(rand.NewPCG(1, 1)), 1)
	splitter := NewSplitter(fixedGrid{size: 10000, slide: 1}, &spill.Account{Budget: &spill.Budget{Limit: 100 << 10}})
	if err := splitter.Feed(rows, table.Run{To: 1}, new(windowLog)); err == nil || !strings.Contains(err.Error(), "--memory") {
		t.Fatalf("the run ends with %v", err)
	}
}
