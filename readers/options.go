package readers

import (
	"sync/atomic"

	"golang.org/x/text/encoding"

	"tsthin/internal/condition"
	"tsthin/internal/fsys"
	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// Options say how to read. Zero values leave it to the data.
type Options struct {
	infer.Flags

	Format     table.Format
	Delimiter  byte
	Skip       *int // lines above the table
	NoHeader   bool
	Encoding   encoding.Encoding
	FileColumn string // --file-column: the name of an added column that holds each row's path
	Ambiguous  Ambiguous

	Where []condition.Condition // a row has to meet all
	Keep  []condition.Condition // --keep; the reader only binds these to the schema, and the reducer applies them
	Hours *condition.Hours      // nil for the whole day
	// MayLackTested passes over a condition whose column the input lacks, rather than refuse it.
	MayLackTested bool
	// StartsWithTime is for CSV without a header that was written under --rate. Its columns are named time, c1, c2 and so on.
	StartsWithTime bool

	Live      bool // rows are handed over as they arrive, and the run cannot start over
	Threads   int
	BlockSize int           // in bytes of text
	Budget    *spill.Budget // shared by the whole job; nil sets no limit on long records and zstd windows
	Store     store.Store
	FS        fsys.FS // for pipes and their copies
	TempDir   string
	Progress  *atomic.Int64 // counts the bytes that the current scan has read
}

// Ambiguous is the value of --ambiguous. It says which instant is meant by a local time in the hour that daylight saving
// repeats. If it is empty, batches list such rows as Folds.
type Ambiguous string

// The choices.
const (
	Earlier Ambiguous = "earlier"
	Later   Ambiguous = "later"
)
