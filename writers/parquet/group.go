package parquet

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"tsthin/internal/parquetrow"
	"tsthin/writers/internal/encode"
)

// groupSize is the bytes of levels and values that make a row group. It is the same under every budget, so that the file is too.
const groupSize = 12 << 20

// group is the rows of a row group, leaf by leaf. Its buffers are used again for later row groups.
// One goroutine fills it and calls startEncoding. Nobody may touch it from then until wait returns.
type group struct {
	chunks []*chunk
	rows   int64
	size   int
	moved  bool // some row up to its last is not where the sole input's range has it

	encoded  []*chunk // those that the file gets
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
	held := 0
	for _, c := range g.chunks {
		c.Reset()
		held += cap(c.Plain)
	}
	g.rows = 0
	g.size = 0
	if held <= 2*groupSize {
		f.spareGroups = append(f.spareGroups, g)
	}
}

func (g *group) isFull() bool { return g.size >= groupSize }

// addRecords takes records apart into the chunks.
func (g *group) addRecords(rows encode.Encoded) {
	records := rows.Bytes()
	for range rows.Len() {
		for _, c := range g.chunks {
			records = c.Take(records)
		}
	}
	g.rows += int64(rows.Len())
}

// addColumns copies some of the rows that follow the offsets, until the group is full.
// It moves the offsets past those rows, and returns how many they are.
func (g *group) addColumns(columns []parquetrow.Column, offsets []parquetrow.Offset, rows int) int {
	ends := make([]parquetrow.Offset, len(columns))
	size := g.size
	for i := range columns {
		ends[i] = columns[i].End()
		size += columns[i].SizeBetween(offsets[i], ends[i])
	}
	if size >= groupSize {
		// The group has to end with the same row however the rows come in pieces.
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
	if g.size < telltaleSize && size >= telltaleSize {
		g.reserve(size)
	}
	g.size = size
	g.rows += int64(rows)
	return rows
}

// telltaleSize is that of enough rows to tell how large each chunk of a row group will be.
const telltaleSize = groupSize / 16

// reserve gives each chunk room for a whole row group that is like the rows so far, which have the given size.
// Growing step by step would copy them several times, while all other rows wait for their turn.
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

// startEncoding shares the chunks out among goroutines, for a file of at most limit bytes.
// Each goroutine waits for one of the encoders, whose number thus bounds the work of all groups together.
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

// wait waits for the encoding.
func (g *group) wait() error {
	g.encoding.Wait()
	return errors.Join(g.failures...)
}
