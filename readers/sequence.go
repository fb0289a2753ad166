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
// Only the batch whose turn it is uses it, so it needs no lock.
type sequencer struct {
	table   *Table
	spec    *scanSpec
	cursors *openCursors
	consume func(*blockBatch) error

	nextPosition int64                     // the position of the next row, counted across all files
	novelKinds   map[string]table.CellKind // for each column that the schema lacks, the kind that was last reported

	// These describe the file of the latest batch.
	cursor               *sharedCursor
	nextLine             int64 // the line at which the file's next block starts
	rowAfterRepeatedLine int64 // the position of the row below the latest repeat of the header or the units, or noPosition
}

// noPosition stands for no row.
const noPosition = -1

// take handles a batch in its turn. An error ends the scan.
func (s *sequencer) take(b *blockBatch) error {
	for _, cursor := range b.spentCursors {
		s.cursors.release(cursor)
	}
	if startsFile := b.cursor != nil && b.cursor != s.cursor; startsFile {
		s.cursor = b.cursor
		s.nextLine = b.cursor.FirstLine()
		s.rowAfterRepeatedLine = noPosition
	}
	b.firstPosition = s.nextPosition
	b.firstLine = s.nextLine
	if b.err != nil {
		return s.locateFailure(b)
	}
	s.nextPosition += int64(b.block.Len())
	s.nextLine += b.block.Lines()
	placeBadRows(b)
	if err := s.placeNovelties(b); err != nil {
		return err
	}
	if err := s.checkUnitRows(b); err != nil {
		return err
	}
	return s.handOver(b)
}

// locateFailure puts a line number into the error of a block that could not be cut or loaded.
func (s *sequencer) locateFailure(b *blockBatch) error {
	isFaultOfContent := b.cursor != nil && fault.KindOf(b.err) == fault.KindData // Without a cursor, no file was open.
	if !isFaultOfContent || !s.table.dataset.format.hasLines {
		return b.err
	}
	return fmt.Errorf("%s: at or after this line, %w", s.table.SpellPlace(b.placeOfLine(0)), b.err)
}

// handOver calls the consumer. The batch goes back to its pool after that, or, if the consumer retains it, once it is released.
func (s *sequencer) handOver(b *blockBatch) error {
	// Some lines, such as one with a quote that never closes, leave the rest of the file unreadable. The block marks them Fatal.
	endsReading := slices.ContainsFunc(b.block.Faults(), func(bad table.BadRow) bool { return bad.Fatal })
	// With FewRecords, a record may be read from the file only when it is asked for, so the file must outlive the batch.
	if s.spec.plan.FewRecords {
		b.cursor.retain() // batchPool.recycle releases it.
	}
	b.Retain()
	defer b.Release()
	err := s.consume(b)
	if err == nil && endsReading {
		// The scan ends without an error, since reporting that line is the consumer's job.
		err = table.ErrStop
	}
	// A failure to read a record comes first, since it may be the cause of the consumer's error.
	return cmp.Or(b.cursor.Err(), err)
}

// placeBadRows turns the line numbers of a batch's bad rows from offsets in the block into lines of the file.
func placeBadRows(b *blockBatch) {
	for i := range b.Bad {
		bad := &b.Bad[i]
		bad.Place = b.placeOfLine(bad.Place.Line)
		if bad.Doubt != nil {
			bad.Doubt.Place = bad.Place
		}
	}
}

// placeNovelties handles b.Novel, the columns that the schema lacks. It drops the entries that earlier batches have
// reported, and turns the line numbers of the rest into lines of the file. It fails if there are too many columns.
func (s *sequencer) placeNovelties(b *blockBatch) error {
	b.Novel = slices.DeleteFunc(b.Novel, func(novelty table.Novelty) bool {
		kind, seen := s.novelKinds[novelty.Name]
		// A column is reported again if it had only nulls and now has a value, or if it now has its first number.
		// A job on all numeric columns needs to hear of that number, though it ignored the earlier report.
		tellsMore := kind != novelty.Kind && (kind == table.Null || novelty.Kind == table.Number)
		return seen && !tellsMore
	})
	for i := range b.Novel {
		novelty := &b.Novel[i]
		novelty.Place = b.placeOfLine(novelty.Place.Line)
		s.novelKinds[novelty.Name] = novelty.Kind
		columnCount := len(s.novelKinds) + s.table.dataset.format.jsonKeys.Len()
		if columnCount > table.MaxColumns {
			return fault.Data(s.table.SpellPlace(novelty.Place) + ": " + format.TooManyColumns)
		}
	}
	return nil
}

// checkUnitRows raises a doubt if a line that was dropped as a row of units proves to be data.
//
// In a file that starts like this, the second line is taken for units:
//
//	time,level
//	unknown,low
//	0,1.5
//
// A block drops every later line that equals the header or the line of units, and lists them as its Repeats.
// That is right where files were concatenated: each file then brings its own header, with up to three lines of units
// directly below. So a repeated line of units must directly follow another repeated line.
// If it turns up anywhere else, "unknown,low" was an ordinary row all along.
func (s *sequencer) checkUnitRows(b *blockBatch) error {
	// A search never returns a DoubtError. A skim reads only the ends of a file, so it may have missed the repeated header.
	if s.spec.isSearch || s.spec.plan.Skim {
		return nil
	}
	for _, repeat := range b.block.Repeats() {
		// Repeated lines have no position of their own. Two are adjacent if the same data row follows both, even across blocks.
		rowBelow := b.Position(repeat.Row)
		followsRepeat := rowBelow == s.rowAfterRepeatedLine
		if repeat.IsUnits && !followsRepeat {
			return &table.DoubtError{Topic: table.UnitRow, Place: b.placeOfLine(repeat.Line), Value: repeat.Text}
		}
		s.rowAfterRepeatedLine = rowBelow
	}
	return nil
}
