package text

import (
	"bytes"
	"context"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/readers/internal/source"
)

// Block is the bytes of one format.Block. It owns Data until it is claimed again.
// One goroutine at a time may use it, with the Columns that it returns.
type Block struct {
	Data       []byte // the records lie from Start to End, within margins; the last ends with a line end
	Start, End int
	TooLong    bool // the record at End is past the limit, and nothing more is read

	cutter      *Cutter
	claim       claim
	roundsTimes bool
	lacksQuotes bool // each of its line ends is known to end a record
	isFetched   bool
	err         error // of fetching
	carryIn     chan carry
	carryOut    chan carry

	buffer  []byte  // the claimed bytes lie at carryRoom; it serves as Data unless the carry needs more room
	scratch scratch // for Column
}

// carry is the unfinished record that a block hands to the next, which then owns its bytes.
type carry struct {
	data     []byte // a margin and then the record's start; nil before the first block
	searched int    // this much of a long record is known to hold no end
	broken   bool   // an earlier block failed, so all later ones are empty
}

// Load finds the block's whole records. It waits until the block before has found its own.
func (b *Block) Load() error {
	if !b.isFetched {
		b.isFetched = true
		b.err = b.fetch()
	}
	return b.err
}

// Fetch implements format.Fetcher. It counts the lines in a sample of stripes.
func (b *Block) Fetch() int {
	const stripe, period = 512, 8 << 10
	if err := b.Load(); err != nil {
		return 0
	}
	lines := 0
	for at := b.Start; at < b.End; at += period {
		sample := b.Data[at:min(at+stripe, b.End)]
		lines += countLines(sample) * min(period, b.End-at) / len(sample)
	}
	return lines
}

// Memory returns the bytes that the block keeps.
func (b *Block) Memory() int64 { return int64(max(cap(b.Data), cap(b.buffer))) }

// TooLongProblem says what is wrong with the record at End, if TooLong is set.
func (b *Block) TooLongProblem() string { return b.cutter.limit.Problem }

func (b *Block) fetch() error {
	if b.claim.unread {
		b.buffer = table.Resize(b.buffer, carryRoom+b.claim.length+tailRoom)
	}
	b.Data = b.buffer
	b.Start = carryRoom
	b.End = carryRoom + b.claim.length
	b.TooLong = false
	err := b.claim.err
	if b.claim.unread && b.claim.length > 0 {
		_, err = b.cutter.stream.At.ReadAt(b.Data[b.Start:b.End], b.claim.offset)
	}
	// The cuts are made one at a time, so this search is done beforehand, in parallel with other blocks.
	b.lacksQuotes = b.cutter.framing.lacksQuotes(b.Data[b.Start:b.End])
	var before carry
	select {
	case before = <-b.carryIn:
	case <-b.cutter.ctx.Done():
		return context.Cause(b.cutter.ctx)
	}
	if before.broken || err != nil {
		b.End = b.Start
		b.carryOut <- carry{broken: true}
		return err
	}
	b.carryOut <- b.cut(before)
	return nil
}

// cut joins the carry of the block before to this block's bytes, and returns the carry for the next.
func (b *Block) cut(before carry) carry {
	if b.claim.afterJump {
		before = carry{}
		b.Start += bytes.IndexByte(b.Data[b.Start:b.End], '\n') + 1
	}
	isShortCarry := len(before.data) <= carryRoom
	b.lacksQuotes = b.lacksQuotes && isShortCarry && b.cutter.framing.lacksQuotes(before.data)
	b.prepend(before.data)
	if b.startsWithTooLongRecord() {
		b.End = b.Start
		b.TooLong = true
		return carry{broken: true}
	}
	var after carry
	if b.claim.stop == source.Ended {
		b.endLastRecord()
	} else {
		after = b.cutUnfinishedRecord(before.searched)
	}
	clear(b.Data[b.End : b.End+Margin])
	return after
}

