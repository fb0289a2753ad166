package parquet

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
)

// group is a row group that is to be read.
type group struct {
	*pq.RowGroup
	row int64 // its first, in the file
}

// cursor cuts blocks so that each lies within one page of every leaf that is read.
type cursor struct {
	file    *File
	stream  *source.Stream
	request format.Request
	groups  []group
	tracks  []*track
	group   int
	row     int64
	depth   int     // how many pages each track decodes ahead
	waiting []*page // for a worker to decode ahead
	failure atomic.Pointer[error]
}

// track is the pages of one leaf, through all groups.
type track struct {
	leaf    int
	eager   bool // else its pages are decoded only for the records that are asked for
	pages   []*page
	chunk   *chunk
	entries int64 // left in the chunk
	group   int   // the next one
	err     error
}

// Open implements format.File.
func (f *File) Open(_ context.Context, request format.Request) (format.Cursor, error) {
	stream, err := f.source.OpenAt()
	if err != nil {
		return nil, err
	}
	c := &cursor{file: f, stream: stream, request: request}
	row := int64(0)
	for i := range f.groups {
		if g := &f.groups[i]; g.NumRows > 0 && c.mayBeWanted(g) {
			c.groups = append(c.groups, group{g, row})
		}
		row += f.groups[i].NumRows
	}
	if n := len(c.groups); request.Skim && n > 2 {
		c.groups = []group{c.groups[0], c.groups[n-1]}
	}
	converted, recorded := f.shape.mark(request.Columns), f.shape.mark(request.Recorded)
	for i, column := range f.shape.columns {
		for l := column.first; l < column.end && (converted[i] || recorded[i]); l++ {
			c.tracks = append(c.tracks, &track{leaf: l, eager: converted[i] || !request.Sparse})
		}
	}
	// With many columns, a block's own pages are enough to keep the workers busy.
	if workers := runtime.GOMAXPROCS(0); !request.Skim && !request.Probe && len(c.tracks) <= 8*workers {
		c.depth = 1 + min(2*workers/(len(c.tracks)+1), 8)
	}
	return c, nil
}

func (s *Shape) mark(columns []int) []bool {
	marked := make([]bool, len(s.columns))
	for _, column := range columns {
		marked[column] = true
	}
	return marked
}

// mayBeWanted trusts only the statistics whose order is beyond doubt.
func (c *cursor) mayBeWanted(g *pq.RowGroup) bool {
	if c.request.Wanted == nil {
		return true
	}
	least, greatest, ok := c.file.shape.bounds(g, c.request.TimeColumn)
	return !ok || c.request.Wanted(least, greatest)
}

func (s *Shape) bounds(g *pq.RowGroup, column int) (least, greatest table.Cell, ok bool) {
	l := &s.leaves[s.columns[column].first]
	statistics := &g.Columns[s.columns[column].first].MetaData.Statistics
	ordered := slices.Contains([]pq.Type{pq.Int32, pq.Int64, pq.Float, pq.Double}, l.stored) && l.Class != parquetrow.Unsigned
	if !ordered || !s.columns[column].isFlat() || len(statistics.MinValue) != l.Width || len(statistics.MaxValue) != l.Width {
		return least, greatest, false
	}
	least.Text, least.Kind = l.appendText(nil, statistics.MinValue)
	greatest.Text, greatest.Kind = l.appendText(nil, statistics.MaxValue)
	return least, greatest, true
}

// Bounds calls visit with the least and greatest cell of a column in each row group. It is false if the footer does not tell.
func (f *File) Bounds(column int, visit func(least, greatest table.Cell)) bool {
	for i := range f.groups {
		if g := &f.groups[i]; g.NumRows > 0 {
			least, greatest, ok := f.shape.bounds(g, column)
			if !ok {
				return false
			}
			visit(least, greatest)
		}
	}
	return true
}

// Rows adds up the row groups, since the footer's own count can be zero.
func (f *File) Rows() (rows int64) {
	for i := range f.groups {
		rows += f.groups[i].NumRows
	}
	return rows
}

func (c *cursor) FirstLine() int64 { return 1 }
func (c *cursor) Close()           { c.stream.Close() }

func (c *cursor) Err() error {
	if err := c.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// extend finds a track's next page. An error waits until that page is needed.
func (c *cursor) extend(t *track) bool {
	if t.chunk == nil || t.chunk.row == t.chunk.end {
		if t.group == len(c.groups) {
			return false
		}
		g := c.groups[t.group]
		meta := &g.Columns[t.leaf].MetaData
		t.chunk = newChunk(c.stream.At, c.file.source.Name, &c.file.shape.leaves[t.leaf], meta, g.row, g.NumRows)
		t.entries, t.group = meta.NumValues, t.group+1
	}
	var p *page
	if p, t.err = t.chunk.nextPage(&t.entries); t.err != nil {
		return false
	}
	if t.pages = append(t.pages, p); t.eager && len(t.pages) > 1 {
		c.waiting = append(c.waiting, p.hold())
	}
	return true
}

func (c *cursor) pageAt(t *track, row int64) (*page, error) {
	for {
		for len(t.pages) > 0 && t.pages[0].end <= row {
			t.pages[0].release()
			t.pages = slices.Delete(t.pages, 0, 1)
		}
		for len(t.pages) <= c.depth && t.err == nil {
			if !c.extend(t) {
				break
			}
		}
		if len(t.pages) == 0 {
			return nil, t.err
		}
		if t.pages[0].end > row {
			return t.pages[0], nil
		}
	}
}

const (
	mostRows  = 16 << 10
	mostCells = 256 << 10
	probeRows = 1000
)

func (c *cursor) Next(spare format.Block) (format.Block, error) {
	b, ok := spare.(*block)
	if !ok {
		b = new(block)
	}
	b.reset(c)
	for c.group < len(c.groups) && c.row >= c.groups[c.group].row+c.groups[c.group].NumRows {
		c.group++
	}
	if c.group == len(c.groups) {
		return b, io.EOF
	}
	g, rows := c.groups[c.group], int64(min(mostRows, mostCells/(len(c.tracks)+1)))
	if c.request.Probe {
		rows = min(rows, probeRows)
	}
	if c.request.Skim && c.row > 0 {
		c.group = len(c.groups) - 1
		g = c.groups[c.group]
		c.row = max(c.row, g.row+g.NumRows-rows)
	}
	b.row = max(c.row, g.row)
	b.end = min(b.row+rows, g.row+g.NumRows)
	for _, t := range c.tracks {
		p, err := c.pageAt(t, b.row)
		if err != nil {
			return b, err
		}
		b.pages[t.leaf], b.end = p.hold(), min(b.end, p.end)
	}
	if c.row = b.end; len(c.waiting) > 0 {
		b.ahead, c.waiting = c.waiting[0], c.waiting[1:]
	}
	for len(c.waiting) > 0 && c.waiting[0].row < c.row {
		c.waiting[0].release()
		c.waiting = c.waiting[1:]
	}
	return b, nil
}
