package lttb

import "tsthin/internal/table"

// gatheredBatch is a batch made of rows from other batches. It has their times and numbers in columns of its own, and no texts.
// Their records stay where they are, so it retains those batches until it is released itself. It is its own table.Source.
type gatheredBatch struct {
	table.Batch
	earliestPosition int64 // no row lies before it

	parts   []gatheredPart
	indexes []int32         // for each row, in the order in which they were added: its index in its part's rows
	copies  table.RowBuffer // the rows that came in no batch
	origins []origin        // for each of Rows
}

// gatheredPart is the rows of one call of add.
type gatheredPart struct {
	rows     *table.Rows
	from, to int // its entries in gatheredBatch.indexes
}

// origin is where a row came from.
type origin struct{ part, index int32 }

func (b *gatheredBatch) reset(columns int) {
	b.Source = b
	b.Rows.Batch = &b.Batch
	b.Numbers = table.Resize(b.Numbers, columns)
	b.Bytes = 0
	b.earliestPosition = table.NothingPending
	b.indexes = b.indexes[:0]
	b.copies.Reset(columns, 0)
}

// add notes some rows. Their cells are taken over only by fill.
func (b *gatheredBatch) add(rows *table.Rows, runs []table.Run) {
	part := gatheredPart{rows: rows, from: len(b.indexes)}
	if rows.IsWholeBatch() {
		b.addFromBatch(rows.Batch, runs)
	} else {
		part.rows = &b.copies.Rows
		b.addCopies(rows, runs)
	}
	part.to = len(b.indexes)
	b.parts = append(b.parts, part)
	b.Bytes += int64(part.to-part.from) * b.rowBytes()
}

// rowBytes estimates the memory of one row in the batch's own lists.
func (b *gatheredBatch) rowBytes() int64 {
	const withoutCells, forEachCell = 24, 8
	return int64(withoutCells + forEachCell*len(b.Numbers))
}

func (b *gatheredBatch) addFromBatch(batch *table.Batch, runs []table.Run) {
	batch.Retain()
	b.Bytes += batch.Bytes
	b.earliestPosition = min(b.earliestPosition, batch.FirstPosition())
	for _, run := range runs {
		for i := run.From; i < run.To; i++ {
			b.indexes = append(b.indexes, i)
		}
	}
}

func (b *gatheredBatch) addCopies(rows *table.Rows, runs []table.Run) {
	rowsBefore := b.copies.Len
	recordBytesBefore := len(b.copies.Records)
	for _, run := range runs {
		b.copies.Append(rows, int(run.From), int(run.To))
	}
	for i := rowsBefore; i < b.copies.Len; i++ {
		b.indexes = append(b.indexes, int32(i))
		b.earliestPosition = min(b.earliestPosition, b.copies.Position(i))
	}
	b.Bytes += int64(len(b.copies.Records) - recordBytesBefore)
	b.Bytes += int64(b.copies.Len-rowsBefore) * b.rowBytes() // The copy takes about as much again as the batch's own lists.
}

// fill builds the columns. The i-th row that was added gets the index destinations[i].
func (b *gatheredBatch) fill(destinations []int32) {
	b.Len = len(destinations)
	for len(b.Index) < b.Len {
		b.Index = append(b.Index, int32(len(b.Index)))
	}
	b.Index = b.Index[:b.Len]
	b.origins = table.Resize(b.origins, b.Len)
	b.Times = table.Resize(b.Times, b.Len)
	// One column is filled at a time, so that the places being written to fit the processor's cache.
	for number, part := range b.parts {
		for i := part.from; i < part.to; i++ {
			b.origins[destinations[i]] = origin{part: int32(number), index: b.indexes[i]}
		}
	}
	for _, part := range b.parts {
		move(b.Times, destinations[part.from:part.to], part.rows.Times, b.indexes[part.from:part.to])
	}
	for column := range b.Numbers {
		b.fillNumbers(column, destinations)
	}
}

// move copies from[indexes[i]] to to[destinations[i]], for each i.
func move[T int64 | float64](to []T, destinations []int32, from []T, indexes []int32) {
	destinations = destinations[:len(indexes)]
	for i, index := range indexes {
		to[destinations[i]] = from[index]
	}
}

func (b *gatheredBatch) fillNumbers(column int, destinations []int32) {
	to := &b.Numbers[column]
	to.Reset(b.Len)
	for _, part := range b.parts {
		from := &part.rows.Numbers[column]
		to.HasNull = to.HasNull || from.HasNull
		if len(from.Residuals) == 0 {
			move(to.Floats, destinations[part.from:part.to], from.Floats, b.indexes[part.from:part.to])
			continue
		}
		for i := part.from; i < part.to; i++ {
			to.Set(int(destinations[i]), from.At(int(b.indexes[i])))
		}
	}
}

func (b *gatheredBatch) releaseParts() {
	for _, part := range b.parts {
		if part.rows.IsWholeBatch() {
			part.rows.Batch.Release()
		}
	}
	clear(b.parts)
	b.parts = b.parts[:0]
}

func (b *gatheredBatch) originOf(row int) (rows *table.Rows, i int) {
	from := b.origins[row]
	return b.parts[from.part].rows, int(from.index)
}

// Position implements table.Source.
func (b *gatheredBatch) Position(row int) int64 {
	rows, i := b.originOf(row)
	return rows.Position(i)
}

// Place implements table.Source.
func (b *gatheredBatch) Place(row int) table.Place {
	rows, i := b.originOf(row)
	return rows.Place(i)
}

// AppendRecord implements table.Source.
func (b *gatheredBatch) AppendRecord(dst []byte, row int) []byte {
	rows, i := b.originOf(row)
	return rows.AppendRecord(dst, i)
}

// Err implements table.Source. Only a reader that decodes few records can fail to give one, and LTTB uses no such reader.
func (b *gatheredBatch) Err() error { return nil }
