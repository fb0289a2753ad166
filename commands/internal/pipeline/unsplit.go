package pipeline

import (
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// unsplitLineGuard serves --rate with --by, where a row's time follows from the number of earlier rows in its series.
// If a line cannot be split into cells, its series is unknown, so every later time could be wrong.
// Such a line may therefore be skipped only at the very end of the input.
type unsplitLineGuard struct {
	spellPlace func(table.Place) string
	line       *table.BadRow // the first line that could not be split; nil until there is one
}

// check takes the batches in input order, and fails if a row follows an unsplit line.
func (g *unsplitLineGuard) check(b *table.Batch) error {
	rowsBeforeLine := 0
	if g.line == nil {
		at := slices.IndexFunc(b.Bad, isSkippableUnsplitLine)
		if at < 0 {
			return nil
		}
		g.line = new(b.Bad[at])
		rowsBeforeLine = int(g.line.Row) // Under --rate, the grouper has dropped none of them.
	}
	if b.Len <= rowsBeforeLine {
		return nil
	}
	const problem = "%s: %s; it cannot be skipped, since --rate must know its series of --by to time the later rows"
	return fault.Data(fmt.Sprintf(problem, g.spellPlace(g.line.Place), g.line.Problem))
}

// isSkippableUnsplitLine is false for a fatal row and for a doubt, which end the pass with errors of their own.
func isSkippableUnsplitLine(bad table.BadRow) bool {
	return bad.Unsplit && !bad.Fatal && bad.Doubt == nil
}
