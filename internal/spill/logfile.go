package spill

import (
	"sort"

	"tsthin/internal/table"
)

// disk is the temporary file of a store.
//
// A segment in the file has these parts, so that one column or one row can be read alone:
//
//   - a header;
//   - the times;
//   - for each column: the floats, the residuals and the summaries;
//   - the origins, which give each row's position, its place and the end of its record;
//   - the records.
//
// The header says where the log's previous segment lies. So a log has to remember only its newest, however many it has.
type disk struct {
	file scratch

	// These cache the segments of the log that was replayed last.
	chainOf extent        // that log's newest segment
	chain   []diskSegment // the segments whose headers have been read, newest first
	cache   []byte        // the whole content of the small segments in chain

	// These buffers are reused by each read and write.
	times     []int64
	values    table.Numbers
	summaries []table.Summary
	row       table.Row
}

// extent is a range of bytes in the file. The zero extent stands for no segment.
type extent struct{ offset, size int64 }

// The fields of a segment's header, each an int64.
const (
	headerFrom = iota // headerFrom and headerTo are the Span of the rows that were still needed
	headerTo
	headerRows // how many rows are stored, including trimmed rows before that span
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

// diskSegment is a rowBlock in the file.
type diskSegment struct {
	disk *disk
	Span
	rows, columns      int64
	location, previous extent
	cached             []byte // nil unless all of it is in memory
}

func (d *disk) hasFailed() bool { return d.file.err != nil }

// write appends a copy to the file as a log's newest segment, and returns where it lies.
// previous is the log's newest segment so far, and needed is the copy's rows that have not been trimmed.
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

// summaryCount returns how many summaries of each column a segment has. Unless the segment is very short, the rows
// after its last full group of table.SummaryRows get a summary too. That saves two reads whenever it is summarized.
func summaryCount(rows int64) int64 {
	if rows < table.SummaryRows/2 {
		return 0
	}
	return (rows + table.SummaryRows - 1) / table.SummaryRows
}

func (d *disk) writeSummaries(c *copiedRows, column int) {
	d.summaries = append(d.summaries[:0], c.summaryCache.Extend(&c.Rows, column)...)
	if int64(len(d.summaries)) < summaryCount(int64(c.Len)) {
		lo := len(d.summaries) * table.SummaryRows
		times, values := c.floats(column, lo, c.Len)
		var last table.Summary
		last.Set(int64(lo), times, values)
		d.summaries = append(d.summaries, last)
	}
	d.file.write(table.BytesOf(d.summaries))
}

// find returns the segment that has a row. It follows the headers back from a log's newest segment.
// It returns false if the file has failed.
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
func (d *disk) open(location extent, columns int) {
	d.chain = append(d.chain, diskSegment{disk: d, location: location, columns: int64(columns)})
	s := &d.chain[len(d.chain)-1]
	if d.cache == nil {
		d.cache = make([]byte, 0, cacheSize)
	}
	if start := int64(len(d.cache)); location.size <= smallSegment && start+location.size <= cacheSize {
		d.cache = d.cache[:start+location.size]
		s.cached = d.cache[start:]
		d.file.readAt(s.cached, location.offset)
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
		s.disk.file.readAt(data, s.location.offset+offset)
	}
}

// columnOffset returns where a column starts within the segment. For s.columns, that is where the origins start.
func (s *diskSegment) columnOffset(column int64) int64 {
	columnSize := s.rows*cellSize + summaryCount(s.rows)*summarySize
	return headerSize + timeSize*s.rows + column*columnSize
}

func (s *diskSegment) floats(column, lo, hi int) ([]int64, []float64) {
	d := s.disk
	d.times = table.Resize(d.times, hi-lo)
	d.values.Floats = table.Resize(d.values.Floats, hi-lo)
	s.read(table.BytesOf(d.times), headerSize+timeSize*int64(lo))
	s.read(table.BytesOf(d.values.Floats), s.columnOffset(int64(column))+floatSize*int64(lo))
	if d.hasFailed() {
		return nil, nil
	}
	return d.times, d.values.Floats
}

func (s *diskSegment) residuals(column, lo, hi int) []int16 {
	d := s.disk
	d.values.Residuals = table.Resize(d.values.Residuals, hi-lo)
	s.read(table.BytesOf(d.values.Residuals), s.columnOffset(int64(column))+floatSize*s.rows+residualSize*int64(lo))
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
	s.read(table.BytesOf(time[:]), headerSize+timeSize*int64(i))

	// A record starts where the previous row's record ends, so two origins are read. For row 0, the first stays zero.
	var origins [2]table.StoredRow
	wanted := origins[max(1-i, 0):]
	originsStart := s.columnOffset(s.columns)
	s.read(table.BytesOf(wanted), originsStart+originSize*int64(i+1-len(wanted)))
	previous, origin := origins[0], origins[1]
	if s.disk.hasFailed() {
		return 0
	}

	row := &s.disk.row
	row.Position = origin.Position
	row.Time = time[0]
	row.Place = origin.Place()
	row.Record = table.Resize(row.Record, int(origin.End-previous.End))
	s.read(row.Record, originsStart+originSize*s.rows+int64(previous.End))
	if s.disk.hasFailed() {
		return 0
	}
	return pool.HoldCopy(row)
}
