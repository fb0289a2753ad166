package parts

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
)

// Plan is the change that a commit makes.
type Plan struct {
	Result   manifest.Manifest
	Incoming []int    // the numbers of the staged chunks that move in
	Outgoing []string // the paths to delete
}

// SameRows reports whether the old chunks of a part hold the same rows as the staged chunks with these numbers.
type SameRows func(old []manifest.File, staged []int) (bool, error)

// Plan decides which chunks come and go. A part that is kept may be written again only with the same rows.
func (r Rule) Plan(stored Stored, staged []manifest.File, sameRows SameRows) (Plan, error) {
	kept, err := r.Kept(stored)
	if err != nil {
		return Plan{}, err
	}
	stagedByPart := map[string][]int{} // the numbers of the staged chunks
	for i, chunk := range staged {
		id := Parse(chunk.Path).id()
		stagedByPart[id] = append(stagedByPart[id], i)
	}
	var plan Plan
	keptParts := map[string][]manifest.File{}
	outgoing := maps.Clone(stored.Sizes)
	for _, chunk := range kept {
		id := Parse(chunk.Path).id()
		keptParts[id] = append(keptParts[id], chunk)
		delete(outgoing, chunk.Path)
	}
	plan.Outgoing = slices.Sorted(maps.Keys(outgoing))
	if err := r.refuseLoss(stored, plan.Outgoing, stagedByPart); err != nil {
		return Plan{}, err
	}
	files := slices.Clone(kept)
	for i, chunk := range staged {
		part := Parse(chunk.Path)
		old := keptParts[part.id()]
		if old == nil {
			plan.Incoming = append(plan.Incoming, i)
			files = append(files, chunk)
			continue
		}
		numbers := stagedByPart[part.id()]
		if i != numbers[0] {
			continue // The part was compared at its first chunk.
		}
		same, err := sameRows(old, numbers)
		if err != nil {
			return Plan{}, err
		}
		if !same {
			return Plan{}, fault.Usage(fmt.Sprintf("-o %s holds the part %s with other rows; "+
				"--replace none only adds parts, while range and all replace them", r.Folder, part))
		}
	}
	plan.Result = r.manifest(stored, files, len(plan.Incoming) > 0)
	return plan, nil
}

// refuseLoss refuses to delete a part that the run neither writes again nor was told to replace.
func (r Rule) refuseLoss(stored Stored, outgoing []string, stagedByPart map[string][]int) error {
	if r.Replace == All {
		return nil
	}
	for i, path := range slices.Concat(stored.Torn, outgoing) {
		part := Parse(path)
		isTorn := i < len(stored.Torn)
		isReplaced := stagedByPart[part.id()] != nil || r.isInReplacedRange(part)
		switch {
		case !part.isSplit():
			// A folder that is not split is always replaced whole.
		case isReplaced && r.hasSamePeriods(part, stored.Layout):
			// The user has asked for this part to be replaced.
		case isTorn:
			return fault.Usage(fmt.Sprintf("-o %s: a run was killed while it wrote the part %s; "+
				"run that command again, or give the part up with --replace range or all", r.Folder, part))
		case isReplaced:
			old := fmt.Sprintf("the part %s from %s", part, describeSplit(part, stored.Layout))
			return r.MismatchError("split", old, r.describeSplit())
		default:
			return fault.Usage(fmt.Sprintf("-o %s holds the part %s, which this run would delete; "+
				"--replace none or range keeps the other parts, and --replace all deletes them", r.Folder, part))
		}
	}
	return nil
}

// manifest lists the chunks that the folder has after the commit. It may reorder files.
func (r Rule) manifest(stored Stored, files []manifest.File, hasIncoming bool) manifest.Manifest {
	m := manifest.Manifest{Version: manifest.Version, Rows: manifest.CountRows(files), Files: files}
	if r.Replace.Keeps() {
		// The order must not depend on which run added a part.
		slices.SortStableFunc(files, func(a, b manifest.File) int { return strings.Compare(prefixOf(a), prefixOf(b)) })
	}
	switch {
	case len(files) == 0 || !Parse(files[0].Path).isSplit():
		// Only a split folder records a layout.
	case hasIncoming:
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
