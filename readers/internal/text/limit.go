package text

import (
	"fmt"

	"tsthin/readers/internal/source"
)

// MaxRecord is the length of the longest record under any budget.
const MaxRecord = 64 << 20

const (
	// freeRecord is the length up to which records fit in the memory that is allowed beside the budget.
	freeRecord = 4 << 20
	// recordCopies is how many times a longer one may be in memory at once: as it is gathered, held, spilled and written.
	recordCopies = 16
	// ampleBudget takes records up to MaxRecord. It is the default.
	ampleBudget = 512 << 20
)

// RecordLimit is the length of the longest record, and the problem of a longer one.
type RecordLimit struct {
	Length  int
	Problem string
}

// RecordLimitOf returns the limit that the budget of a source's run allows.
func RecordLimitOf(src *source.Source) RecordLimit {
	if src.MemoryLimit() >= ampleBudget {
		return RecordLimit{Length: MaxRecord, Problem: "a record is longer than the limit of 64 MiB"}
	}
	mebibytes := (freeRecord + src.MemoryLimit()/recordCopies) >> 20
	problem := fmt.Sprintf("a record is longer than the %d MiB that --memory has room for; raise it", mebibytes)
	return RecordLimit{Length: int(mebibytes << 20), Problem: problem}
}

// ThreadsFor returns how many threads a budget has room for, if each keeps its own copies of records of this length.
func ThreadsFor(length int, budget int64) int {
	room := freeRecord*recordCopies + budget/2
	return int(max(room/(recordCopies*int64(length+1)), 1))
}
