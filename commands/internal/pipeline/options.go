package pipeline

import (
	"io"
	"slices"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/spill"
	"tsthin/readers"
	"tsthin/readers/discover"
	"tsthin/windowing"
	"tsthin/windowing/series"
	"tsthin/writers"
)

// Options are the settings that all commands share. Most of them come from flags.
type Options struct {
	Inputs discover.Inputs
	Read   readers.Options
	Write  *writers.Options // nil for a command that writes no rows
	Budget *spill.Budget

	From, To   string
	SkipBad    bool
	Sort       bool
	Policy     series.Policy // --on-duplicate; empty unless it was given
	Shard      series.Shard
	SplitEvery *windowing.Spec
	AllowEmpty bool
	Select     []string
	// ColumnLists holds the arguments of the flags that list columns, such as "temp*,rpm".
	// A JSON key that first appears after the probe forces a restart if one of them lists it.
	ColumnLists []string

	// ReleaseBytes, if set, is how many bytes of results gather before they are written.
	// The other exec.Thresholds shrink in proportion. Only tests set it.
	ReleaseBytes int64

	Stderr           io.Writer
	StderrIsTerminal bool
	Verbose, Quiet   bool
	Notes            []string // messages about what happened before Run was called
}

func (o *Options) thresholds() exec.Thresholds {
	if o.ReleaseBytes == 0 {
		return exec.DefaultThresholds
	}
	return exec.DefaultThresholds.ScaledTo(o.ReleaseBytes)
}

// InputsToProtect lists the input files and folders, which an output must not overlap.
func InputsToProtect(inputs discover.Inputs) []writers.Input {
	var protected []writers.Input
	for _, in := range slices.Concat(inputs.Folders, inputs.Files, inputs.AlsoProtected) {
		protected = append(protected, writers.Input{Path: in.Path, Info: in.Info, Named: in.Stdin == nil})
	}
	return protected
}
