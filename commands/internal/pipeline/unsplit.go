package pipeline

import (
	"slices"

	"tsthin/internal/table"
)

// needsUnsplitLineGuard reports whether skipping a line that cannot be split into cells could make later times wrong.
// Under --rate, a row's time follows from the number of earlier rows in its series. With --by, such a line has no known series.
func (d *driver) needsUnsplitLineGuard(p *attemptPlan) bool {
	if p.ReportsBadRows {
		return false // Such a job must see all bad rows, and writes no times.
	}
	hasRate := d.stamping(p.read).Cadence != nil
	return hasRate && len(p.read.Keys) > 0 && d.options.SkipBad
}

// unsplitLineGuard makes a line that cannot be split into cells fatal, unless no row follows it.
type unsplitLineGuard struct {
	line *table.BadRow // the first line that could not be split; nil until there is one
}

// trim takes the batches in input order. If a row follows an unsplit line, it ends the batch with that line, as a fatal one.
func (g *unsplitLineGuard) trim(b *table.Batch) {
	var rowsBeforeLine int32
	if g.line == nil {
		at := slices.IndexFunc(b.Bad, isSkippableUnsplitLine)
		if at < 0 {
			return
		}
		g.line = new(b.Bad[at])
		rowsBeforeLine = g.line.Row // Under --rate, the grouper has dropped none of them.
	}
	if b.Len <= int(rowsBeforeLine) {
		return
	}
	const why = "; it cannot be skipped, since --rate must know its series of --by to time the later rows"
	b.EndAt(table.BadRow{Row: rowsBeforeLine, Place: g.line.Place, Problem: g.line.Problem + why, Unsplit: true, Fatal: true})
}

// isSkippableUnsplitLine is false for a fatal row and for a doubt, which end the pass with errors of their own.
func isSkippableUnsplitLine(bad table.BadRow) bool {
	return bad.Unsplit && !bad.Fatal && bad.Doubt == nil
}
