package commands

import (
	"fmt"

	"tsthin/algo/measure"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
)

// How compare finds the time of the reduced rows. They cannot be counted as the original's are, since some are missing.

// rowNumberColumn is the column in which computed output has the row numbers of --no-time.
const rowNumberColumn = "time"

// readCarriedTime sets the reduced input up to be read with the time that its rows carry.
// A flag that makes up the original's time has to be turned off here.
func readCarriedTime(reduced *pipeline.Options, original *pipeline.Input) error {
	reduced.Read.Time = original.Names(original.TimeColumns)
	reduced.Read.DateOrder = original.DateOrder
	if !reduced.Read.NoTime {
		return nil
	}
	if original.Index(rowNumberColumn) >= 0 {
		return refuseNumbering("the original has such a column of its own; leave out --no-time to compare by that")
	}
	reduced.Read.NoTime = false
	reduced.Read.Time = []string{rowNumberColumn}
	return nil
}

func refuseNumbering(problem string) error {
	const need = "--no-time needs the reduced rows to carry their row numbers in a column %q, but %s"
	return fault.Usage(fmt.Sprintf(need, rowNumberColumn, problem))
}

// checkWholeTimes fails for a reduced input whose times cannot be row numbers.
func checkWholeTimes(reduced *pipeline.Input) error {
	if !reduced.Axis.Numeric || reduced.Axis.Scale != 0 {
		return refuseNumbering("that column holds other than whole numbers")
	}
	return nil
}

// checkRowNumbers fails for a reduced series whose times are not among the row numbers of the original's.
func checkRowNumbers(pair *measure.Pair) error {
	for _, time := range []int64{pair.ReducedSpan.From, pair.ReducedSpan.Last} {
		if pair.RowsReduced > 0 && (time < 0 || time > pair.LastTime) {
			return refuseNumbering(fmt.Sprintf("it holds %d, and the original's series has the rows 0 to %d", time, pair.LastTime))
		}
	}
	return nil
}
