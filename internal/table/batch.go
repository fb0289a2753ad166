package table

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"tsthin/internal/timestamp"
)

// ErrStop is how the consumer of batches ends a reading early. The reading then succeeds.
var ErrStop = errors.New("no more rows are wanted")

// ChangedError says that a file has changed while it was read. It takes precedence over any other fault of that scan, since
// the change may have caused the fault.
type ChangedError struct{ Cause error }

func (e ChangedError) Error() string { return e.Cause.Error() }

func (e ChangedError) Unwrap() error { return e.Cause }

// Preparer works on each batch that one worker has filled, on that worker's goroutine.
type Preparer func(*Batch)

// Batch is a few thousand consecutive rows of the input, and the unit of parallel work.
//
// Rows are numbered in two ways. The source's rows are numbered as they were read. Grouping then drops and moves the rows in
// Rows, and Rows.Index maps each one back to the source's row.
//
// A batch's buffers belong to whoever made it, and are filled again once nobody refers to it. A function that is handed a
// batch may use it during the call. To use it for longer, it calls Retain, and later Release.
// Several lanes read one batch at once, and each writes only to its own runs and their times.
type Batch struct {
	Rows
	Keys  []Texts  // by the source's rows, which grouping does not move
	Bad   []BadRow // in row order
	Folds []Fold   // the rows in the hour that daylight saving repeats
	// Readings holds, by the source's rows, the times of a format that has no year. Stamping completes Times from them.
	Readings []timestamp.Reading

	// IsFiltered says that --where or --hours was applied. Matches then lists the source's rows that passed, in rising order.
	// The cells of the other rows are undefined, except for their keys and readings.
	// Under MarkUnmatched, Dropped is true for each of those other rows.
	IsFiltered bool
	Matches    []int32
	Dropped    []bool

	// Grouping sets these.
	Lanes    []LaneRuns
	Grouper  int    // which grouper prepared the batch; each has aliases of its own
	KeyBytes []byte // the text of the lanes' NewKeys
	IsAllBad bool   // before grouping, the batch had several bad rows and no good one

	// Summaries is empty unless the reducer has row logs and the runs are long. The worker fills it after grouping.
	Summaries Summaries

	// Kept lists, for each lane, the source's rows that go straight to the output.
	Kept [][]int32
	// Sifted lists, for each lane, the rows that have passed a sieve, as indexes into Rows.
	Sifted [][]int32

	Bytes      int64  // roughly, the memory that it keeps
	Recycle    func() // is called when the last reference has gone
	references atomic.Int32
}

// Run is consecutive rows of a batch that belong to one series.
type Run struct {
	Series   int32 // its number within the lane
	From, To int32
	Rising   bool // each time is greater than the one before
}

// Len counts the run's rows.
func (r Run) Len() int { return int(r.To - r.From) }

// CountRows counts the rows of some runs.
func CountRows(runs []Run) int {
	count := 0
	for _, run := range runs {
		count += run.Len()
	}
	return count
}

// LaneRuns is what a batch holds for one lane.
//
// Until the lane takes the batch, the Series of each run is an alias: an index into the list of keys that the batch's
// grouper has sent to the lane so far. To update that list, the lane keeps its first KeptAliases entries, and appends NewKeys.
type LaneRuns struct {
	Runs        []Run // those of one series are in input order
	KeptAliases int32
	NewKeys     []HashedKey
}

// HashedKey is the key of a series, with its hash.
type HashedKey struct {
	Hash uint64
	Span // in the batch's KeyBytes
}

// BadRow is a row that cannot be used.
type BadRow struct {
	Row       int32 // the source's row; for an Unsplit line, that of the next row
	Place     Place
	Problem   string
	Unsplit   bool        // it could not even be split into cells, so it is not among the batch's rows
	InValue   bool        // the fault is in a cell other than the time, so it may not count outside --from and --to
	Fatal     bool        // it cannot be skipped
	HasAdvice bool        // the row holds real data, and Problem says how to read it
	Doubt     *DoubtError // set if the row may prove readable once the schema is revised
}

// Fold is a row whose local time occurs twice, because daylight saving ends.
// The row's entry in Times is the first instant, and the second is Repeat later.
type Fold struct {
	Row    int32
	Repeat int64
}

// NewColumn is a cell of a column that the schema lacks, such as a JSON key that first appears after the probe.
// A column is reported at its first cell, and again at each cell that tells more about it.
type NewColumn struct {
	Name  string
	Place Place
	Kind  CellKind
}

// TellsMore reports whether a cell says more about a new column than one of the known kind did. Any value says more
// than a null. A number says more than a word, since a job on all numeric columns has ignored the column until then.
func TellsMore(kind, known CellKind) bool { return kind != known && (known == Null || kind == Number) }

// FirstPosition returns the position of the batch's first row as it was read, which grouping may have dropped.
func (b *Batch) FirstPosition() int64 { return b.Source.Position(0) }

// EndPosition returns a position that lies after all of the batch's Rows, and not after any row of a later batch.
func (b *Batch) EndPosition() int64 {
	if b.Len == 0 {
		return b.FirstPosition()
	}
	return b.Source.Position(int(slices.Max(b.Index[:b.Len]))) + 1
}

// RunCount counts the runs of all lanes.
func (b *Batch) RunCount() int {
	count := 0
	for i := range b.Lanes {
		count += len(b.Lanes[i].Runs)
	}
	return count
}

// RunsBefore returns a copy of runs, cut down to the rows before a position.
func (b *Batch) RunsBefore(runs []Run, position int64) []Run {
	var before []Run
	for _, run := range runs {
		for run.Len() > 0 && b.Position(int(run.To-1)) >= position {
			run.To--
		}
		if run.Len() > 0 {
			before = append(before, run)
		}
	}
	return before
}

// EndAt cuts a batch short at a bad row, after grouping. The lanes get only the rows before it, and it becomes the last of Bad.
func (b *Batch) EndAt(last BadRow) {
	end := b.Source.Position(int(last.Row))
	for i := range b.Lanes {
		b.Lanes[i].Runs = b.RunsBefore(b.Lanes[i].Runs, end)
	}
	b.Bad = slices.DeleteFunc(b.Bad, func(bad BadRow) bool { return bad.Row >= last.Row && !bad.Place.Before(last.Place) })
	b.Bad = append(b.Bad, last)
}

// Repeat returns the Repeat of one of the source's rows if that row is a Fold, and otherwise zero.
func (b *Batch) Repeat(row int32) int64 {
	i, isFold := slices.BinarySearchFunc(b.Folds, row, func(fold Fold, row int32) int { return cmp.Compare(fold.Row, row) })
	if !isFold {
		return 0
	}
	return b.Folds[i].Repeat
}

// Retain adds a reference. It may be called concurrently, by anyone who has one.
func (b *Batch) Retain() { b.references.Add(1) }

// Release ends a reference.
func (b *Batch) Release() {
	if b.references.Add(-1) == 0 && b.Recycle != nil {
		b.Recycle()
	}
}
