package parquet

import (
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
)

// unchargedPages is how many bytes the pages of one row may take beyond the budget.
const unchargedPages = 64 << 20

// memory is roughly what a page takes once it is decoded, without its dictionary.
func (p *page) memory() int64 {
	var size int64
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

// checkMemory refuses a block whose pages, which are all needed at once, do not fit.
func (c *cursor) checkMemory(b *block) error {
	var size int64
	for _, queue := range c.queues {
		p := b.pages[queue.leaf]
		size += p.size
		if dictionary := p.chunk.dictionaryPage; dictionary != nil {
			size += int64(dictionary.header.UncompressedPageSize)
		}
	}
	if limit := c.file.source.MemoryLimit(); size-unchargedPages > limit {
		return fault.Data(fmt.Sprintf("%s: row %d: its pages unpack to %s, which is more than the %s of --memory; raise it",
			c.file.source.Name, b.firstRow+1, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(limit))))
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
	const mostSpare = 4
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.spare) < mostSpare {
		p.spare = append(p.spare, d)
	}
}
