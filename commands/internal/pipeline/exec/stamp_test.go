package exec

import (
	"errors"
	"slices"
	"testing"

	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

// foldedPass reads rows on a clock that shows the readings from 100 up to 160 twice.
func foldedPass(rows []tabletest.Row, batchSize, lanes int) Pass {
	const hour = 60
	pass := newPass(rows, batchSize, lanes)
	pass.Stamping.ResolvesFolds = true
	scan := pass.Source
	pass.Source = func(newPreparer func() table.Preparer, consume func(*table.Batch) error) error {
		newFolding := func() table.Preparer {
			prepare := newPreparer()
			return func(b *table.Batch) {
				for row, reading := range b.Times {
					if reading >= 100 && reading < 100+hour {
						b.Folds = append(b.Folds, table.Fold{Row: int32(row), Repeat: hour})
					}
				}
				prepare(b)
			}
		}
		return scan(newFolding, consume)
	}
	return pass
}

func TestAnUnclearReadingIsReportedAlikeForAnyBatchSize(t *testing.T) {
	// Neither series steps back. That shows first for b, at line 5, though the reading of a comes before b's.
	rows := []tabletest.Row{
		{Line: 1, Key: "a", Time: 90}, {Line: 2, Key: "a", Time: 110}, {Line: 3, Key: "b", Time: 110},
		{Line: 4, Key: "a", Time: 120}, {Line: 5, Key: "b", Time: 300}, {Line: 6, Key: "a", Time: 300},
	}
	for size := 1; size <= len(rows); size++ {
		for lanes := 1; lanes <= 4; lanes++ {
			visited := make([][]int64, lanes)
			err := foldedPass(rows, size, lanes).Run(eachRow(func(lane int, b *table.Batch, i int) error {
				visited[lane] = append(visited[lane], b.Place(i).Line)
				return nil
			}))
			if fault, ok := errors.AsType[*table.RowError](err); !ok || fault.Place.Line != 3 {
				t.Errorf("batches of %d, %d lanes: the fault is not that of line 3: %#v", size, lanes, fault)
			}
			if lines := slices.Sorted(slices.Values(visited[0])); lanes == 1 && !slices.Equal(lines, []int64{1, 2, 3, 4}) {
				t.Errorf("batches of %d: the lines %v were visited, want all before line 5", size, lines)
			}
		}
	}
}
