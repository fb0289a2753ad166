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
	// Margin is how many bytes may be read before and after a block's records. Those after them are zeros.
	Margin = 64
	// BlockSize leaves room in the second-level cache for the columns that a block becomes.
	BlockSize = 512 << 10

	// usualLines is how many lines a block should have at most, since their columns take more room than short lines do.
	usualLines = 16 << 10
	// probeSize is the size of the blocks of a pass that reads only the first rows.
	probeSize = 64 << 10
	// carryRoom is the room in front of a block's own bytes, for a margin and a carry of the usual length.
	carryRoom = 4 << 10
	// tailRoom is the room behind them, for a line end that the input lacks and a margin.
	tailRoom = 1 + Margin
)

// Framing is how a format's records lie in a source.
type Framing struct {
	Skip       int64 // the bytes before the first record
	BlockSize  int
	LineLength int // roughly; zero if it is not known
	// WholeRecords returns the length of the whole records that data starts with. It is called by many goroutines.
	WholeRecords func(data []byte) int
	// Quote, unless it is zero, is the only byte that can make WholeRecords differ from WholeLines.
	Quote byte
	// IsArray says that the records are the elements of a JSON array. WholeRecords is then not used.
	IsArray bool
}

// countRecords is for estimates.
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

// countLines is for estimates. It takes all lines to end alike.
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
	offset    int64 // of the next block; not kept for a stream that is read in sequence
	unskipped int64 // the bytes that such a stream still has before its first record
	ended     bool
	nextCarry chan carry // from the latest block to the one that is claimed next
}

// NewCutter opens a source for one pass.
func NewCutter(ctx context.Context, src *source.Source, framing Framing, request format.Request) (*Cutter, error) {
	stream, err := src.Open(request.StopAtCap)
	if err != nil {
		return nil, err
	}
	if skipsMost := request.Probe || request.Skim && stream.At != nil; !skipsMost {
		stream.ExpectAll()
	}
	if request.Probe {
		framing.BlockSize = min(framing.BlockSize, probeSize)
	} else if framing.LineLength > 0 && !request.Skim {
		framing.BlockSize = min(framing.BlockSize, framing.LineLength*usualLines)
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
		unskipped:   framing.Skip,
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
	stop      source.Stop // why there are no more of them
	err       error       // of reading them
	isUnread  bool        // the block has to read them itself, at offset
	offset    int64
	afterJump bool // the bytes before them were left out, so they start within some record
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

// readNext reads a stream that has no offsets into a block's buffer.
func (c *Cutter) readNext(buffer []byte) claim {
	if _, err := io.CopyN(io.Discard, c.stream, c.unskipped); err != nil {
		return claim{err: err}
	}
	c.unskipped = 0
	filled, stop, err := c.stream.ReadMore(buffer[:carryRoom], carryRoom+c.framing.BlockSize)
	return claim{length: len(filled) - carryRoom, stop: stop, err: err}
}