// prepend puts a carry, which starts with a margin, in front of the block's bytes.
func (b *Block) prepend(carried []byte) {
	switch {
	case len(carried) <= Margin:
		// It holds no part of a record.
	case len(carried) <= carryRoom:
		record := carried[Margin:]
		b.Start -= len(record)
		copy(b.Data[b.Start:], record)
	case len(carried) < b.End-b.Start:
		b.moveBehind(carried)
	default:
		b.appendTo(carried)
	}
}

// moveBehind moves the block's bytes within its buffer, to make room for a carry.
// Rows of some kilobytes need this in every block, and so the buffer grows only once.
func (b *Block) moveBehind(carried []byte) {
	end := len(carried) + b.End - b.Start
	b.buffer = slices.Grow(b.Data[:b.End], end+tailRoom-b.End)[:end+tailRoom]
	b.Data = b.buffer
	copy(b.Data[len(carried):], b.Data[b.Start:b.End])
	copy(b.Data, carried)
	b.Start = Margin
	b.End = end
}

// appendTo adds the block's bytes to a carry that is longer than they are. That carry becomes the block's Data.
func (b *Block) appendTo(carried []byte) {
	carried = append(withRoom(carried, b.End-b.Start+tailRoom), b.Data[b.Start:b.End]...)
	b.Start = Margin
	b.End = len(carried)
	carried = append(carried, make([]byte, tailRoom)...)
	b.Data = carried
}

// withRoom doubles a buffer that lacks room, which leaves less garbage than the small steps of append.
func withRoom(data []byte, room int) []byte {
	if len(data)+room <= cap(data) {
		return data
	}
	return append(make([]byte, 0, max(len(data)+room, 2*len(data))), data...)
}

func (b *Block) wholeRecords(data []byte) int {
	if b.lacksQuotes {
		return WholeLines(data)
	}
	return b.cutter.framing.WholeRecords(data)
}

func (b *Block) startsWithTooLongRecord() bool {
	data := b.Data[b.Start:b.End]
	limit := b.cutter.limit.Length
	return len(data) > limit && b.cutter.framing.WholeRecords(data[:limit+1]) == 0
}

// cutUnfinishedRecord ends the block after its last whole record, and returns the rest.
// The first searched bytes are known to hold no end of a record.
func (b *Block) cutUnfinishedRecord(searched int) carry {
	data := b.Data[b.Start:b.End]
	whole := 0
	// A long record is searched again only when it has doubled, which keeps the work linear.
	// Before a pause it is searched in any case, so that it does not wait for input that it does not need.
	hasDoubled := len(data) >= 2*searched
	if hasDoubled || len(data) > b.cutter.limit.Length || b.claim.stop == source.Paused {
		whole = b.wholeRecords(data)
		searched = len(data)
	}
	isInOwnBuffer := &b.Data[0] == &b.buffer[0]
	if whole == 0 && !isInOwnBuffer {
		// The long record is still in the bytes of the carry. They are handed on, and the next block appends to them.
		after := carry{data: b.Data[:b.End], searched: searched}
		b.Data = b.buffer
		b.Start, b.End = carryRoom, carryRoom
		return after
	}
	b.End = b.Start + whole
	unfinished := data[whole:]
	return carry{data: append(make([]byte, Margin, Margin+len(unfinished)), unfinished...)}
}

// endLastRecord gives the last record its line end, or leaves it out if it is still being written.
func (b *Block) endLastRecord() {
	data := b.Data[b.Start:b.End]
	whole := b.wholeRecords(data)
	if whole == len(data) {
		return
	}
	isComplete := b.cutter.source.TakesUnended()
	if !isComplete {
		b.End = b.Start + whole
	} else if data[len(data)-1] != '\n' {
		b.Data[b.End] = '\n'
		b.End++
	}
}

// Ahead implements format.Block. Text has no work to do ahead.
func (b *Block) Ahead() func() { return nil }

// Column describes one cell of each of so many rows. bounds and stride are as in simd.Cells.
func (b *Block) Column(bounds []uint32, stride, rows int) Column {
	cells := simd.Cells{Data: b.Data, Bounds: bounds, Stride: stride}
	return Column{Cells: cells, Len: rows, roundsTimes: b.roundsTimes, scratch: &b.scratch}
}
