package spill

import (
	"sort"

	"tsthin/internal/table"
)

// disk is the temporary file of a store.
//
// A segment there is a header, the times, each column's floats, residuals and summaries, the origins, and
// the records. So one column or one row can be read alone. The header says where the log's segment before
// it lies, so a log needs the same few bytes of memory however many it has.
type disk struct {
	file scratch

	// The segments that have been found of the log that was replayed last, newest first.
	chainOf extent // the first of them
	chain   []diskSegment
	cache   []byte // holds the small ones whole

	// What was read last.
	times     []int64
	values    table.Numbers
	summaries []table.Summary
	row       table.Row
}

// extent is a stretch of the file. The zero extent is none.
type extent struct{ offset, size int64 }

// The fields of a segment's header, each an int64.
const (
	headerFrom = iota // of the rows that were still needed
	headerTo
	headerRows // with the trimmed ones at the start
	headerPreviousOffset
	headerPreviousSize
	headerFields

	headerSize = 8 * headerFields
)

const (
	// One read of a segment this small is cheaper than a read for each of its parts.
	smallSegment = 8 << 10
	cacheSize    = 256 << 10
)

// diskSegment is a block in the file.
type diskSegment struct {
	disk *disk
	Span
	rows, columns int64
	own, previous extent
	cached        []byte // nil unless all of it is in memory
}

func (d *disk) hasFailed() bool { return d.file.err != nil }

// write adds a segment to the log whose newest lies at previous, and returns where it is.
func (d *disk) write(previous extent, needed Span, c *copiedRows) extent {
	start := d.file.size
	header := [headerFields]int64{
		headerFrom: needed.From, headerTo: needed.To, headerRows: int64(c.Len),
		headerPreviousOffset: previous.offset, headerPreviousSize: previous.size,
	}
	d.file.write(table.BytesOf(header[:]))
	d.file.write(table.BytesOf(c.Times))
	for i, column := range c.Numbers {
		if len(column.Residuals) == 0 {
			d.values.Residuals = table.Resize(d.values.Residuals, c.Len)
			clear(d.values.Residuals)
			column.Residuals = d.values.Residuals
		}
		d.file.write(table.BytesOf(column.Floats))
		d.file.write(table.BytesOf(column.Residuals))
		d.writeSummaries(c, i)
	}
	d.file.write(table.BytesOf(c.Origins))
	d.file.write(c.Records)
	return extent{offset: start, size: d.file.size - start}
}

// summaryCount is how many summaries of each column a segment has. Unless it is very short,
// its last rows have one too, however few they are. That saves two reads whenever it is summarized.
func summaryCount(rows int64) int64 {
	if rows < table.SummaryRows/2 {
		return 0
	}
	return (rows + table.SummaryRows - 1) / table.SummaryRows
}

func (d *disk) writeSummaries(c *copiedRows, column int) {
	d.summaries = append(d.summaries[:0], c.summed.Extend(&c.Rows, column)...)
	if int64(len(d.summaries)) < summaryCount(int64(c.Len)) {
		lo := len(d.summaries) * table.SummaryRows
		times, values := c.floats(column, lo, c.Len)
		var last table.Summary
		last.Set(int64(lo), times, values)
		d.summaries = append(d.summaries, last)
	}
	d.file.write(table.BytesOf(d.summaries))
}

// find returns the segment that has a row, of the log whose newest lies at an extent. It is false after a failure.
func (d *disk) find(newest extent, row int64, columns int) (logSegment, bool) {
	if d.chainOf != newest {
		d.chainOf = newest
		d.chain = d.chain[:0]
		d.cache = d.cache[:0]
	}
	for len(d.chain) == 0 || d.chain[len(d.chain)-1].From > row {
		next := newest
		if n := len(d.chain); n > 0 {
			next = d.chain[n-1].previous
		}
		d.open(next, columns)
		if d.hasFailed() {
			return logSegment{}, false
		}
	}
	found := &d.chain[sort.Search(len(d.chain), func(i int) bool { return d.chain[i].From <= row })]
	return logSegment{Span: found.Span, origin: found.To - found.rows, block: found}, true
}

