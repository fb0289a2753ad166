package readers

import (
	"cmp"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// sequencer does the work that depends on all earlier batches: it numbers rows and lines, and feeds the consumer.
// It handles one batch at a time, so it needs no lock.
type sequencer struct {
	table   *Table
	spec    *scanSpec
	cursors *openCursors
	consume func(*blockBatch) error

	cursor       *sharedCursor             // the file of the latest batch
	nextLine     int64                     // the line at which that file's next block starts
	nextPosition int64                     // the position of the next row, counted across all files
	newKinds     map[string]table.CellKind // for each column that the schema lacks, the kind that was last reported
}

// take handles a batch in its turn. An error ends the scan.
func (s *sequencer) take(b *blockBatch) error {
	if b.cursor == nil {
		return b.err // The input has ended, or a file could not be opened.
	}
	if b.cursor != s.cursor {
		s.startFile(b.cursor)
	}
	b.firstPosition = s.nextPosition
	b.firstLine = s.nextLine
	if b.err != nil {
		return s.withLineNumber(b.err, b)
	}
	s.nextPosition += int64(b.block.Len())
	s.nextLine += b.block.Lines()
	locateBadRows(b)
	if err := s.listNewColumns(b); err != nil {
		return err
	}
	return s.handOver(b)
}

// startFile moves on to the next file. All batches of the previous one have had their turns, so that file can be closed.
func (s *sequencer) startFile(cursor *sharedCursor) {
	if s.cursor != nil {
		s.cursors.release(s.cursor)
	}
	s.cursor = cursor
	s.nextLine = cursor.FirstLine()
}

// withLineNumber adds the number of the block's first line to an error about its content.
func (s *sequencer) withLineNumber(err error, b *blockBatch) error {
	if fault.KindOf(err) != fault.KindData || !s.table.dataset.format.hasLines {
		return err
	}
	return fmt.Errorf("%s: at or after this line, %w", s.table.SpellPlace(b.placeOfLine(0)), err)
}

// locateBadRows gives the bad rows their lines in the file. The worker knew only their lines within the block.
func locateBadRows(b *blockBatch) {
	for i := range b.Bad {
		bad := &b.Bad[i]
		bad.Place = b.placeOfLine(bad.Place.Line)
		if bad.Doubt != nil {
			bad.Doubt.Place = bad.Place
		}
	}
}

// listNewColumns sets b.newColumns, with their lines in the file. It fails if the table gets too many columns.
func (s *sequencer) listNewColumns(b *blockBatch) error {
	b.newColumns = b.newColumns[:0]
	for _, column := range b.block.NewColumns() {
		// A column is reported again only if its kind now tells more: a value after nulls, or a number after words.
		reportedKind, wasReported := s.newKinds[column.Name]
		if wasReported && !table.TellsMore(column.Kind, reportedKind) {
			continue
		}
		column.Place = b.placeOfLine(column.Place.Line)
		b.newColumns = append(b.newColumns, column)
		s.newKinds[column.Name] = column.Kind
		columnCount := s.table.dataset.knownColumnCount() + len(s.newKinds)
		if columnCount > table.MaxColumns {
			return fault.Data(s.table.SpellPlace(column.Place) + ": " + format.TooManyColumns)
		}
	}
	return nil
}

// handOver calls the consumer.
func (s *sequencer) handOver(b *blockBatch) error {
	b.Retain()
	defer b.Release() // This returns the batch to its pool, unless the consumer has retained it too.
	if s.spec.plan.FewRecords {
		b.holdCursor() // Its records may be read lazily, so the file must stay open.
	}
	consumerErr := s.consume(b)
	// A failure to read a record takes precedence, since it may be the cause of the consumer's error.
	if err := cmp.Or(b.cursor.Err(), consumerErr); err != nil {
		return err
	}
	// A fatal line, such as one with a quote that never closes, leaves the rest of the file unreadable.
	// A consumer that needs all rows has already returned an error for it.
	// One that only gathers facts, such as the probe, makes do with the rows so far.
	if slices.ContainsFunc(b.block.UnsplitLines(), func(bad table.BadRow) bool { return bad.Fatal }) {
		return table.ErrStop
	}
	return nil
}
