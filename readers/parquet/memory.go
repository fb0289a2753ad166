package parquet

import (
	"errors"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
	"tsthin/readers/internal/text"
)

// unchargedPages is how many bytes the pages of one row may take beyond the budget.
const unchargedPages = 64 << 20

// memory is roughly what a page takes once it is decoded, without its dictionary.
func (p *page) memory() int64 {
	const overhead = 1500 // its header, its chunk and its other structs, which add up in a wide file
	size := int64(overhead)
	for _, part := range p.parts {
		size += int64(part.header.UncompressedPageSize)
		switch width := int64(p.chunk.leaf.Width); {
		case usesDictionary(part.encoding()), width == 0:
			size += 4 * int64(part.entries()) // for indexes or offsets
		default:
			size = max(size, width*int64(part.entries())) // Deltas unpack to whole values.
		}
	}
	return size
}

// chargePages counts the pages of a block, which are all needed at once, against the budget. It refuses those that cannot fit.
func (c *cursor) chargePages(b *block) error {
	source := c.file.source
	var size, longestTextPage int64
	for _, queue := range c.queues {
		p := b.pages[queue.leaf]
		dictionary := p.chunk.dictionaryPage
		if p.hasTooLongRows() || dictionary != nil && p.chunk.hasTooLongValues(dictionary) {
			return p.chunk.explain(errors.New(p.chunk.limit.Problem), p.firstRow)
		}
		own := p.size
		if dictionary != nil {
			own += int64(dictionary.header.UncompressedPageSize)
		}
		size += own
		if p.chunk.leaf.Width == 0 {
			longestTextPage = max(longestTextPage, own)
		}
	}
	due := size - unchargedPages
	if due > source.MemoryLimit() {
		return fault.Data(fmt.Sprintf("%s: row %d: its pages unpack to %s, which is more than the %s of --memory; %s",
			source.Name, b.firstRow+1, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(source.MemoryLimit())),
			memoryAdvice(longestTextPage)))
	}
	if due > c.charged {
		source.Occupy(due - c.charged)
		c.charged = due
	}
	return nil
}

// memoryAdvice warns if a page is so large that one cell of it may be beyond any budget.
func memoryAdvice(pageSize int64) string {
	if pageSize > text.MaxRecord {
		return "raise it, unless a cell is longer than the limit of 64 MiB"
	}
	return "raise it"
}

// framing is more than the length and the levels of a value take.
const framing = 64

// hasTooLongValues reports a page whose values are longer, on average, than a record may be.
func (c *columnChunk) hasTooLongValues(p *storedPage) bool {
	return int(p.header.UncompressedPageSize)/max(p.entries(), 1) > c.limit.Length+framing
}

// hasTooLongRows is the same for rows, which may be lists of many short values.
func (p *page) hasTooLongRows() bool {
	var size int64
	for _, part := range p.parts {
		size += int64(part.header.UncompressedPageSize)
	}
	return size/max(p.endRow-p.firstRow, 1) > int64(p.chunk.limit.Length+framing)
}

// checkSize refuses a page by its header. Pages of lists and of categories are unpacked before chargePages sees them.
func (c *columnChunk) checkSize(p *storedPage) error {
	if c.hasTooLongValues(p) {
		return errors.New(c.limit.Problem)
	}
	size := int64(p.header.UncompressedPageSize)
	if budget := c.source.MemoryLimit(); size-unchargedPages > budget {
		return fmt.Errorf("it unpacks to %s, which is more than the %s of --memory; %s",
			humanize.IBytes(uint64(size)), humanize.IBytes(uint64(budget)), memoryAdvice(size))
	}
	return nil
}

// checkLengths finds a value that is too long among short ones, which no header shows.
func (c *columnChunk) checkLengths(v *values) error {
	if v.width > 0 || len(v.plain) <= c.limit.Length {
		return nil
	}
	for i := range v.count {
		if len(v.at(i))-lengthSize > c.limit.Length {
			return errors.New(c.limit.Problem)
		}
	}
	return nil
}

// prefetchMemory is what the pages of one leaf may take that are decoded before any block needs them.
func (c *cursor) prefetchMemory() int64 {
	const least, most, budgetShare = 8 << 20, 64 << 20, 16
	return min(least+c.file.source.MemoryLimit()/budgetShare, most) / int64(len(c.queues))
}

// FreshSize implements format.LeafBlock.
func (b *block) FreshSize() int64 {
	var size int64
	for _, p := range b.pages {
		if p != nil && p.firstRow == b.firstRow {
			size += p.size
		}
	}
	return size
}

// Release implements format.LeafBlock.
func (b *block) Release() {
	for _, p := range b.pages {
		if p != nil {
			p.release()
		}
	}
	clear(b.pages)
}

// pagePool keeps the buffers of a few pages of one leaf. Its methods may be called concurrently.
// A sync.Pool would keep some for each processor, and lose them all to the garbage collector.
type pagePool struct {
	mutex sync.Mutex
	spare []*pageData
}

func (p *pagePool) get() *pageData {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	n := len(p.spare)
	if n == 0 {
		return new(pageData)
	}
	d := p.spare[n-1]
	p.spare[n-1] = nil
	p.spare = p.spare[:n-1]
	return d
}

func (p *pagePool) put(d *pageData) {
	const maxSpare = 4
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.spare) < maxSpare {
		p.spare = append(p.spare, d)
	}
}
