package parts

import (
	"fmt"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
)

// Replace is a value of --replace. Without one, a run may replace only the parts that it writes again.
type Replace string

// The values.
const (
	All   Replace = "all"
	Range Replace = "range"
	None  Replace = "none"
)

// Keeps reports whether old chunks may stay.
func (r Replace) Keeps() bool { return r == Range || r == None }

// Rule describes the chunks that a run writes, and says which old chunks they may replace.
type Rule struct {
	Folder    string // for messages
	Replace   Replace
	From, To  string // under Range: the names of the first period that is replaced, and of the one after the last
	SplitBy   []string
	Extension string
	Layout    manifest.Layout
}

// Kept returns the chunks that stay whatever the run writes.
// It fails if such a chunk has another split or format than the run, or is missing, or has the wrong size.
func (r Rule) Kept(stored Stored) ([]manifest.File, error) {
	if !r.Replace.Keeps() {
		return nil, nil
	}
	var kept []manifest.File
	for _, chunk := range stored.Chunks {
		part := Parse(chunk.Path)
		if !r.hasSamePeriods(part, stored.Layout) {
			return nil, r.MismatchError("split", describeSplit(part, stored.Layout), r.describeSplit())
		}
		if r.isInReplacedRange(part) {
			continue
		}
		if !slices.Equal(part.columns(), r.SplitBy) {
			return nil, r.MismatchError("split", describeSplit(part, stored.Layout), r.describeSplit())
		}
		if part.Extension != r.Extension {
			return nil, r.MismatchError("format", part.Extension, r.Extension)
		}
		if size, isThere := stored.Sizes[chunk.Path]; !isThere || size != chunk.Bytes {
			return nil, fault.Data(fmt.Sprintf("-o %s: %s is missing or has another size than the manifest says; "+
				"put it back, or write it again with --replace range or all", r.Folder, fault.Quote(chunk.Path)))
		}
		kept = append(kept, chunk)
	}
	return kept, nil
}

// Adopt takes the format and the split columns from a chunk.
func (r *Rule) Adopt(chunk manifest.File) {
	part := Parse(chunk.Path)
	r.SplitBy = part.columns()
	r.Extension = part.Extension
}

// MismatchError returns the error for kept chunks that differ from the run's in some respect, such as "format".
// stored describes the kept chunks in that respect, and current describes the run's.
func (r Rule) MismatchError(respect, stored, current string) error {
	return fault.Usage(fmt.Sprintf("-o %s cannot take chunks that differ in their %s: it has %s, and this run has %s; "+
		"choose another folder, or delete all parts of this one with --replace all", r.Folder, respect, stored, current))
}

// hasSamePeriods reports whether a stored part was written with the run's --split-every and --tz.
// Without a layout, it can only check that both have periods or that neither has.
func (r Rule) hasSamePeriods(part Part, layout *manifest.Layout) bool {
	if layout == nil {
		return (part.Period == "") == (r.Layout.SplitEvery == "")
	}
	return layout.SplitEvery == r.Layout.SplitEvery && layout.Zone == r.Layout.Zone
}

// isInReplacedRange reports whether --replace range applies to the part's period.
func (r Rule) isInReplacedRange(part Part) bool {
	start, isPeriod := PeriodStart(part.Period)
	from, _ := PeriodStart(r.From)
	to, _ := PeriodStart(r.To)
	return r.Replace == Range && isPeriod && !start.Before(from) && start.Before(to)
}

func (r Rule) describeSplit() string {
	return splitFlags(r.SplitBy, r.Layout.SplitEvery, r.Layout.Zone)
}

// describeSplit spells the flags that a stored part was written with, as far as they are known.
func describeSplit(part Part, layout *manifest.Layout) string {
	switch {
	case layout != nil:
		return splitFlags(part.columns(), layout.SplitEvery, layout.Zone)
	case part.Period != "":
		return splitFlags(part.columns(), "DURATION", "")
	}
	return splitFlags(part.columns(), "", "")
}

func splitFlags(columns []string, every, zone string) string {
	var flags []string
	if len(columns) > 0 {
		flags = append(flags, "--split-by "+fault.Argument(strings.Join(columns, ",")))
	}
	if every != "" {
		flags = append(flags, "--split-every "+every)
	}
	if zone != "" {
		flags = append(flags, "--tz "+zone)
	}
	if len(flags) == 0 {
		return "no split"
	}
	return strings.Join(flags, " ")
}
