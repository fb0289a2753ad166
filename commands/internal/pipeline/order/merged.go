package order

import "tsthin/internal/table"

// mergedBatch is punctual rows of an input's batch with late rows among them. It is its own table.Source.
// The punctual rows' texts and records stay in the input's batch, which it retains.
type mergedBatch struct {
	table.Batch
	input    *table.Batch
	punctual []table.Run
	late     unpacked

	firstPosition int64
	origins       []int32 // for each row: its row in the input's source, or ^i for the i-th late row
}

// fill merges the rows by time. Of equal times the punctual row came first, or the other would not be late.
func (b *mergedBatch) fill() {
	b.reset()
	next := 0
	for _, run := range b.punctual {
		for run.Len() > 0 {
			first := next
			for next < b.late.Len && b.late.Times[next] < b.input.Times[run.From] {
				next++
			}
			b.appendLate(first, next)
			end := run.To
			if next < b.late.Len {
				end = firstAfter(b.input.Times, run, b.late.Times[next])
			}
			b.appendPunctual(int(run.From), int(end))
			run.From = end
		}
	}
	b.appendLate(next, b.late.Len)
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

func shareBases(columns, like []table.Texts) []table.Texts {
	columns = table.Resize(columns, len(like))
	for c := range columns {
		columns[c].Reset(0, like[c].Base)
		columns[c].IsDictionary = like[c].IsDictionary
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
	// Keys go by the source's rows, some of which may have been dropped.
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

// origin returns where a row's record is.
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
	source, own := b.origin(row)
	return source.Place(own)
}

// AppendRecord implements table.Source.
func (b *mergedBatch) AppendRecord(dst []byte, row int) []byte {
	source, own := b.origin(row)
	return source.AppendRecord(dst, own)
}

// Err implements table.Source.
func (b *mergedBatch) Err() error { return b.input.Source.Err() }
