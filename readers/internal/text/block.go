package text

import (
	"bytes"
	"context"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/readers/internal/source"
)

// Block holds the bytes of one format.Block. One goroutine at a time may use a Block and the Columns that it returns.
//
// The block owns Data, and no other block refers to those bytes. They do not change between the return of Load
// and the block's next use in Cutter.Claim. That call invalidates all slices and Columns of Data.
type Block struct {
	// Load sets these.
	Data       []byte // Data[Start:End] is whole records, with a Margin on each side; except in an array, each has a line end
	Start, End int
	TooLong    bool      // the record at End (in an array, at Start) exceeds the RecordLimit, so later blocks are empty
	Array      ArrayPart // set only under Framing.IsArray

	// Cutter.Claim sets these.
	cutter      *Cutter
	claim       claim
	roundsTimes bool
	carryIn     chan carry // from the block before
	carryOut    chan carry // to the next

	// These are the state of Load.
	isLoaded    bool
	loadErr     error
	lacksQuotes bool // the block has no quote, so each of its line ends also ends a record

	// These are kept from one claim to the next.
	buffer  []byte  // receives the claimed bytes at offset carryRoom; it is also Data, except after adoptCarry
	scratch scratch // for Column
	outline outline // for Framing.IsArray
}

// carry is the unfinished record that a block hands to the next. The sender keeps no reference to its bytes.
type carry struct {
	data     []byte // a margin and then the record's start; nil before the first block
	searched int    // how many bytes of a long record have been searched in vain for its end
	aborted  bool   // an earlier block failed, so all later ones are empty

	// These are for a JSON array.
	nesting        nesting // at the end of data
	followsElement bool    // data starts right after an element, rather than at the start of the input
}

// Load reads the block's bytes and trims them to whole records. It waits for the previous block's carry.
// Further calls only return the same result.
func (b *Block) Load() error {
	if !b.isLoaded {
		b.isLoaded = true
		b.loadErr = b.readAndCut()
	}
	return b.loadErr
}

// Fetch implements format.Fetcher. It loads the bytes, and estimates their lines from a short sample every few KiB.
func (b *Block) Fetch() int {
	const sampleSize, interval = 512, 8 << 10
	if err := b.Load(); err != nil {
		return 0
	}
	lines := 0
	for pos := b.Start; pos < b.End; pos += interval {
		sample := b.Data[pos:min(pos+sampleSize, b.End)]
		lines += b.cutter.framing.countRecords(sample) * min(interval, b.End-pos) / len(sample)
	}
	return lines
}

// Memory returns the bytes that the block keeps.
func (b *Block) Memory() int64 { return int64(max(cap(b.Data), cap(b.buffer)) + b.outline.memory()) }

// RecordLimit returns the limit under which the block was cut.
func (b *Block) RecordLimit() RecordLimit { return b.cutter.limit }

// TooLongProblem says what is wrong with the record at End, if TooLong is set.
func (b *Block) TooLongProblem() string { return b.cutter.limit.Problem }

// readAndCut reads the claimed bytes, takes the carry of the block before, and sends its own to the next.
func (b *Block) readAndCut() error {
	if b.claim.isUnread {
		b.buffer = table.Resize(b.buffer, carryRoom+b.claim.length+tailRoom)
	}
	b.Data = b.buffer
	b.Start = carryRoom
	b.End = carryRoom + b.claim.length
	b.TooLong = false
	b.Array = ArrayPart{}
	err := b.claim.err
	if b.claim.isUnread && b.claim.length > 0 {
		_, err = b.cutter.stream.At.ReadAt(b.Data[b.Start:b.End], b.claim.offset)
	}
	// Once a block has its carry, all later blocks wait for it. So these searches are done first, in parallel with other blocks.
	b.lacksQuotes = b.cutter.framing.lacksQuotes(b.Data[b.Start:b.End])
	if b.cutter.framing.IsArray {
		b.outline.build(b.Data[b.Start:b.End], false)
	}
	var before carry
	select {
	case before = <-b.carryIn:
	case <-b.cutter.ctx.Done():
		return context.Cause(b.cutter.ctx)
	}
	if before.aborted || err != nil {
		b.End = b.Start
		b.carryOut <- carry{aborted: true}
		return err
	}
	b.carryOut <- b.cut(before)
	return nil
}

// cut joins the carry of the block before to this block's bytes, and returns the carry for the next.
func (b *Block) cut(before carry) carry {
	if b.cutter.framing.IsArray {
		return b.cutArray(before)
	}
	if b.claim.afterJump {
		// The carry does not lead up to these bytes. It is dropped, and so is the partial line that they start with.
		before = carry{}
		b.Start += bytes.IndexByte(b.Data[b.Start:b.End], '\n') + 1
	}
	isShortCarry := len(before.data) <= carryRoom
	b.lacksQuotes = b.lacksQuotes && isShortCarry && b.cutter.framing.lacksQuotes(before.data)
	isAdopted := b.prepend(before.data)
	if b.startsWithTooLongRecord() {
		b.End = b.Start
		b.TooLong = true
		return carry{aborted: true}
	}
	var after carry
	if b.claim.stop == source.Ended {
		b.endLastRecord()
	} else {
		after = b.cutUnfinishedRecord(before.searched, isAdopted)
	}
	clear(b.Data[b.End : b.End+Margin])
	return after
}

