package text

import (
	"fmt"

	"tsthin/readers/internal/source"
)

// MaxRecord is the length of the longest record under any budget.
const MaxRecord = 64 << 20

const (
	// unbudgetedRecordLength is how long a record may be under any budget. Its copies fit in the memory beside the budget.
	unbudgetedRecordLength = 4 << 20
	// recordCopies is how many copies of a record may be in memory at once, as it is gathered, held, spilled and written.
	recordCopies = 16
	// ampleBudget is the least budget that allows records of MaxRecord. It is the default of --memory.
	ampleBudget = 512 << 20
)

// RecordLimit is the greatest length that a record may have, and the message for a longer one.
type RecordLimit struct {
	Length  int
	Problem string
}

// RecordLimitOf returns the limit that follows from --memory.
func RecordLimitOf(src *source.Source) RecordLimit {
	if src.MemoryLimit() >= ampleBudget {
		return RecordLimit{Length: MaxRecord, Problem: "a record is longer than the limit of 64 MiB"}
	}
	mebibytes := (unbudgetedRecordLength + src.MemoryLimit()/recordCopies) >> 20
	problem := fmt.Sprintf("a record is longer than the %d MiB that --memory has room for; raise it", mebibytes)
	return RecordLimit{Length: int(mebibytes << 20), Problem: problem}
}

// ThreadsFor returns how many threads a budget has room for, if each keeps its own copies of records of this length.
func ThreadsFor(length int, budget int64) int {
	room := unbudgetedRecordLength*recordCopies + budget/2
	return int(max(room/(recordCopies*int64(length+1)), 1))
}
