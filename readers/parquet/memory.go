package parquet

import (
	"errors"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
	"tsthin/readers/internal/text"
)

// unchargedPageBytes is how much memory the pages of one block may take before they count against the budget.
const unchargedPageBytes = 64 << 20

// memory estimates the bytes that a page takes once it is decoded, without its dictionary.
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

// chargePages charges the memory budget for the pages of a block, which are all needed at once. The charge only grows, until
// the cursor is closed. It is an error if the pages exceed the budget, or if their rows are longer than a record may be.
func (c *cursor) chargePages(b *block) error {
	source := c.file.source
	var size, largestTextPage int64
	for _, queue := range c.queues {
		p := b.pages[queue.leaf]
		dictionary := p.chunk.dictionaryPage
		isDictionaryTooLong := dictionary != nil && p.chunk.hasTooLongValues(dictionary)
		if p.hasTooLongRows() || isDictionaryTooLong {
			return p.chunk.explain(errors.New(p.chunk.limit.Problem), p.firstRow)
		}
		leafSize := p.size
		if dictionary != nil {
			leafSize += int64(dictionary.header.UncompressedPageSize)
		}
		size += leafSize
		if p.chunk.leaf.Width == 0 {
			largestTextPage = max(largestTextPage, leafSize)
		}
	}
	due := size - unchargedPageBytes
	if due > source.MemoryLimit() {
		return fault.Data(fmt.Sprintf("%s: row %d: its pages unpack to %s, which is more than the %s of --memory; %s",
			source.Name, b.firstRow+1, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(source.MemoryLimit())),
			memoryAdvice(largestTextPage)))
	}
	if due > c.charged {
		source.Occupy(due - c.charged)
		c.charged = due
	}
	return nil
}

// memoryAdvice returns what a message advises about --memory. A very large page may hold a cell that no budget allows.
func memoryAdvice(pageSize int64) string {
	if pageSize > text.MaxRecord {
		return "raise it, unless a cell is longer than the limit of 64 MiB"
	}
	return "raise it"
}

// maxValueOverhead is a generous bound on the bytes that a value's length and levels add to a page.
const maxValueOverhead = 64

// hasTooLongValues reports whether a page's values are longer, on average, than a record may be.
func (c *columnChunk) hasTooLongValues(p *storedPage) bool {
	return int(p.header.UncompressedPageSize)/max(p.entries(), 1) > c.limit.Length+maxValueOverhead
}

// hasTooLongRows reports whether a page's rows are longer, on average, than a record may be.
// A row may be a list of many short values.
func (p *page) hasTooLongRows() bool {
	var size int64
	for _, part := range p.parts {
		size += int64(part.header.UncompressedPageSize)
	}
	return size/max(p.endRow-p.firstRow, 1) > int64(p.chunk.limit.Length+maxValueOverhead)
}

// checkSize fails if a page's header shows that the page is too large to decompress. chargePages alone would come too late,
// because pages of lists and the dictionaries of categoricals are decompressed before it sees them.
func (c *columnChunk) checkSize(p *storedPage) error {
	if c.hasTooLongValues(p) {
		return errors.New(c.limit.Problem)
	}
	size := int64(p.header.UncompressedPageSize)
	if budget := c.source.MemoryLimit(); size-unchargedPageBytes > budget {
		return fmt.Errorf("it unpacks to %s, which is more than the %s of --memory; %s",
			humanize.IBytes(uint64(size)), humanize.IBytes(uint64(budget)), memoryAdvice(size))
	}
	return nil
}

// checkLengths fails if a decoded value is longer than a record may be. A header shows only the average length.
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

// prefetchByteLimit returns how much memory the prefetched pages of one leaf may take.
func (c *cursor) prefetchByteLimit() int64 {
	const minBytes, maxBytes, budgetDivisor = 8 << 20, 64 << 20, 16
	return min(minBytes+c.file.source.MemoryLimit()/budgetDivisor, maxBytes) / int64(len(c.queues))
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
