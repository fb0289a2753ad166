package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/fault"
)

// chunk is one leaf of one row group. It finds the pages, which are decoded elsewhere.
type chunk struct {
	file     *io.SectionReader
	name     string
	leaf     *leaf
	codec    pq.CompressionCodec
	offset   int64 // of the next header
	row, end int64 // in the file: of the next page, and of the next group
	peeked   *piece

	dictionaryPage *piece
	dictionaryOnce sync.Once
	dictionary     dictionary
	dictionaryErr  error
}

// piece is a page as it lies in the file.
type piece struct {
	header    pq.PageHeader
	offset    int64
	rows      int64 // that start in it
	continues bool  // it starts within a row
}

func newChunk(file *io.SectionReader, name string, l *leaf, meta *pq.ColumnMetaData, row, rows int64) *chunk {
	c := &chunk{file: file, name: name, leaf: l, codec: meta.Codec, offset: meta.DataPageOffset, row: row, end: row + rows}
	if at := meta.DictionaryPageOffset; at > 0 && (at < c.offset || c.offset == 0) {
		c.offset = at
	}
	return c
}

func (c *chunk) explain(err error, row int64) error {
	return explain(err, fmt.Sprintf("%s: row %d: a page of column %s cannot be read", c.name, row+1, fault.Quote(c.leaf.name)))
}

func (c *chunk) readHeader() (*piece, error) {
	for size := int64(512); ; size *= 16 {
		data := make([]byte, max(0, min(size, c.file.Size()-c.offset)))
		if err := readAt(c.file, data, c.offset); err != nil {
			return nil, err
		}
		p := new(piece)
		length, err := decodeThrift(data, &p.header)
		switch {
		case err != nil && (int64(len(data)) < size || size > 16<<20):
			return nil, fmt.Errorf("its header is damaged (%w)", err)
		case err != nil:
			continue
		}
		p.offset = c.offset + int64(length)
		c.offset = p.offset + int64(p.header.CompressedPageSize)
		if p.header.CompressedPageSize < 0 || p.header.UncompressedPageSize < 0 || p.entries() < 0 || c.offset > c.file.Size() {
			return nil, errors.New("its header is damaged")
		}
		return p, nil
	}
}

func (p *piece) entries() int {
	switch p.header.Type {
	case pq.DataPageV2:
		return int(p.header.DataPageHeaderV2.V.NumValues)
	case pq.DictionaryPage:
		return int(p.header.DictionaryPageHeader.V.NumValues)
	}
	return int(p.header.DataPageHeader.V.NumValues)
}

// nextPiece returns the next data page that holds anything.
func (c *chunk) nextPiece() (*piece, error) {
	if p := c.peeked; p != nil {
		c.peeked = nil
		return p, nil
	}
	for {
		p, err := c.readHeader()
		switch {
		case err != nil:
			return nil, err
		case p.header.Type == pq.DictionaryPage && c.dictionaryPage != nil:
			return nil, errors.New("the column has fewer rows than its row group")
		case p.header.Type == pq.DictionaryPage:
			c.dictionaryPage = p
		case p.entries() > 0:
			return p, c.countRows(p)
		}
	}
}

// countRows has to look inside a page of lists, whose header counts only the items.
func (c *chunk) countRows(p *piece) error {
	if p.rows = int64(p.entries()); c.leaf.Repetition == 0 {
		return nil
	}
	d := newDecoded(c.leaf)
	defer d.recycle(c.leaf)
	if _, err := d.readLevels(c, p); err != nil {
		return err
	}
	p.rows, p.continues = int64(bytes.Count(d.repetitions, []byte{0})), d.repetitions[0] != 0
	return nil
}

// nextPage gathers pieces up to the end of a row. entries counts down what is left of the chunk.
func (c *chunk) nextPage(entries *int64) (*page, error) {
	p := &page{chunk: c, row: c.row}
	err := guarded(func() error {
		for len(p.pieces) == 0 || c.leaf.Repetition > 0 && *entries > 0 {
			next, err := c.nextPiece()
			if err != nil {
				return err
			}
			if len(p.pieces) > 0 && !next.continues {
				c.peeked = next
				break
			}
			p.pieces, c.row, *entries = append(p.pieces, next), c.row+next.rows, *entries-int64(next.entries())
		}
		if p.end = c.row; c.row > c.end || p.pieces[0].continues || *entries <= 0 && c.row < c.end {
			return errors.New("the column and its row group differ in their number of rows")
		}
		return nil
	})
	if err != nil {
		return nil, c.explain(err, p.row)
	}
	p.holders.Store(1)
	return p, nil
}

func (c *chunk) loadDictionary() (*dictionary, error) {
	c.dictionaryOnce.Do(func() {
		c.dictionaryErr = errors.New("its dictionary is missing or damaged")
		if p := c.dictionaryPage; p != nil {
			d := decoded{scratch: new(scratch)}
			_, data, err := d.readBody(c, p, 0)
			if err == nil {
				err = c.dictionary.decode(c.leaf, pq.Plain, data, p.entries())
			}
			c.dictionaryErr = err
		}
	})
	return &c.dictionary, c.dictionaryErr
}
