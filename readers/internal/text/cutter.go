package text

import (
	"bytes"
	"context"
	"io"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
)

const (
	// Margin is how many bytes before and after a block's records may safely be read. The margin after them is all zeros.
	Margin = 64
	// BlockSize is the default size of a block. It leaves room in the second-level cache for the block's converted columns.
	BlockSize = 512 << 10

	// maxLinesPerBlock is a rough limit for blocks of short lines, whose converted columns take more room than their text.
	maxLinesPerBlock = 16 << 10
	// probeBlockSize is the size of the blocks of a pass that reads only the first rows.
	probeBlockSize = 64 << 10
	// carryRoom is the room in front of a block's own bytes, for a margin and a carry of the usual length.
	carryRoom = 4 << 10
	// tailRoom is the room behind a block's own bytes, for a missing last line end and a margin.
	tailRoom = 1 + Margin
)

// Framing is how a format's records lie in a source.
type Framing struct {
	Skip       int64 // the bytes before the first record
	BlockSize  int
	LineLength int // roughly; zero if it is not known
	// WholeRecords returns the length of the whole records that data starts with. It is called by many goroutines.
	WholeRecords func(data []byte) int
	// Quote is the byte that can hide a line end: in data without it, WholeRecords equals WholeLines. Zero means unknown.
	Quote byte
	// IsArray says that the records are the elements of a JSON array. WholeRecords is then not used.
	IsArray bool
}

// countRecords estimates the number of records in data.
func (f *Framing) countRecords(data []byte) int {
	if f.IsArray {
		return bytes.Count(data, []byte("{"))
	}
	return countLines(data)
}

func (f *Framing) lacksQuotes(data []byte) bool {
	return f.Quote != 0 && bytes.IndexByte(data, f.Quote) < 0
}

// WholeLines returns the length of the whole lines that data starts with. LF, CRLF and CR all end a line,
// but a CR at the very end does not count, since its LF may be yet to come.
func WholeLines(data []byte) int {
	end := len(bytes.TrimSuffix(data, []byte("\r")))
	for end > 0 && data[end-1] != '\n' && data[end-1] != '\r' {
		end--
	}
	return end
}

// RecordLength returns roughly how long the records of head are.
func (f *Framing) RecordLength(head []byte) int { return len(head)/(f.countRecords(head)+1) + 1 }

// LineLength returns roughly how long the lines of head are.
func LineLength(head []byte) int { return len(head)/(countLines(head)+1) + 1 }

// countLines estimates the number of lines in data. It assumes that all lines have the same kind of line end.
func countLines(data []byte) int {
	if feeds := bytes.Count(data, []byte("\n")); feeds > 0 {
		return feeds
	}
	return bytes.Count(data, []byte("\r"))
}

// Cutter reads a source in blocks. Calls of Claim must not overlap, but blocks may load meanwhile.
type Cutter struct {
	// Blocks read these as they load, so they never change.
	ctx         context.Context
	source      *source.Source
	stream      *source.Stream
	framing     Framing
	limit       RecordLimit
	skim        bool
	roundsTimes bool

	// Only Claim uses these.
	offset      int64 // of the next block; used only if the stream can be read at offsets
	bytesToSkip int64 // before the first record; used only if the stream is read in sequence
	ended       bool
	nextCarry   chan carry // from the latest block to the one that is claimed next
}

// NewCutter opens a source for one pass.
func NewCutter(ctx context.Context, src *source.Source, framing Framing, request format.Request) (*Cutter, error) {
	stream, err := src.Open(request.StopsAtCopyLimit)
	if err != nil {
		return nil, err
	}
	if readsOnlyAPart := request.Probe || request.Skim && stream.At != nil; !readsOnlyAPart {
		stream.ExpectAll()
	}
	if request.Probe {
		framing.BlockSize = min(framing.BlockSize, probeBlockSize)
	} else if framing.LineLength > 0 && !request.Skim {
		framing.BlockSize = min(framing.BlockSize, framing.LineLength*maxLinesPerBlock)
	}
	first := make(chan carry, 1)
	first <- carry{}
	return &Cutter{
		ctx:         ctx,
		source:      src,
		stream:      stream,
		framing:     framing,
		limit:       RecordLimitOf(src),
		skim:        request.Skim,
		roundsTimes: request.RoundsTimes,
		offset:      framing.Skip,
		bytesToSkip: framing.Skip,
		nextCarry:   first,
	}, nil
}

// Err implements format.Cursor. A block of text holds its records, so copying one cannot fail.
func (c *Cutter) Err() error { return nil }

// Close implements format.Cursor.
func (c *Cutter) Close() { c.stream.Close() }

// Claim assigns the next bytes to block, or returns io.EOF. A failure to read them is reported by Block.Load.
// Nobody may still be using the block's earlier Data.
func (c *Cutter) Claim(block *Block) error {
	if c.ended {
		return io.EOF
	}
	block.cutter = c
	block.roundsTimes = c.roundsTimes
	block.isLoaded = false
	if c.stream.At != nil {
		block.claim = c.claimRange()
	} else {
		block.buffer = table.Resize(block.buffer, carryRoom+c.framing.BlockSize+tailRoom)
		block.claim = c.readNext(block.buffer)
	}
	c.ended = block.claim.stop == source.Ended || block.claim.err != nil
	block.carryIn = c.nextCarry
	block.carryOut = make(chan carry, 1)
	c.nextCarry = block.carryOut
	return nil
}

// claim is the bytes that are assigned to a block.
type claim struct {
	length    int
	stop      source.Stop // why the claim ends where it does
	err       error       // from reading a stream in sequence
	isUnread  bool        // the block has yet to read the bytes, at offset
	offset    int64
	afterJump bool // a skim has left out the bytes before these, which may thus start within a record
}

// claimRange assigns a range of a plain file. It reads nothing, so that the workers can read in parallel.
func (c *Cutter) claimRange() claim {
	fileSize := c.stream.At.Size()
	blockSize := int64(c.framing.BlockSize)
	next := claim{isUnread: true, offset: c.offset}
	// A skim reads the first block and then the last.
	if last := fileSize - blockSize; c.skim && c.offset > c.framing.Skip && c.offset < last {
		next.offset = last
		next.afterJump = true
	}
	next.length = int(min(blockSize, fileSize-next.offset))
	c.offset = next.offset + int64(next.length)
	if c.offset == fileSize {
		next.stop = source.Ended
	}
	return next
}

// readNext reads the next bytes of a sequential stream, such as a pipe, into a block's buffer.
func (c *Cutter) readNext(buffer []byte) claim {
	if _, err := io.CopyN(io.Discard, c.stream, c.bytesToSkip); err != nil {
		return claim{err: err}
	}
	c.bytesToSkip = 0
	filled, stop, err := c.stream.ReadMore(buffer[:carryRoom], carryRoom+c.framing.BlockSize)
	return claim{length: len(filled) - carryRoom, stop: stop, err: err}
}
