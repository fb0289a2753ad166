// Package text is what CSV and NDJSON share: cutting a stream into blocks of
// whole records, and converting columns of cells that lie in such a block.
package text

import (
	"bytes"
	"context"
	"io"

	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
)

const (
	// MaxRecord is the length of the longest record.
	MaxRecord = 64 << 20
	// TooLong is the problem of a longer one.
	TooLong = "a record is longer than the limit of 64 MiB"
	// Margin is how many bytes may be read before and after a block's records.
	Margin = 64
	// BlockSize leaves room in the second-level cache for the columns that a block becomes.
	BlockSize = 512 << 10

	probeSize = 64 << 10
	carryRoom = 4 << 10
)

// Cutter reads a source in blocks. Workers read at once, and then each hands
// the unfinished record at its block's end to the next.
type Cutter struct {
	ctx     context.Context
	source  *source.Source
	stream  *source.Stream
	lastEnd func(data []byte) int
	offset  int64
	skip    int64
	size    int
	skim    bool
	ended   bool
	carry   chan carry // from the latest block
}

type carry struct {
	data     []byte
	searched int  // this much of a long record is known to hold no end
	broken   bool // an earlier block failed
}

// NewCutter cuts what follows the first skip bytes. lastEnd returns the length of the whole records that data starts with.
func NewCutter(ctx context.Context, src *source.Source, skip int64, size int, request format.Request, lastEnd func([]byte) int) (*Cutter, error) {
	stream, err := src.Open(request.StopAtCap)
	if err != nil {
		return nil, err
	}
	if request.Probe {
		size = min(size, probeSize)
	}
	c := &Cutter{ctx: ctx, source: src, stream: stream, lastEnd: lastEnd, offset: skip, skip: skip, size: size, skim: request.Skim}
	c.carry = make(chan carry, 1)
	c.carry <- carry{}
	return c, nil
}

// Err implements format.Cursor.
func (c *Cutter) Err() error { return nil }

// Close implements format.Cursor.
func (c *Cutter) Close() { c.stream.Close() }

// Chunk is the bytes of one block.
type Chunk struct {
	Data       []byte // the records lie from Start to End, within margins; the last ends with a line end
	Start, End int
	TooLong    bool // the record at End is past MaxRecord

	spare    []uint32
	cutter   *Cutter
	buffer   []byte
	offset   int64
	length   int
	last     bool
	adrift   bool // it starts within a record whose beginning was skipped
	err      error
	from, to chan carry
}

// Claim assigns the next block to chunk. A stream is read here, a plain file in Load.
func (c *Cutter) Claim(chunk *Chunk) error {
	if c.ended {
		return io.EOF
	}
	chunk.cutter, chunk.err, chunk.adrift = c, nil, false
	if at := c.stream.At; at != nil {
		if tail := at.Size() - int64(c.size); c.skim && c.offset > c.skip && c.offset < tail {
			c.offset, chunk.adrift = tail, true
		}
		chunk.offset, chunk.length = c.offset, int(min(int64(c.size), at.Size()-c.offset))
		chunk.buffer = table.Resize(chunk.buffer, carryRoom+chunk.length+Margin+1)
		c.offset += int64(chunk.length)
		c.ended = c.offset == at.Size()
	} else {
		chunk.buffer = table.Resize(chunk.buffer, carryRoom+c.size+Margin+1)
		chunk.length, chunk.err = c.readStream(chunk.buffer)
	}
	chunk.last, chunk.from, chunk.to = c.ended, c.carry, make(chan carry, 1)
	c.carry = chunk.to
	return nil
}

func (c *Cutter) readStream(buffer []byte) (length int, err error) {
	if _, err = io.CopyN(io.Discard, c.stream, c.skip); err == nil {
		c.skip = 0
		buffer, c.ended, err = c.source.ReadMore(c.stream, buffer[:carryRoom], carryRoom+c.size)
		length = len(buffer) - carryRoom
	}
	c.ended = c.ended || err != nil
	return length, err
}

// Load finds the chunk's whole records.
func (k *Chunk) Load() error {
	c := k.cutter
	k.Data, k.Start, k.End, k.TooLong = k.buffer, carryRoom, carryRoom+k.length, false
	if c.stream.At != nil && k.length > 0 {
		_, k.err = c.stream.At.ReadAt(k.Data[k.Start:k.End], k.offset)
	}
	var before carry
	select {
	case before = <-k.from:
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
	if before.broken || k.err != nil {
		k.to <- carry{broken: true}
		k.End = k.Start
		return k.err
	}
	k.to <- k.cut(before)
	return nil
}

func (k *Chunk) cut(before carry) (after carry) {
	if k.adrift {
		before = carry{}
		k.Start += bytes.IndexByte(k.Data[k.Start:k.End], '\n') + 1
	}
	k.prepend(before.data)
	data, whole := k.Data[k.Start:k.End], 0
	// A long record is searched again only when it has doubled, which keeps the work linear.
	searched := before.searched
	if k.cutter.source.Live || len(data) >= 2*searched || len(data) > MaxRecord || k.last {
		searched = len(data)
		if len(data) > MaxRecord && k.cutter.lastEnd(data[:MaxRecord+1]) == 0 {
			k.End, k.TooLong = k.Start, true
			return carry{broken: true}
		}
		if !k.last {
			whole = k.cutter.lastEnd(data)
		}
	}
	switch {
	case k.last:
		k.endLastRecord()
	case whole == 0 && k.Start == Margin && len(data) > carryRoom:
		// The next block appends to the same long buffer.
		after = carry{data: k.Data[:k.End], searched: searched}
		k.Data, k.Start, k.End = k.buffer, carryRoom, carryRoom
	default:
		after.data = append(make([]byte, Margin, Margin+len(data)-whole), data[whole:]...)
		k.End = k.Start + whole
	}
	clear(k.Data[k.End : k.End+Margin])
	return after
}

// endLastRecord gives the last record its line end, or leaves it out if it is still being written.
func (k *Chunk) endLastRecord() {
	data := k.Data[k.Start:k.End]
	whole := k.cutter.lastEnd(data)
	switch {
	case whole == len(data):
	case !k.cutter.source.TakesUnended():
		k.End = k.Start + whole
	case data[len(data)-1] != '\n':
		k.Data[k.End] = '\n'
		k.End++
	}
}

// prepend takes a carry, which starts with a margin.
func (k *Chunk) prepend(carried []byte) {
	if len(carried) <= carryRoom {
		k.Start -= copy(k.Data[k.Start-max(len(carried)-Margin, 0):], carried[min(len(carried), Margin):])
		return
	}
	var margin [Margin + 1]byte
	k.Data = append(append(carried, k.Data[k.Start:k.End]...), margin[:]...)
	k.Start, k.End = Margin, len(k.Data)-len(margin)
}

// Ahead implements format.Block.
func (k *Chunk) Ahead() func() { return nil }

// Column describes some of the chunk's cells.
func (k *Chunk) Column(bounds []uint32, stride, rows int) Column {
	return Column{Cells: simd.Cells{Data: k.Data, Bounds: bounds, Stride: stride}, Len: rows, spare: &k.spare}
}
