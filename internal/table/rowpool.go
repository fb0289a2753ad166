package table

import (
	"unsafe"

	"tsthin/internal/simd"
)

// Row is one row apart from its batch. Its record belongs to whoever filled it.
type Row struct {
	Position int64
	Time     int64
	Place    Place
	Record   []byte
}

// Held names a row in a RowPool. The zero Held names none.
type Held Handle

// RowPool keeps copies of the rows that a lane's reducer needs after their batch is released. It counts the holders of each
// row, so that all columns and windows that want it can share one copy. The zero value is empty.
type RowPool struct {
	slabs  Slabs
	recent [1024]recentRow // a cache, indexed by position modulo its length
	row    Row             // a buffer for Hold

	// replaced is a ring of the rows that wait in releaseSoon, and replacedCount is how many have entered it.
	replaced      [8]Held
	replacedCount uint
}

// recentRow lets a second holder find the copy that the first has made.
type recentRow struct {
	position int64
	held     Held
}

// rowHeader comes before each record in the slabs.
type rowHeader struct {
	position, time, line int64
	part                 int32
	holders              uint32 // the count of holders; the top bit is writtenBit
}

const (
	rowHeaderSize = int(unsafe.Sizeof(rowHeader{}))
	writtenBit    = 1 << 31
)

func headerOf(stored []byte) *rowHeader { return (*rowHeader)(unsafe.Pointer(&stored[0])) }

func (p *RowPool) header(held Held) *rowHeader { return headerOf(p.slabs.At(Handle(held))) }

func (p *RowPool) recentAt(position int64) *recentRow {
	return &p.recent[uint64(position)%uint64(len(p.recent))]
}

// Hold keeps the i-th row until it is released.
func (p *RowPool) Hold(rows *Rows, i int) Held {
	position := rows.Position(i)
	if recent := p.recentAt(position); recent.position == position && recent.held != 0 {
		return p.Share(recent.held)
	}
	p.row.Position = position
	p.row.Time = rows.Time(i)
	p.row.Place = rows.Place(i)
	p.row.Record = rows.AppendRecord(p.row.Record[:0], i)
	held := p.HoldCopy(&p.row)
	p.row.Record = Reuse(p.row.Record)
	return held
}

// HoldCopy is Hold for a row that is in no batch.
func (p *RowPool) HoldCopy(row *Row) Held {
	handle, stored := p.slabs.Add(rowHeaderSize + len(row.Record))
	header := headerOf(stored)
	header.position = row.Position
	header.time = row.Time
	header.line = row.Place.Line
	header.part = row.Place.Part
	header.holders = 1
	copy(stored[rowHeaderSize:], row.Record)
	*p.recentAt(row.Position) = recentRow{position: row.Position, held: Held(handle)}
	return Held(handle)
}

// Share adds a holder, and returns the same row.
func (p *RowPool) Share(held Held) Held {
	p.header(held).holders++
	return held
}

// Release ends one hold. The zero Held is ignored.
func (p *RowPool) Release(held Held) {
	if held == 0 {
		return
	}
	header := p.header(held)
	header.holders--
	if header.holders&^writtenBit > 0 {
		return
	}
	if recent := p.recentAt(header.position); recent.held == held {
		recent.held = 0
	}
	p.slabs.Free(Handle(held))
}

// Replace holds the i-th row, stores it in *held, and gives up the row that was there, if any.
func (p *RowPool) Replace(held *Held, rows *Rows, i int) {
	p.releaseSoon(*held)
	*held = p.Hold(rows, i)
}

// releaseSoon releases a row a few calls later. Releasing reads the row's header, which is likely not in the cache, so the
// row is prefetched meanwhile. A row with a slab of its own is released at once, since it takes much memory.
func (p *RowPool) releaseSoon(held Held) {
	if Handle(held).length() == wholeSlab {
		p.Release(held)
		return
	}
	oldest := &p.replaced[p.replacedCount%uint(len(p.replaced))]
	p.replacedCount++
	p.Release(*oldest)
	*oldest = held
	p.Prefetch(held)
}

// View points row at a held one. Its record must not be changed, and lasts until the last release.
func (p *RowPool) View(row *Row, held Held) {
	stored := p.slabs.At(Handle(held))
	header := headerOf(stored)
	row.Position = header.position
	row.Time = header.time
	row.Place = Place{Part: header.part, Line: header.line}
	row.Record = stored[rowHeaderSize:len(stored):len(stored)]
}

// Position returns the position of a held row.
func (p *RowPool) Position(held Held) int64 { return p.header(held).position }

// MarkWritten notes that this copy of a row is in the output, and reports whether it was already.
func (p *RowPool) MarkWritten(held Held) bool {
	header := p.header(held)
	wasWritten := header.holders&writtenBit != 0
	header.holders |= writtenBit
	return wasWritten
}

// Prefetch brings a row into the cache. The zero Held is ignored.
func (p *RowPool) Prefetch(held Held) {
	if held != 0 {
		simd.PrefetchSlice(p.slabs.At(Handle(held)))
	}
}

// Size returns the memory that the pool takes.
func (p *RowPool) Size() int64 { return p.slabs.Size() }
