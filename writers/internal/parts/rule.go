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

// Rule is what a run writes, and what it may replace.
type Rule struct {
	Folder    string // for messages
	Replace   Replace
	From, To  string // under Range: the names of its first period, and of the one after its last
	SplitBy   []string
	Extension string
	Layout    manifest.Layout
}

// Kept returns the chunks that stay whatever the run writes. It refuses those whose names do not go with the run's.
func (r Rule) Kept(stored Stored) ([]manifest.File, error) {
	if !r.Replace.Keeps() {
		return nil, nil
	}
	var kept []manifest.File
	for _, chunk := range stored.Chunks {
		part := Of(chunk.Path)
		if !r.hasPeriodsOf(part, stored.Layout) {
			return nil, r.Unlike("split", describeSplit(part, stored.Layout), r.describeSplit())
		}
		if r.covers(part) {
			continue
		}
		if !slices.Equal(part.columns(), r.SplitBy) {
			return nil, r.Unlike("split", describeSplit(part, stored.Layout), r.describeSplit())
		}
		if part.Extension != r.Extension {
			return nil, r.Unlike("format", part.Extension, r.Extension)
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
	part := Of(chunk.Path)
	r.SplitBy = part.columns()
	r.Extension = part.Extension
}

// Unlike is the error for chunks that would stay but differ from the run's in some respect.
func (r Rule) Unlike(respect, stored, own string) error {
	return fault.Usage(fmt.Sprintf("-o %s cannot take chunks that differ in their %s: it has %s, and this run has %s; "+
		"choose another folder, or delete all parts of this one with --replace all", r.Folder, respect, stored, own))
}

// hasPeriodsOf reports whether a stored name means the period that it would mean to this run.
func (r Rule) hasPeriodsOf(part Part, layout *manifest.Layout) bool {
	if layout == nil {
		return (part.Period == "") == (r.Layout.SplitEvery == "")
	}
	return layout.SplitEvery == r.Layout.SplitEvery && layout.Zone == r.Layout.Zone
}

// covers reports whether the part lies in the range that is replaced.
func (r Rule) covers(part Part) bool {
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
