package pipeline

import (
	"errors"
	"slices"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline/explain"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Job is a command, before its input is known.
type Job struct {
	NeedsTime bool
	Ordered   bool // reducers see each series in time order, with duplicates settled
	Scope     Scope
	Layout    layout.Kind // empty for a job that writes no rows
	// Plan is called for each attempt.
	Plan func(*Input) (*Plan, error)
}

// Scope is the columns that a job looks at without their being named.
type Scope uint8

// The scopes.
const (
	NamedColumns Scope = iota // none beyond those that flags name
	NumericColumns
	AllColumns
)

// Input is what a job is planned for.
type Input struct {
	*table.Schema
	Keys       []int
	From, To   *int64 // nil if not given
	Sorted     bool   // the driver sorts the input in this attempt
	SpellPlace func(table.Place) string
	UnitsOf    func(column int) []string // the column's cells in the rows of units below the headers
	KeepTests  []*condition.Test         // of --keep

	selected []int // the columns of --select; nil without it
}

// IsSelected reports whether a column may be used without being named: --select has it, or is not given.
func (in *Input) IsSelected(column int) bool {
	return in.selected == nil || slices.Contains(in.selected, column)
}

// Unselected lists the columns that --select leaves out.
func (in *Input) Unselected() []int { return slices.DeleteFunc(in.All(), in.IsSelected) }

// KeyOf returns the text of each part of a series' key.
func (in *Input) KeyOf(key []byte) []string { return table.SplitKey(key, len(in.Keys)) }

// NameOf spells a series for a message. It is empty if there are no keys.
func (in *Input) NameOf(key []byte) string { return in.SeriesName(in.Keys, key) }

// Plan is a job, planned for one attempt.
type Plan struct {
	Needs   algo.Needs
	Hints   algo.Hints
	Results layout.Results
	// NewReducer returns the reducer of a lane. It may be called concurrently, unless the plan needs one lane.
	NewReducer func(*algo.Lane) algo.Reducer

	// The rest is optional.

	// NewSurvey is like NewReducer, for reducers that write nothing. They are fed the very same rows, and finish before
	// the first call of NewReducer.
	NewSurvey func(*algo.Lane) algo.Reducer
	// TimesToRead is the times of the rows to read, in place of those from --from up to --to.
	TimesToRead *table.Range
	// Notes say what the job leaves out.
	Notes []string
	// OnBadRow takes the bad rows that are skipped, in input order, in place of a note.
	OnBadRow func(table.BadRow)
	// Done follows the last reducer's Finish. It may return a Restart.
	Done func(Outcome) error
}

// Outcome is what a plan's Done can ask about the attempt.
type Outcome struct {
	// RowsIn counts the rows within the range, those of other shards too.
	RowsIn int64
	// Remedies suggests flags under which the given duplicates or steps back would be no faults. It reads the input again.
	Remedies func([]series.Case) ([]explain.Remedy, error)
}

// ErrEmpty is returned for a job that writes no rows when there is not even a header.
var ErrEmpty = errors.New("the input is empty")
