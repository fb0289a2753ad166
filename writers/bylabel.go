package writers

import (
	"context"

	"tsthin/internal/spill"
)

// labelSorter groups encoded rows by label, on disk if they do not fit in memory.
type labelSorter struct {
	sorter  *spill.Sorter
	builder spill.Builder
}

// segmentSize is how many bytes of rows are sorted at a time.
const segmentSize = 1 << 20

func newLabelSorter(ctx context.Context, options Options) *labelSorter {
	sorter := spill.NewSorter(ctx,
		spill.SorterOptions{Budget: options.Budget, Ceiling: options.Budget.Limit / 4, Threads: options.Threads})
	return &labelSorter{sorter: sorter}
}

// add stores a copy of a row. label is the number that a labelTable has given to the row's label.
func (s *labelSorter) add(label int64, row []byte) error {
	s.builder.Add(spill.Key{Major: label}, row)
	if s.builder.Size() < segmentSize {
		return nil
	}
	return s.sorter.Add(s.builder.Segment())
}

// each visits all rows by label number, and the rows of a label in the order they were added.
// A row is valid only during its visit.
func (s *labelSorter) each(visit func(label int64, row []byte) error) error {
	if err := s.sorter.Add(s.builder.Segment()); err != nil {
		return err
	}
	var records spill.Records
	for _, stretch := range s.sorter.Stretches() {
		if err := stretch.Read(&records); err != nil {
			return err
		}
		for i := range records.Len() {
			key, row := records.At(i)
			if err := visit(key.Major, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *labelSorter) close() { s.sorter.Close() }
