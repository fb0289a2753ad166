package readers

import (
	"cmp"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// sequencer does what needs the batches before: it numbers rows and lines, and feeds the consumer.
// Only the batch whose turn it is uses it, so it needs no lock.
type sequencer struct {
	table   *Table
	spec    *scanSpec
	cursors *openCursors
	consume func(*blockBatch) error

	cursor        *sharedCursor // of the latest batch
	position      int64         // of the next row
	line          int64         // at which the next block of that file starts
	isBelowHeader bool          // no row has come since a header was repeated
	novelKinds    map[string]table.CellKind
}

// take is the step of a batch's turn. An error ends the scan.
func (s *sequencer) take(b *blockBatch) error {
	for _, cursor := range b.finished {
		s.cursors.release(cursor)
	}
	if b.cursor != nil && b.cursor != s.cursor {
		s.cursor = b.cursor
		s.line = b.cursor.FirstLine()
		s.isBelowHeader = false
	}
	b.firstPosition = s.position
	b.firstLine = s.line
	if b.err != nil {
		return s.locateFailure(b)
	}
	s.position += int64(b.block.Len())
	s.line += b.block.Lines()
	placeBadRows(b)
	if err := s.placeNovelties(b); err != nil {
		return err
	}
	if err := s.checkUnitRows(b); err != nil {
		return err
	}
	return s.handOver(b)
}

// locateFailure adds the line to a fault in a block that could not be cut or loaded.
func (s *sequencer) locateFailure(b *blockBatch) error {
	if b.cursor == nil || fault.KindOf(b.err) != fault.KindData || !s.table.dataset.format.hasLines {
		return b.err
	}
	return fmt.Errorf("%s: at or after this line, %w", s.table.Where(b.placeOfLine(0)), b.err)
}

func (s *sequencer) handOver(b *blockBatch) error {
	hasFatalRow := slices.ContainsFunc(b.block.Faults(), func(bad table.BadRow) bool { return bad.Fatal })
	if s.spec.plan.Sparse {
		b.cursor.retain() // until the batch is back in its pool
	}
	b.Retain()
	defer b.Release()
	err := s.consume(b)
	if err == nil && hasFatalRow {
		err = table.ErrStop // A consumer that looks past bad rows cannot look past this one.
	}
	// A record that could not be read explains whatever the consumer made of it.
	return cmp.Or(b.cursor.Err(), err)
}

// placeBadRows makes their lines count from the file's start.
func placeBadRows(b *blockBatch) {
	for i := range b.Bad {
		bad := &b.Bad[i]
		bad.Place = b.placeOfLine(bad.Place.Line)
		if bad.Doubt != nil {
			bad.Doubt.Place = bad.Place
		}
	}
}

// placeNovelties makes the lines of the columns that the schema lacks count from the file's start.
// It drops those that tell nothing new.
func (s *sequencer) placeNovelties(b *blockBatch) error {
	b.Novel = slices.DeleteFunc(b.Novel, func(novelty table.Novelty) bool {
		kind, seen := s.novelKinds[novelty.Name]
		// Any kind says more of a column than null, and a number says more than any other.
		tellsMore := kind != novelty.Kind && (kind == table.Null || novelty.Kind == table.Number)
		return seen && !tellsMore
	})
	for i := range b.Novel {
		novelty := &b.Novel[i]
		novelty.Place = b.placeOfLine(novelty.Place.Line)
		s.novelKinds[novelty.Name] = novelty.Kind
		if len(s.novelKinds)+s.table.dataset.format.keys.Len() > table.MaxColumns {
			return fault.Data(s.table.Where(novelty.Place) + ": " + format.TooManyColumns)
		}
	}
	return nil
}

// checkUnitRows doubts a unit row that comes again anywhere but right below a header, for then it was a row of data.
func (s *sequencer) checkUnitRows(b *blockBatch) error {
	if s.spec.isSearch || s.spec.plan.Skim {
		return nil
	}
	rowsBeforeRepeat := 0
	for _, repeat := range b.block.Repeats() {
		followsHeader := s.isBelowHeader && repeat.Row == rowsBeforeRepeat
		if repeat.IsUnits && !followsHeader {
			return &table.DoubtError{Topic: table.UnitRow, Place: b.placeOfLine(repeat.Line), Value: repeat.Text}
		}
		s.isBelowHeader = true
		rowsBeforeRepeat = repeat.Row
	}
	if b.block.Len() != rowsBeforeRepeat {
		s.isBelowHeader = false
	}
	return nil
}
