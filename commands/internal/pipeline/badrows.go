package pipeline

import (
	"errors"
	"fmt"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Passes deal with bad rows in one of three ways:
//
//	pass          | at an ordinary bad row                      | at a fatal row or a row in doubt
//	strictPass    | fails, or under --on-bad-row skip counts it | fails
//	neighbourPass | leaves it out                               | fails
//	runLeniently  | leaves it out                               | stops early, without an error
//
// A pass that fails at a doubt makes the job start over.

// SkippedRows is the bad rows that a pass has dropped.
type SkippedRows struct {
	Count int64
	First []table.BadRow // the first few, in input order
}

func (s *SkippedRows) add(bad table.BadRow) {
	const maxListed = 16
	s.Count++
	if len(s.First) < maxListed {
		s.First = append(s.First, bad)
	}
}

// strictPass returns a reading of all rows that the job works on, and the tally that it fills as it runs.
func (d *driver) strictPass(p *attemptPlan, read table.ReadPlan, directories []series.Directory) (exec.Pass, *SkippedRows) {
	pass := d.newPass(p, read, directories)
	check := d.newBadRowCheck(pass.Grouping)
	pass.CheckBadRows = check.take
	if d.needsUnsplitLineGuard(p) {
		pass.TrimBatch = new(unsplitLineGuard).trim
	}
	return pass, &check.skipped
}

// badRowCheck fails at the first bad row that the grouping cannot skip, and counts the others.
// It takes the batches in input order.
type badRowCheck struct {
	grouping   series.Grouping
	scope      Scope
	spellPlace func(table.Place) string
	skipped    SkippedRows
}

func (d *driver) newBadRowCheck(grouping series.Grouping) *badRowCheck {
	return &badRowCheck{grouping: grouping, scope: d.job.Scope, spellPlace: d.table.SpellPlace}
}

func (c *badRowCheck) take(b *table.Batch) error {
	for _, bad := range b.Bad {
		switch {
		case bad.Doubt != nil:
			return bad.Doubt
		case !c.grouping.CanSkip(bad):
			// If the input starts with nothing but bad rows, a flag is probably wrong, so skipping would be poor advice.
			startsAllBad := b.FirstPosition() == 0 && b.IsAllBad
			shouldSuggestSkipping := !startsAllBad
			advice := c.adviceFor(bad, shouldSuggestSkipping)
			return fault.Data(fmt.Sprintf("%s: %s%s", c.spellPlace(bad.Place), bad.Problem, advice))
		}
		c.skipped.add(bad)
	}
	return nil
}

// adviceFor returns the end of the message about a bad row.
func (c *badRowCheck) adviceFor(bad table.BadRow, shouldSuggestSkipping bool) string {
	// A job that takes every numeric column may have stumbled over one that the user does not want.
	mayBeInUnwantedColumn := bad.InValue && c.scope == NumericColumns
	switch {
	case bad.Fatal:
		return ""
	case bad.HasAdvice: // The row holds real data, and its Problem already says how to get that read.
		return " (--on-bad-row skip would lose the data in such rows)"
	case mayBeInUnwantedColumn && shouldSuggestSkipping:
		return "; -y chooses the value columns, and --on-bad-row skip drops such rows"
	case mayBeInUnwantedColumn:
		return "; -y chooses the value columns"
	case shouldSuggestSkipping:
		return "; --on-bad-row skip drops such rows"
	}
	return ""
}

// skippingBadRows adapts a pass that only gathers facts.
// Such a pass leaves bad rows and unresolved folds for the main pass to report.
func skippingBadRows(pass exec.Pass) exec.Pass {
	pass.Grouping.SkipBad = true
	pass.Stamping.AllowsUnresolvedFolds = true
	return pass
}

var errCannotSkip = errors.New("a bad row cannot be skipped")

// runLeniently makes a pass whose findings may be incomplete, such as a guess. It leaves out the bad rows.
// At a row that is fatal, is in doubt or cannot be stamped, it stops early without an error.
func runLeniently(pass exec.Pass, visit exec.Visitor) error {
	pass = skippingBadRows(pass)
	pass.CheckBadRows = func(b *table.Batch) error {
		for _, bad := range b.Bad {
			if !pass.Grouping.CanSkip(bad) {
				return errCannotSkip
			}
		}
		return nil
	}
	err := pass.Run(visit)
	_, isStampingFault := errors.AsType[*series.StampError](err)
	if isStampingFault || errors.Is(err, errCannotSkip) {
		return nil
	}
	return err
}
