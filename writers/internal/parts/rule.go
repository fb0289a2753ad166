package parts

import (
	"fmt"
	"maps"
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

// Plan is the change that a commit makes.
type Plan struct {
	Result   manifest.Manifest
	Incoming []int    // of the staged chunks
	Outgoing []string // the paths to delete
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
			return nil, fault.Data(fmt.Sprintf("-o %s: %s is missing or has another size than the manifest says; put it back, or write it again with --replace range or all",
				r.Folder, fault.Quote(chunk.Path)))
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
	return fault.Usage(fmt.Sprintf("-o %s cannot take chunks that differ in their %s: it has %s, and this run has %s; choose another folder, or delete all parts of this one with --replace all",
		r.Folder, respect, stored, own))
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

// Plan decides what comes and goes. sameRows compares the chunks of a part with some of the staged ones.
func (r Rule) Plan(stored Stored, staged []manifest.File, sameRows func(old []manifest.File, staged []int) (bool, error)) (Plan, error) {
	kept, err := r.Kept(stored)
	if err != nil {
		return Plan{}, err
	}
	written := map[string][]int{}
	for i, chunk := range staged {
		id := Of(chunk.Path).id()
		written[id] = append(written[id], i)
	}
	var plan Plan
	keptParts := map[string][]manifest.File{}
	outgoing := maps.Clone(stored.Sizes)
	for _, chunk := range kept {
		id := Of(chunk.Path).id()
		keptParts[id] = append(keptParts[id], chunk)
		delete(outgoing, chunk.Path)
	}
	plan.Outgoing = slices.Sorted(maps.Keys(outgoing))
	if err := r.refuseLoss(stored, plan.Outgoing, written); err != nil {
		return Plan{}, err
	}
	files := slices.Clone(kept)
	for i, chunk := range staged {
		part := Of(chunk.Path)
		old, own := keptParts[part.id()], written[part.id()]
		if old == nil {
			plan.Incoming = append(plan.Incoming, i)
			files = append(files, chunk)
			continue
		}
		if i != own[0] {
			continue // The part was compared at its first chunk.
		}
		same, err := sameRows(old, own)
		if err != nil {
			return Plan{}, err
		}
		if !same {
			return Plan{}, fault.Usage(fmt.Sprintf("-o %s holds the part %s with other rows; --replace none only adds parts, while range and all replace them", r.Folder, part))
		}
	}
	plan.Result = r.manifest(stored, files, len(plan.Incoming) > 0)
	return plan, nil
}

// refuseLoss refuses to delete a part that the run neither writes again nor was told to replace.
func (r Rule) refuseLoss(stored Stored, outgoing []string, written map[string][]int) error {
	if r.Replace == All {
		return nil
	}
	for i, path := range slices.Concat(stored.Torn, outgoing) {
		part := Of(path)
		isReplaced := written[part.id()] != nil || r.covers(part)
		switch {
		case part.id() == "", isReplaced && r.hasPeriodsOf(part, stored.Layout):
		case i < len(stored.Torn):
			return fault.Usage(fmt.Sprintf("-o %s: a run was killed while it wrote the part %s; run that command again, or give the part up with --replace range or all", r.Folder, part))
		case isReplaced:
			return r.Unlike("split", fmt.Sprintf("the part %s from %s", part, describeSplit(part, stored.Layout)), r.describeSplit())
		default:
			return fault.Usage(fmt.Sprintf("-o %s holds the part %s, which this run would delete; --replace none or range keeps the other parts, and --replace all deletes them", r.Folder, part))
		}
	}
	return nil
}

func (r Rule) manifest(stored Stored, files []manifest.File, hasNews bool) manifest.Manifest {
	m := manifest.Manifest{Version: manifest.Version, Rows: manifest.CountRows(files), Files: files}
	if r.Replace.Keeps() {
		// The order does not depend on the night on which a part came.
		slices.SortStableFunc(files, func(a, b manifest.File) int { return strings.Compare(prefixOf(a), prefixOf(b)) })
	}
	switch {
	case len(files) == 0 || Of(files[0].Path).id() == "":
	case hasNews:
		m.Layout = &r.Layout
	default:
		m.Layout = stored.Layout
	}
	return m
}

// prefixOf returns what the chunk's path has before its number.
func prefixOf(chunk manifest.File) string {
	return chunk.Path[:strings.LastIndexByte(chunk.Path, '-')+1]
}

func (r Rule) describeSplit() string {
	return splitFlags(r.SplitBy, r.Layout.SplitEvery, r.Layout.Zone)
}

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
