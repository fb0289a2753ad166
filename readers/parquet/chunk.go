package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/fault"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// columnChunk is one leaf of one row group. It finds the pages by their headers, and leaves decoding to page.load.
// Only the cursor calls nextPage. The methods that page.load uses may be called concurrently.
type columnChunk struct {
	file   *io.SectionReader
	source *source.Source
	limit  text.RecordLimit
	leaf   *leaf
	codec  pq.CompressionCodec
	endRow int64 // the end of the row group, counted from the start of the file

	offset      int64 // of the next page header
	nextRow     int64 // the first row of the next page, counted from the start of the file
	entriesLeft int64
	peeked      *storedPage // a stored page that gatherStoredPages has looked at and left for its next call

	dictionaryPage *storedPage
	dictionaryOnce sync.Once
	dictionary     dictionary
	dictionaryErr  error
}

// storedPage is a page as it lies in the file. It has an entry for each value and each null.
type storedPage struct {
	header       pq.PageHeader
	offset       int64 // of the bytes after the header
	rows         int64 // how many rows start in this page
	startsMidRow bool  // it continues a list from the page before
}

func (p *storedPage) entries() int {
	switch p.header.Type {
	case pq.DataPageV2:
		return int(p.header.DataPageHeaderV2.V.NumValues)
	case pq.DictionaryPage:
		return int(p.header.DictionaryPageHeader.V.NumValues)
	}
	return int(p.header.DataPageHeader.V.NumValues)
}

// encoding returns the encoding of a data page's values.
func (p *storedPage) encoding() pq.Encoding {
	if p.header.Type == pq.DataPageV2 {
		return p.header.DataPageHeaderV2.V.Encoding
	}
	return p.header.DataPageHeader.V.Encoding
}

func (f *File) openChunk(content *io.SectionReader, group rowGroup, leaf int) *columnChunk {
	meta := &group.Columns[leaf].MetaData
	return &columnChunk{
		file:        content,
		source:      f.source,
		limit:       text.RecordLimitOf(f.source),
		leaf:        &f.schema.leaves[leaf],
		codec:       meta.Codec,
		endRow:      group.endRow,
		offset:      firstPageOffset(meta),
		nextRow:     group.firstRow,
		entriesLeft: meta.NumValues,
	}
}

// firstPageOffset takes the lower of the two offsets in the footer. Some writers leave either one zero.
func firstPageOffset(meta *chunkMetaData) int64 {
	dictionary, data := meta.DictionaryPageOffset, meta.DataPageOffset
	if dictionary > 0 && (dictionary < data || data == 0) {
		return dictionary
	}
	return data
}

func (c *columnChunk) isExhausted() bool { return c.nextRow == c.endRow }

// explain names the file, the column and the row at which a bad page starts.
func (c *columnChunk) explain(err error, row int64) error {
	const what = "%s: row %d: a page of column %s cannot be read"
	return explain(err, fmt.Sprintf(what, c.source.Name, row+1, fault.Quote(c.leaf.name)))
}

// nextPage returns the next page of whole rows. The caller must release it.
func (c *columnChunk) nextPage() (*page, error) {
	p := &page{chunk: c, firstRow: c.nextRow}
	if err := catchPanic(func() error { return c.gatherStoredPages(p) }); err != nil {
		return nil, c.explain(err, p.firstRow)
	}
	p.size = p.memory()
	p.retain()
	return p, nil
}

// gatherStoredPages puts the next stored page into p.parts, along with any later ones that continue its last row.
func (c *columnChunk) gatherStoredPages(p *page) error {
	for {
		part, err := c.nextDataPage()
		if err != nil {
			return err
		}
		if len(p.parts) > 0 && !part.startsMidRow {
			c.peeked = part
			break
		}
		p.parts = append(p.parts, part)
		c.nextRow += part.rows
		c.entriesLeft -= int64(part.entries())
		if c.leaf.MaxRepetition == 0 || c.entriesLeft <= 0 {
			break
		}
	}
	p.endRow = c.nextRow
	tooManyRows := c.nextRow > c.endRow
	tooFewRows := c.entriesLeft <= 0 && c.nextRow < c.endRow
	if tooManyRows || tooFewRows || p.parts[0].startsMidRow {
		return errors.New("the column and its row group differ in their number of rows")
	}
	return nil
}

// nextDataPage returns the next data page that has entries. If it passes a dictionary page, it sets c.dictionaryPage.
func (c *columnChunk) nextDataPage() (*storedPage, error) {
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
			// A chunk has only one dictionary, so this page belongs to the next chunk.
			return nil, errors.New("the column has fewer rows than its row group")
		case p.header.Type == pq.DictionaryPage:
			c.dictionaryPage = p
		case p.entries() > 0:
			return p, c.countRows(p)
		}
	}
}

// readHeader reads the next page header, and moves past that page.
func (c *columnChunk) readHeader() (*storedPage, error) {
	p, err := c.decodeHeader()
	if err != nil {
		return nil, err
	}
	c.offset = p.offset + int64(p.header.CompressedPageSize)
	hasNegativeSize := p.header.CompressedPageSize < 0 || p.header.UncompressedPageSize < 0 || p.entries() < 0
	if hasNegativeSize || c.offset > c.file.Size() {
		return nil, errors.New("its header is damaged")
	}
	return p, nil
}

// usualHeaderSize is enough for a page header without long statistics.
const usualHeaderSize = 512

// decodeHeader decodes the page header at c.offset. A header's length is not stored, so each failed try reads more bytes.
func (c *columnChunk) decodeHeader() (*storedPage, error) {
	const maxHeaderSize = 16 << 20
	bytesLeft := max(0, c.file.Size()-c.offset)
	for size := int64(usualHeaderSize); ; size *= 16 {
		data := make([]byte, min(size, bytesLeft))
		if err := readAt(c.file, data, c.offset); err != nil {
			return nil, err
		}
		p := new(storedPage)
		length, err := decodeThrift(data, &p.header)
		if err == nil {
			p.offset = c.offset + int64(length)
			// The statistics are not used, and they would keep the buffer alive.
			p.header.DataPageHeader.V.Statistics = pq.Statistics{}
			p.header.DataPageHeaderV2.V.Statistics = pq.Statistics{}
			return p, nil
		}
		if size > bytesLeft || size > maxHeaderSize {
			return nil, fmt.Errorf("its header is damaged (%w)", err)
		}
	}
}

// countRows sets p.rows and p.startsMidRow.
// A header counts only entries, so for a leaf in a list the repetition levels have to be read.
func (c *columnChunk) countRows(p *storedPage) error {
	if c.leaf.MaxRepetition == 0 {
		p.rows = int64(p.entries())
		return nil
	}
	data := newPageData(c.leaf)
	defer data.recycle(c.leaf)
	if _, err := data.readLevels(c, p); err != nil {
		return err
	}
	p.rows = int64(bytes.Count(data.repetitions, []byte{0}))
	p.startsMidRow = data.repetitions[0] != 0
	return nil
}
