package commands

import (
	"tsthin/commands/internal/flags"
	"tsthin/internal/fault"
	"tsthin/windowing"
)

// windowFlags is --size and the flags that go with it.
type windowFlags struct {
	sizeFlag            *flags.Flag
	size, slide, origin string
	closed              windowing.Edge // empty unless it was given
}

func (w *windowFlags) declare(set *flags.Set) {
	w.sizeFlag = set.Add(flags.Flag{
		Name: "size", Alias: "every", Placeholder: "SIZE", Value: flags.Time(&w.size),
		Help: "the window: a duration such as 15m or 1d, or a number of rows",
	})
	set.Add(flags.Flag{
		Name: "slide", Placeholder: "SIZE", Value: flags.Time(&w.slide), Needs: w.sizeFlag,
		Help: "the step from one window to the next (default: --size)",
	})
	set.Add(flags.Flag{
		Name: "origin", Placeholder: "TIME", Value: flags.Time(&w.origin), Needs: w.sizeFlag,
		Help: "a time at which a window starts (default: the epoch)",
	})
	addClosedFlag(set, &w.closed, w.sizeFlag)
}

func addClosedFlag(set *flags.Set, edge *windowing.Edge, size *flags.Flag) {
	set.Add(flags.Flag{
		Name: "closed", Value: flags.Choice(edge, windowing.Left, windowing.Right), Needs: size,
		Help: "the bound that a time window holds: its start (the default) or its end",
	})
}

// spec returns the windows that the flags describe, or nil without --size.
func (w *windowFlags) spec() (*windowing.Spec, error) {
	if w.size == "" {
		return nil, nil
	}
	spec, err := windowing.ParseSpec(w.size, w.slide, w.origin)
	if err != nil {
		return nil, err
	}
	if w.closed != "" && spec.CountsRows() {
		return nil, needsDuration("--closed")
	}
	return new(spec.Closed(w.closed)), nil
}

func needsDuration(flag string) error {
	return fault.Usage(flag + " goes with a duration such as --size 1h, but --size is a number of rows")
}

// tilesTime reports whether the windows are time windows that follow each other, with no overlap and no space between them.
func tilesTime(spec *windowing.Spec) bool { return !spec.CountsRows() && !spec.Slides() }
