package readers

import (
	"sort"
	"sync"

	"tsthin/internal/table"
	"tsthin/internal/turns"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// blockBatch is a batch and the block that it came from. It is the batch's table.Source.
//
// One worker owns a blockBatch from claiming it until its turn, in which the sequencer numbers its rows and hands it to the
// consumer. After that, this package does not write to it until its last reference is released.
// The methods of table.Source only read, so they may be called concurrently. The method cell may not,
// since it uses the block's scratch space.
type blockBatch struct {
	table.Batch

	// These are set when the batch is claimed.
	block       format.Block
	part        *part
	partIndex   int32
	cursor      *sharedCursor // nil if there was no block to claim
	turn        turns.Turn
	reservation *reservation
	err         error // from opening the file, or from cutting or loading the block

	// The converter sets these.
	wordTallies []infer.WordTally // one for each of the scan's wordColumns
	strayComma  *strayComma       // nil if there is none

	// The sequencer sets these, in the batch's turn.
	firstPosition int64
	firstLine     int64
	newColumns    []table.NewColumn // those that no earlier batch has reported
	holdsCursor   bool              // see holdCursor
}

// The next four methods implement table.Source. They take a source's row, and hide the methods of Rows with the same names.

func (b *blockBatch) Err() error { return b.cursor.Err() }

func (b *blockBatch) Position(row int) int64 { return b.firstPosition + int64(row) }

func (b *blockBatch) Place(row int) table.Place { return b.placeOfLine(b.block.Line(row)) }

func (b *blockBatch) AppendRecord(dst []byte, row int) []byte { return b.block.AppendRecord(dst, row) }

// placeOfLine turns a line within the block into a place. It must not be called before the batch's turn, which sets firstLine.
func (b *blockBatch) placeOfLine(line int64) table.Place {
	return table.Place{Part: b.partIndex, Line: b.firstLine + line}
}

// endAtDoubt cuts the batch short at the place of a doubt, which becomes its last bad row.
func (b *blockBatch) endAtDoubt(doubt *table.DoubtError) {
	row := sort.Search(b.block.Len(), func(row int) bool { return !b.Place(row).Before(doubt.Place) })
	b.EndAt(table.BadRow{Row: int32(row), Place: doubt.Place, Doubt: doubt})
}

// holdCursor keeps the batch's file open for as long as anyone refers to the batch.
func (b *blockBatch) holdCursor() {
	b.cursor.retain()
	b.holdsCursor = true
}

// cell returns a cell of one of the table's columns. Its text lasts until the next call.
func (b *blockBatch) cell(column, row int) table.Cell {
	if fileColumn := b.part.binding.columns[column]; fileColumn >= 0 {
		cell := b.block.Cell(fileColumn, row)
		if cell.Kind != table.Null || !b.part.fillsNullsFromPath(column) {
			return cell
		}
	}
	return b.part.fromPath[column]
}

// badRowMemory is roughly the bytes that a bad row takes: its message, and its entries in the block and in the batch.
const badRowMemory = 256

// rowMemory is roughly what a row takes in the converted columns.
func rowMemory(plan *table.ReadPlan) int64 {
	return int64(24 + 8*len(plan.Keys) + 10*len(plan.Numbers) + 8*len(plan.Texts))
}

// fetchAndEstimateMemory estimates, on the high side, the bytes that a claimed batch will hold once it is filled.
// A block of text has to be read to count its lines, which may mean waiting for the block before it.
func (b *blockBatch) fetchAndEstimateMemory(plan *table.ReadPlan) int64 {
	switch block := b.block.(type) {
	case format.LeafBlock:
		return max(block.FreshSize(), b.block.Size()) + int64(b.block.Len())*rowMemory(plan)
	case format.Fetcher:
		// Any line of text may turn out to be a bad row.
		lines := int64(block.Fetch())
		return b.block.Size() + lines*(rowMemory(plan)+badRowMemory)
	default:
		return b.block.Size() + int64(b.block.Len())*rowMemory(plan)
	}
}

// filledMemory is roughly the bytes that the block, the converted columns and the bad rows hold.
func (b *blockBatch) filledMemory(plan *table.ReadPlan) int64 {
	return b.block.Size() + int64(cap(b.Index))*rowMemory(plan) + int64(cap(b.Bad))*badRowMemory
}

// maxPooledBytes bounds the memory of a batchPool, since long records or many bad rows can make its batches very large.
const maxPooledBytes = 32 << 20

// batchPool keeps the unused batches of one scan for reuse. Its methods may be called concurrently.
type batchPool struct {
	mutex sync.Mutex
	free  []*blockBatch
	bytes int64 // the memory of the free batches
}

func (p *batchPool) get() *blockBatch {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if n := len(p.free); n > 0 {
		b := p.free[n-1]
		p.free[n-1] = nil
		p.free = p.free[:n-1]
		p.bytes -= b.Bytes
		return b
	}
	b := new(blockBatch)
	b.Recycle = func() { p.recycle(b) }
	return b
}

// recycle takes back a batch that was handed over, once its last reference has gone.
func (p *batchPool) recycle(b *blockBatch) {
	if b.holdsCursor {
		b.cursor.release()
		b.holdsCursor = false
	}
	p.put(b)
}

// put takes back a batch that holds no reference to a cursor.
func (p *batchPool) put(b *blockBatch) {
	if paged, ok := b.block.(format.LeafBlock); ok {
		paged.Release()
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bytes+b.Bytes <= maxPooledBytes {
		p.free = append(p.free, b)
		p.bytes += b.Bytes
	}
}
