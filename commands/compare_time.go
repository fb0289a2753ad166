package commands

import (
	"fmt"
	"slices"
	"time"

	"tsthin/algo/measure"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// How compare finds the time of the reduced rows. They cannot be counted as the original's are, since some are missing.

// readCarriedTime sets the reduced input up to be read with the time that its rows carry.
// A flag that makes up the original's time has to be turned off here.
func readCarriedTime(reduced *pipeline.Options, original *pipeline.Input) error {
	reduced.Read.Time = original.Names(original.TimeColumns)
	reduced.Read.DateOrder = original.DateOrder
	if !reduced.Read.NoTime {
		return nil
	}
	if original.Cadence != nil {
		reduced.Read.Rate = nil
		reduced.Read.TimeUnit = time.Second
		reduced.Read.StartsWithTime = true
		// One tick among the flags makes its times as fine as the original's.
		reduced.Read.TimeFlags = slices.Concat(reduced.Read.TimeFlags, []string{original.Axis.Format(1)})
	}
	if original.Index(table.AddedTime) >= 0 {
		return refuseNumbering("the original has such a column of its own; leave out --no-time to compare by that")
	}
	reduced.Read.NoTime = false
	reduced.Read.Time = []string{table.AddedTime}
	return nil
}

// numbersRows reports whether the time is the number of the row.
func numbersRows(o *pipeline.Options) bool { return o.Read.NoTime && o.Read.Rate == nil }

// refuseTimeless is for a reduced input that lacks the column that --no-time or --rate needs.
func refuseTimeless(o *pipeline.Options, detail string) error {
	if numbersRows(o) {
		return refuseNumbering("the reduced input has " + detail + " (resample --no-time writes one)")
	}
	return fault.Usage("--rate needs the reduced rows to carry their time, but they have " + detail + " (reduce with --rate too)")
}

func refuseNumbering(problem string) error {
	const need = "--no-time needs the reduced rows to carry their row numbers in a column %q, but %s"
	return fault.Usage(fmt.Sprintf(need, table.AddedTime, problem))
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
	for _, row := range []int64{pair.ReducedSpan.From, pair.ReducedSpan.Last} {
		if pair.RowsReduced > 0 && (row < 0 || row > pair.LastTime) {
			return refuseNumbering(fmt.Sprintf("it holds %d, and the original's series has the rows 0 to %d", row, pair.LastTime))
		}
	}
	return nil
}