// open adds the segment at an extent to the chain.
func (d *disk) open(at extent, columns int) {
	d.chain = append(d.chain, diskSegment{disk: d, own: at, columns: int64(columns)})
	s := &d.chain[len(d.chain)-1]
	if d.cache == nil {
		d.cache = make([]byte, 0, cacheSize)
	}
	if start := int64(len(d.cache)); at.size <= smallSegment && start+at.size <= cacheSize {
		d.cache = d.cache[:start+at.size]
		s.cached = d.cache[start:]
		d.file.readAt(s.cached, at.offset)
	}
	var header [headerFields]int64
	s.read(table.BytesOf(header[:]), 0)
	s.Span = Span{From: header[headerFrom], To: header[headerTo]}
	s.rows = header[headerRows]
	s.previous = extent{offset: header[headerPreviousOffset], size: header[headerPreviousSize]}
}

// read fills data from an offset within the segment.
func (s *diskSegment) read(data []byte, offset int64) {
	if s.cached != nil {
		copy(data, s.cached[offset:])
	} else {
		s.disk.file.readAt(data, s.own.offset+offset)
	}
}

// columnOffset returns where a column starts. The origins come where one more would.
func (s *diskSegment) columnOffset(column int64) int64 {
	columnSize := s.rows*cellSize + summaryCount(s.rows)*summarySize
	return headerSize + 8*s.rows + column*columnSize
}

func (s *diskSegment) floats(column, lo, hi int) ([]int64, []float64) {
	d := s.disk
	d.times = table.Resize(d.times, hi-lo)
	d.values.Floats = table.Resize(d.values.Floats, hi-lo)
	s.read(table.BytesOf(d.times), headerSize+8*int64(lo))
	s.read(table.BytesOf(d.values.Floats), s.columnOffset(int64(column))+8*int64(lo))
	if d.hasFailed() {
		return nil, nil
	}
	return d.times, d.values.Floats
}

func (s *diskSegment) residuals(column, lo, hi int) []int16 {
	d := s.disk
	d.values.Residuals = table.Resize(d.values.Residuals, hi-lo)
	s.read(table.BytesOf(d.values.Residuals), s.columnOffset(int64(column))+8*s.rows+2*int64(lo))
	return d.values.Residuals
}

func (s *diskSegment) summaries(column, lo, hi int) []table.Summary {
	end := hi / table.SummaryRows
	if int64(hi) == s.rows {
		end = int(summaryCount(s.rows))
	}
	first := lo / table.SummaryRows
	if first >= end {
		return nil
	}
	d := s.disk
	d.summaries = table.Resize(d.summaries, end-first)
	s.read(table.BytesOf(d.summaries), s.columnOffset(int64(column))+s.rows*cellSize+summarySize*int64(first))
	if d.hasFailed() {
		return nil
	}
	return d.summaries
}

func (s *diskSegment) hold(i int, pool *table.RowPool) table.Held {
	var time [1]int64
	s.read(table.BytesOf(time[:]), headerSize+8*int64(i))

	// A record starts where that of the row before it ends.
	var origins [2]table.StoredRow
	wanted := origins[max(1-i, 0):]
	start := s.columnOffset(s.columns)
	s.read(table.BytesOf(wanted), start+originSize*int64(i+1-len(wanted)))
	before, own := origins[0], origins[1]
	if s.disk.hasFailed() {
		return 0
	}

	row := &s.disk.row
	row.Position = own.Position
	row.Time = time[0]
	row.Place = own.Place()
	row.Record = table.Resize(row.Record, int(own.End-before.End))
	s.read(row.Record, start+originSize*s.rows+int64(before.End))
	if s.disk.hasFailed() {
		return 0
	}
	return pool.HoldCopy(row)
}
