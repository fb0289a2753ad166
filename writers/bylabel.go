package writers

import (
	"context"

	"tsthin/internal/spill"
)

// labelSorter groups encoded rows by label, on disk if they do not fit in memory.
type labelSorter struct {
	sorter *spill.Sorter
}

func newLabelSorter(ctx context.Context, options Options) *labelSorter {
	return &labelSorter{sorter: spill.NewSorter(ctx, options.Budget, options.Budget.Limit/4)}
}

// add copies a row and files it under the number of its label.
func (s *labelSorter) add(label int64, row []byte) error {
	s.sorter.Add(spill.Key{Major: label}, row)
	return s.sorter.Err()
}

// each visits all rows by label number, and the rows of a label in the order they were added.
// A row is valid only during its visit.
func (s *labelSorter) each(visit func(label int64, row []byte) error) error {
	return s.sorter.Each(func(key spill.Key, row []byte) error { return visit(key.Major, row) })
}

func (s *labelSorter) close() { s.sorter.Close() }
