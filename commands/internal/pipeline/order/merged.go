package order

import "tsthin/internal/table"

// mergedBatch holds punctual rows from a batch of the input, with late rows merged in. It is its own table.Source.
// The punctual rows' texts and records stay in the input's batch, which is retained until the merged batch is recycled.
type mergedBatch struct {
	table.Batch
	input    *table.Batch
	punctual []table.Run
	late     unpacked

	firstPosition int64
	origins       []int32 // for each row: its row in the input's source, or ^i for the i-th late row
}

// fill merges the rows by time. If a punctual and a late row have the same time, the punctual row goes first.
// That is their input order, since after the late row any row with that time would be late too.
func (b *mergedBatch) fill() {
	b.reset()
	nextLate := 0
	for _, run := range b.punctual {
		for run.Len() > 0 {
			first := nextLate
			for nextLate < b.late.Len && b.late.Times[nextLate] < b.input.Times[run.From] {
				nextLate++
			}
			b.appendLate(first, nextLate)
			end := run.To
			if nextLate < b.late.Len {
				end = firstAfter(b.input.Times, run, b.late.Times[nextLate])
			}
			b.appendPunctual(int(run.From), int(end))
			run.From = end
		}
	}
	b.appendLate(nextLate, b.late.Len)
	b.Len = len(b.origins)
	b.Index = table.Resize(b.Index, b.Len)
	for i := range b.Index {
		b.Index[i] = int32(i)
	}
}

func (b *mergedBatch) reset() {
	b.Source = b
	b.Rows.Batch = &b.Batch
	b.origins = b.origins[:0]
	b.Times = b.Times[:0]
	b.Numbers = table.Resize(b.Numbers, len(b.input.Numbers))
	for c := range b.Numbers {
		b.Numbers[c].Reset(0)
	}
	b.Texts = shareBases(b.Texts, b.input.Texts)
	b.Keys = shareBases(b.Keys, b.input.Keys)
}

// shareBases makes empty columns that share their bytes with the input's columns.
func shareBases(columns, input []table.Texts) []table.Texts {
	columns = table.Resize(columns, len(input))
	for c := range columns {
		columns[c].Reset(0, input[c].Base)
		columns[c].IsDictionary = input[c].IsDictionary
	}
	return columns
}

func (b *mergedBatch) appendPunctual(lo, hi int) {
	from := b.input
	b.origins = append(b.origins, from.Index[lo:hi]...)
	b.Times = append(b.Times, from.Times[lo:hi]...)
	for c := range b.Numbers {
		b.Numbers[c].AppendFrom(&from.Numbers[c], lo, hi)
	}
	for c := range b.Texts {
		b.Texts[c].ShareFrom(&from.Texts[c], lo, hi)
	}
	// Keys are indexed by the source's rows, some of which may have been dropped.
	rows := from.Index[lo:hi]
	hasGaps := int(rows[len(rows)-1]-rows[0]) >= len(rows)
	for c := range b.Keys {
		if !hasGaps {
			b.Keys[c].ShareFrom(&from.Keys[c], int(rows[0]), int(rows[0])+len(rows))
			continue
		}
		for _, row := range rows {
			b.Keys[c].ShareFrom(&from.Keys[c], int(row), int(row)+1)
		}
	}
}

func (b *mergedBatch) appendLate(lo, hi int) {
	from := &b.late
	b.Times = append(b.Times, from.Times[lo:hi]...)
	for c := range b.Numbers {
		b.Numbers[c].AppendFrom(&from.Numbers[c], lo, hi)
	}
	for i := lo; i < hi; i++ {
		b.origins = append(b.origins, ^int32(i))
		for c := range b.Texts {
			b.Texts[c].Push(from.Texts[c].At(i), from.Texts[c].IsNull(i))
		}
		for c := range b.Keys {
			b.Keys[c].Push(from.keys[c].At(i), from.keys[c].IsNull(i))
		}
	}
}

// origin returns the source that has a row's record, and the row's number in that source.
func (b *mergedBatch) origin(row int) (table.Source, int) {
	origin := b.origins[row]
	if origin < 0 {
		return &b.late, int(^origin)
	}
	return b.input.Source, int(origin)
}

// Position implements table.Source.
func (b *mergedBatch) Position(row int) int64 { return b.firstPosition + int64(row) }

// Place implements table.Source.
func (b *mergedBatch) Place(row int) table.Place {
	source, sourceRow := b.origin(row)
	return source.Place(sourceRow)
}

// AppendRecord implements table.Source.
func (b *mergedBatch) AppendRecord(dst []byte, row int) []byte {
	source, sourceRow := b.origin(row)
	return source.AppendRecord(dst, sourceRow)
}

// Err implements table.Source.
func (b *mergedBatch) Err() error { return b.input.Source.Err() }
