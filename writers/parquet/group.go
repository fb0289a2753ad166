package parquet

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"tsthin/internal/parquetrow"
	"tsthin/writers/internal/encode"
)

// groupSize is the size of a full row group, in bytes of levels and values before encoding.
// It does not depend on the memory budget, so that the output does not either.
const groupSize = 12 << 20

// group is the rows of a row group, leaf by leaf. Its buffers are used again for later row groups.
// One goroutine fills it and calls startEncoding. Nobody may touch it from then until wait returns.
type group struct {
	chunks []*chunk
	rows   int64
	size   int  // the bytes of levels and values that addColumns has added
	moved  bool // what file.moved will be once this group is written

	encoded  []*chunk // the chunks that go into the file; see writtenChunks
	failures []error  // by chunk
	encoding sync.WaitGroup
}

// newGroup returns an empty group, which is a spare one if there is any.
func (f *Format) newGroup() *group {
	if n := len(f.spareGroups); n > 0 {
		g := f.spareGroups[n-1]
		f.spareGroups = f.spareGroups[:n-1]
		return g
	}
	g := new(group)
	for _, l := range f.leaves {
		g.chunks = append(g.chunks, newChunk(l))
	}
	return g
}

// recycle keeps a group as a spare, unless a very long row has swollen its buffers.
func (f *Format) recycle(g *group) {
	capacity := 0
	for _, c := range g.chunks {
		c.Reset()
		capacity += cap(c.Plain)
	}
	g.rows = 0
	g.size = 0
	if capacity <= 2*groupSize {
		f.spareGroups = append(f.spareGroups, g)
	}
}

func (g *group) isFull() bool { return g.size >= groupSize }

// addRecords takes records apart into the chunks.
func (g *group) addRecords(rows encode.Encoded) {
	records := rows.Bytes()
	for range rows.Len() {
		for _, c := range g.chunks {
			records = c.AppendFromRecord(records)
		}
	}
	g.rows += int64(rows.Len())
}

// addColumns copies rows from columns into the group, until none are left or the group is full. The rows start at offsets,
// and rowsLeft is their number. It moves the offsets past the copied rows, and returns how many it copied.
func (g *group) addColumns(columns []parquetrow.Column, offsets []parquetrow.Offset, rowsLeft int) int {
	rows := rowsLeft
	ends := make([]parquetrow.Offset, len(columns))
	size := g.size
	for i := range columns {
		ends[i] = columns[i].End()
		size += columns[i].SizeBetween(offsets[i], ends[i])
	}
	if size >= groupSize {
		// The group ends with the very row that fills it, so that the file does not depend on how the rows were batched.
		copy(ends, offsets)
		size = g.size
		for rows = 0; size < groupSize; rows++ {
			for i := range columns {
				next := columns[i].SkipRow(ends[i])
				size += columns[i].SizeBetween(ends[i], next)
				ends[i] = next
			}
		}
	}
	for i, c := range g.chunks {
		c.Append(&columns[i], offsets[i], ends[i])
	}
	copy(offsets, ends)
	if g.size < reserveThreshold && size >= reserveThreshold {
		g.reserve(size)
	}
	g.size = size
	g.rows += int64(rows)
	return rows
}

// reserveThreshold is the size at which a group has enough rows to predict the final size of each chunk.
const reserveThreshold = groupSize / 16

// reserve grows each chunk to its expected size in a full group, extrapolating from the group's present size.
// Growing step by step would copy the rows several times, in a serial step that holds up all later rows.
func (g *group) reserve(size int) {
	const margin = 1.05
	growth := max(margin*groupSize/float64(size)-1, 0)
	for _, c := range g.chunks {
		if cap(c.Plain) < int(growth*float64(len(c.Plain))) {
			c.Definitions = slices.Grow(c.Definitions, int(growth*float64(len(c.Definitions))))
			c.Plain = slices.Grow(c.Plain, int(growth*float64(len(c.Plain))))
		}
	}
}

// startEncoding starts goroutines that encode the chunks, for a file of at most limit bytes.
// Each goroutine first waits for an idle encoder, so the number of encoders limits the parallel work of all groups together.
func (g *group) startEncoding(chunks []*chunk, encoders chan *chunkEncoder, limit int64) {
	g.encoded = chunks
	g.failures = make([]error, len(chunks))
	var claimed atomic.Int64
	for range min(cap(encoders), len(chunks)) {
		g.encoding.Go(func() {
			w := <-encoders
			for i := int(claimed.Add(1)) - 1; i < len(chunks); i = int(claimed.Add(1)) - 1 {
				g.failures[i] = w.encode(chunks[i], limit)
			}
			w.release()
		})
	}
}

// wait returns once the chunks are encoded.
func (g *group) wait() error {
	g.encoding.Wait()
	return errors.Join(g.failures...)
}
