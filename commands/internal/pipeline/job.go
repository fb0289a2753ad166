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
	NeedsTime bool // the job reads times even if no flag asks for them
	Ordered   bool // the reducers must get each series in time order, with duplicates settled
	Scope     Scope
	Layout    layout.Kind // empty for a job that writes no rows
	// Plan is called at least once for each attempt.
	Plan func(*Input) (*Plan, error)
}

// Scope says which columns a job looks at, beyond those that flags name.
type Scope uint8

// The scopes.
const (
	NamedColumns   Scope = iota // no others
	NumericColumns              // every numeric column too
	AllColumns                  // every column
)

// Input is what a job is planned for.
type Input struct {
	*table.Schema
	Keys       []int  // the columns that identify a series
	From, To   *int64 // --from and --to; nil if not given
	Sorted     bool   // the driver sorts the input in this attempt
	SpellPlace func(table.Place) string
	UnitsOf    func(column int) []string // the column's units, if the input has a row of them (such as °C) below its header
	KeepTests  []*condition.Test         // the conditions of --keep

	selected []int // the columns of --select; nil without it
}

// IsSelected reports whether --select includes this column. Without --select, every column is selected.
// A job may use an unselected column only if a flag names it.
func (in *Input) IsSelected(column int) bool {
	return in.selected == nil || slices.Contains(in.selected, column)
}

// Unselected lists the columns that --select leaves out.
func (in *Input) Unselected() []int { return slices.DeleteFunc(in.All(), in.IsSelected) }

// KeyOf splits a series' key into one text for each column of Keys.
func (in *Input) KeyOf(key []byte) []string { return table.SplitKey(key, len(in.Keys)) }

// NameOf spells a series for a message. It is empty if there are no keys.
func (in *Input) NameOf(key []byte) string { return in.SeriesName(in.Keys, key) }

// Plan is a job, planned for one attempt.
type Plan struct {
	Needs   algo.Needs
	Hints   algo.Hints
	Results layout.Results // what the reducers give, from which the columns of the output follow
	// NewReducer returns the reducer of a lane. Under Hints.Windows the crew calls it too, concurrently.
	NewReducer func(*algo.Lane) algo.Reducer

	// The rest is optional.

	// NewSurvey returns a lane's reducer for a pass before the main one, which only gathers facts and writes nothing.
	// The survey is fed the same rows as the main pass, and finishes before the first call of NewReducer.
	NewSurvey func(*algo.Lane) algo.Reducer
	// TimesToRead takes the place of --from and --to in choosing the rows to read.
	// algo.Lane.Span still follows those flags.
	// resample --replace range sets it, since it needs all rows of the windows that it replaces.
	TimesToRead *table.Range
	// Notes are messages for the user that say what the job leaves out.
	Notes []string
	// ReportsBadRows says that the job reports Outcome.Skipped itself, so the driver prints no note about those rows.
	ReportsBadRows bool
	// Done is called after the last reducer's Finish. It may return a Restart.
	Done func(Outcome) error
}

// Outcome is what a plan's Done can ask about the attempt.
type Outcome struct {
	// RowsIn counts the rows within the time range, including those of the series that --shard leaves out.
	RowsIn  int64
	Skipped SkippedRows
	// Remedies suggests flags under which the given cases would be accepted. It reads the input again.
	// Each case is a duplicate time, or a time that steps back.
	Remedies func([]series.Case) ([]explain.Remedy, error)
}

// ErrEmpty is what Run returns if the input has not even a header, and the job is one that writes no rows.
var ErrEmpty = errors.New("the input is empty")