// prepend puts the data of a carry, which starts with a margin, in front of the block's bytes.
// It reports whether the carry's memory has become the block's Data.
func (b *Block) prepend(carried []byte) (isAdopted bool) {
	switch {
	case len(carried) <= Margin:
		// The carry is only a margin, or nil.
	case len(carried) <= carryRoom:
		record := carried[Margin:]
		b.Start -= len(record)
		copy(b.Data[b.Start:], record)
	case len(carried) < b.End-b.Start:
		b.moveBehind(carried)
	default:
		b.adoptCarry(carried)
		return true
	}
	return false
}

// moveBehind moves the block's bytes further back in its buffer, and copies a carry in front of them.
// If rows are several KiB long, nearly every block needs this. So the block keeps the grown buffer.
func (b *Block) moveBehind(carried []byte) {
	end := len(carried) + b.End - b.Start
	b.buffer = slices.Grow(b.Data[:b.End], end+tailRoom-b.End)[:end+tailRoom]
	b.Data = b.buffer
	copy(b.Data[len(carried):], b.Data[b.Start:b.End])
	copy(b.Data, carried)
	b.Start = Margin
	b.End = end
}

// adoptCarry appends the block's bytes to a carry that is longer than they are, and makes that the block's Data.
// This way a record that spans many blocks is not copied anew in each.
func (b *Block) adoptCarry(carried []byte) {
	carried = append(withRoom(carried, b.End-b.Start+tailRoom), b.Data[b.Start:b.End]...)
	b.Start = Margin
	b.End = len(carried)
	carried = append(carried, make([]byte, tailRoom)...)
	b.Data = carried
}

// withRoom returns data with capacity for room more bytes. It grows by doubling, which leaves less garbage than append does.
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

// cutUnfinishedRecord ends the block after its last whole record, and returns the rest as a carry.
// No record ends in the first searched bytes. isAdopted says that Data is an adopted carry.
func (b *Block) cutUnfinishedRecord(searched int, isAdopted bool) carry {
	data := b.Data[b.Start:b.End]
	wholeLength := 0
	// The end of a long record is looked for again only when the record has doubled, which keeps the work linear.
	// If live input has paused, it is looked for anyway, so that a finished record does not wait for more input.
	hasDoubled := len(data) >= 2*searched
	if hasDoubled || len(data) > b.cutter.limit.Length || b.claim.stop == source.Paused {
		wholeLength = b.wholeRecords(data)
		searched = len(data)
	}
	after := b.cutAfter(wholeLength, isAdopted)
	if wholeLength == 0 && isAdopted {
		after.searched = searched
	}
	return after
}

// cutAfter ends the block after wholeLength bytes, and returns the rest as a carry.
func (b *Block) cutAfter(wholeLength int, isAdopted bool) carry {
	data := b.Data[b.Start:b.End]
	if wholeLength == 0 && isAdopted {
		// The long record goes on. The block gives the adopted memory to the next, and is left empty in its own buffer.
		after := carry{data: b.Data[:b.End]}
		b.Data = b.buffer
		b.Start, b.End = carryRoom, carryRoom
		return after
	}
	b.End = b.Start + wholeLength
	unfinished := data[wholeLength:]
	return carry{data: append(make([]byte, Margin, Margin+len(unfinished)), unfinished...)}
}

// endLastRecord gives the last record its line end, or leaves it out if it is still being written.
func (b *Block) endLastRecord() {
	data := b.Data[b.Start:b.End]
	wholeLength := b.wholeRecords(data)
	if wholeLength == len(data) {
		return
	}
	if isBeingWritten := !b.cutter.source.TakesUnended(); isBeingWritten {
		b.End = b.Start + wholeLength
	} else if data[len(data)-1] != '\n' {
		b.Data[b.End] = '\n'
		b.End++
	}
}

// WorkForLaterBlocks implements format.Block. Text has no work to do ahead.
func (b *Block) WorkForLaterBlocks() func() { return nil }

// Column returns a view of one column of the block. bounds and stride are as in simd.Cells.
func (b *Block) Column(bounds []uint32, stride, rows int) Column {
	cells := simd.Cells{Data: b.Data, Bounds: bounds, Stride: stride}
	return Column{Cells: cells, Len: rows, roundsTimes: b.roundsTimes, scratch: &b.scratch}
}
