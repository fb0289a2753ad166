package pipeline

import (
	"cmp"
	"errors"
	"fmt"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// A strict pass stops at a bad row, or skips and counts it. A lenient pass leaves it for a later strict pass to report.

// skippedRows counts the bad rows that were dropped.
type skippedRows struct {
	count int64
	first table.Place
}

// strictPass is a reading of all rows that the job works on. A bad row stops it, or is skipped and counted.
func (d *driver) strictPass(p *attemptPlan, read table.ReadPlan, directories []series.Directory, skipped *skippedRows) exec.Pass {
	pass := d.newPass(p, read, directories)
	// Under --rate, a row's time follows from its number in its series. A line that cannot be split into cells has no known
	// series, so skipping it could shift the times of later rows. The guard stops the pass if any row follows such a line.
	hasRateBySeries := pass.Stamping.Cadence != nil && len(read.Keys) > 0
	// A job with OnBadRow (the check command) has to list all bad rows, so it must not be stopped at one.
	listsBadRows := p.OnBadRow != nil
	if hasRateBySeries && d.options.SkipBad && !listsBadRows {
		guard := unsplitLineGuard{spellPlace: d.table.SpellPlace}
		pass.CheckBatch = func(b *table.Batch) error { return cmp.Or(d.checkLateColumns(b), guard.check(b)) }
	}
	badRowsSeen := 0
	hadRows := false // an earlier batch has given rows to the lanes
	pass.CheckBadRows = func(b *table.Batch) error {
		// b.IsAllBad says that this batch was read with several bad rows and no good one.
		areAllBad := b.IsAllBad && !hadRows
		hadRows = hadRows || b.Len > 0
		for _, bad := range b.Bad {
			if err := d.badRowError(bad, areAllBad); err != nil {
				return err
			}
			if listsBadRows {
				badRowsSeen++
				p.reportBadRow(bad, badRowsSeen)
				continue
			}
			if skipped.count == 0 {
				skipped.first = bad.Place
			}
			skipped.count++
		}
		return nil
	}
	return pass
}

// reportBadRow gives the n-th bad row of a pass to OnBadRow, unless an earlier pass has done so. A sort makes several passes.
func (p *attemptPlan) reportBadRow(bad table.BadRow, n int) {
	if n > p.badRowsReported {
		p.badRowsReported = n
		p.OnBadRow(bad)
	}
}

// badRowError returns the error for a bad row, or nil if the row may be skipped.
// It does not advise skipping if all rows so far are bad, since skipping might leave no row.
func (d *driver) badRowError(bad table.BadRow, areAllBad bool) error {
	advice := "; --on-bad-row skip drops such rows"
	switch {
	case bad.Doubt != nil:
		return bad.Doubt
	case bad.Fatal:
		advice = ""
	case d.options.SkipBad:
		return nil
	case bad.NamesRemedy:
		advice = " (--on-bad-row skip would lose the data in such rows)"
	case bad.InValue && d.job.Scope == NumericColumns:
		advice = "; -y chooses the value columns"
		if !areAllBad {
			advice += ", and --on-bad-row skip drops such rows"
		}
	case areAllBad:
		advice = ""
	}
	return fault.Data(fmt.Sprintf("%s: %s%s", d.table.SpellPlace(bad.Place), bad.Problem, advice))
}

// errImpassable ends a lenient pass at a fatal row or a doubt. The strict pass will meet that row again, and fail or start over.
var errImpassable = errors.New("the input cannot be read further")

// lenientPass is a reading that only gathers facts, so it leaves out the bad rows. It has to be given to runLeniently.
func (d *driver) lenientPass(p *attemptPlan, read table.ReadPlan, directories []series.Directory) exec.Pass {
	pass := d.newPass(p, read, directories)
	pass.Grouping.SkipBad = true
	pass.Stamping.Lenient = true
	pass.CheckBadRows = func(b *table.Batch) error {
		for _, bad := range b.Bad {
			if bad.Doubt != nil || bad.Fatal {
				return errImpassable
			}
		}
		return nil
	}
	return pass
}

// runLeniently makes a pass. A fault in a row ends the pass early, but is not returned: the strict pass will report that fault.
func runLeniently(pass exec.Pass, visit exec.Visitor) error {
	err := pass.Run(visit)
	if _, isRowFault := errors.AsType[*table.RowError](err); isRowFault || errors.Is(err, errImpassable) {
		return nil
	}
	return err
}
