package exec

import (
	"errors"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// A reducer may be done before the input ends, as under sample --first. Faults in the rows after the last one
// that it has used do not count, even if they are in the same batch.
//
// Usually the reading then stops at once. But a used row may be a fold, whose time only later rows can resolve.
// The lane then goes on stamping rows, without visiting them, until that has happened.

// hasUsed reports whether the visitor has used the row at a position. While it is not done, every row counts as used.
func (l *lane) hasUsed(position int64) bool { return l.done == nil || position <= l.done.LastUsed }

// needsLaterRows reports whether the reading has to go on, although the visitor is done.
func (l *lane) needsLaterRows() bool { return l.unresolvedFold() != nil }

// faultThatStillCounts returns stampErr if it still counts, and otherwise nil.
func (l *lane) faultThatStillCounts(stampErr error) error {
	fault, isFault := errors.AsType[*series.StampError](stampErr)
	isInUsedRow := isFault && l.hasUsed(fault.Row.Position)
	// Stamping cannot go on past a fault. So while a fold still needs later rows, any fault counts.
	if isInUsedRow || l.needsLaterRows() {
		return stampErr
	}
	return nil
}

// badRowsThatStillCount returns only the bad rows that lie among the used rows, or keep a used fold from being resolved.
func (l *lane) badRowsThatStillCount(b *table.Batch, grouping *series.Grouping) []table.BadRow {
	needsLaterRows := l.needsLaterRows()
	var relevant []table.BadRow
	for _, bad := range b.Bad {
		isAmongUsedRows := l.hasUsed(b.Source.Position(int(bad.Row)))
		keepsFoldUnresolved := needsLaterRows && !grouping.CanSkip(bad)
		if isAmongUsedRows || keepsFoldUnresolved {
			relevant = append(relevant, bad)
		}
	}
	return relevant
}

// tryToStop is called once the visitor is done. It drops from b.Bad the rows that no longer count, and checks the rest.
// If they pass, it returns table.ErrStop, or nil while a fold still needs later rows.
func (p *Pass) tryToStop(l *lane, b *table.Batch) error {
	b.Bad = l.badRowsThatStillCount(b, &p.Grouping)
	if err := p.checkBadRows(b); err != nil {
		return err
	}
	if l.needsLaterRows() {
		return nil
	}
	return table.ErrStop
}
