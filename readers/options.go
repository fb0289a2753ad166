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
	FileColumn string
	Ambiguous  Ambiguous

	Where []condition.Condition // a row has to meet all
	Keep  []condition.Condition // these are only bound, for the reducer
	Hours *condition.Hours      // nil for the whole day
	// MayLackTested passes over a condition whose column the input lacks, rather than refuse it.
	MayLackTested bool
	// StartsWithTime names the columns of CSV that has no header time, c1, c2 and so on, as --rate wrote them.
	StartsWithTime bool

	Live      bool // rows are handed over as they arrive, and the run cannot start over
	Threads   int
	BlockSize int           // in bytes of text
	Budget    *spill.Budget // of the run; nil sets no limit on long records and zstd windows
	Store     store.Store
	FS        fsys.FS // for pipes and their copies
	TempDir   string
	Progress  *atomic.Int64 // counts the bytes that the current scan has read
}

// Ambiguous settles clock readings that occur twice. If it is empty, batches list such rows as folds.
type Ambiguous string

// The choices.
const (
	Earlier Ambiguous = "earlier"
	Later   Ambiguous = "later"
)
