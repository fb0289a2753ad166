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

// How compare finds the times of the reduced rows. Under --no-time and --rate, the original's times come from counting
// its rows. That does not work for the reduced input, which lacks some rows, so its rows must carry their times in a column.

// readCarriedTime changes the options of the reduced input so that its times are read from a column.
// That is the original's time column or, under --no-time and --rate, the column "time".
func readCarriedTime(reduced *pipeline.Options, original *pipeline.Input) error {
	reduced.Read.Time = original.Names(original.TimeColumns)
	reduced.Read.DateOrder = original.DateOrder
	if original.Axis.Numeric {
		// The reader chooses a tick that is fine enough for every time in TimeFlags.
		// Listing one tick of the original makes the reduced input's ticks at least as fine.
		reduced.Read.TimeFlags = slices.Concat(reduced.Read.TimeFlags, []string{original.Axis.Format(1)})
	}
	if !reduced.Read.NoTime {
		return nil
	}
	if hasRate := original.Cadence != nil; hasRate {
		reduced.Read.Rate = nil
		reduced.Read.TimeUnit = time.Second
		reduced.Read.StartsWithTime = true
	}
	if original.Index(table.AddedTime) >= 0 {
		return refuseNumbering("the original has such a column of its own; leave out --no-time to compare by that")
	}
	reduced.Read.NoTime = false
	reduced.Read.Time = []string{table.AddedTime}
	return nil
}

// timeIsRowNumber reports whether --no-time is given. The option NoTime alone does not tell, since --rate sets it too.
func timeIsRowNumber(o *pipeline.Options) bool { return o.Read.NoTime && o.Read.Rate == nil }

// refuseTimeless returns the error for a reduced input that lacks the time column which --no-time or --rate needs.
func refuseTimeless(o *pipeline.Options, detail string) error {
	if timeIsRowNumber(o) {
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
