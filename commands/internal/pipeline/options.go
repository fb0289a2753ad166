package pipeline

import (
	"io"
	"slices"

	"tsthin/internal/spill"
	"tsthin/readers"
	"tsthin/readers/discover"
	"tsthin/windowing"
	"tsthin/windowing/series"
	"tsthin/writers"
)

// Options are the flags that all commands share.
type Options struct {
	Inputs discover.Inputs
	Read   readers.Options
	Write  *writers.Options // nil for a command that writes no rows
	Budget *spill.Budget

	From, To   string
	SkipBad    bool
	Sort       bool
	Policy     series.Policy // empty unless it was given
	Shard      series.Shard
	SplitEvery *windowing.Spec
	AllowEmpty bool
	Select     []string
	// ColumnPatterns holds each list of columns, as given to a flag, that has a pattern in it.
	// A JSON key that turns up late may yet match.
	ColumnPatterns []string

	// ReleaseSize is how many bytes of results are held before those that are final are written.
	// The sizes in which rows are sorted, merged and encoded are derived from it, so lowering it shrinks them all.
	// Only tests set it, to make small inputs cross those thresholds.
	ReleaseSize int64

	Stderr           io.Writer
	StderrIsTerminal bool
	Verbose, Quiet   bool
	Notes            []string // on what happened before the run
}

const defaultReleaseSize = 1 << 20

// Protected lists what an output must not overlap.
func Protected(inputs discover.Inputs) []writers.Input {
	var protected []writers.Input
	for _, in := range slices.Concat(inputs.Folders, inputs.Files, inputs.Unchosen) {
		protected = append(protected, writers.Input{Path: in.Path, Info: in.Info, Named: in.Stdin == nil})
	}
	return protected
}
