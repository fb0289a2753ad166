package parquet

import (
	"math"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
)

// leaf is what all chunks of one leaf of the schema share. It is read-only once New has returned.
type leaf struct {
	node       *parquetrow.Node
	order      order
	categories *categories // set for a categorical, which always gets a dictionary
}

func newLeaf(node *parquetrow.Node) *leaf { return &leaf{node: node, order: orderOf(node)} }

func (l *leaf) physicalType() pq.Type { return l.node.Element.Type.V }

// chunk is a column chunk: one leaf of one row group. Different chunks may be encoded concurrently.
type chunk struct {
	*leaf
	parquetrow.Column

	// Encoding fills these. The offsets in meta count from the chunk's start.
	encoded []byte
	meta    pq.ColumnMetaData
	indexes []int32 // into the dictionary; the chunkEncoder owns them, and they are valid only while it encodes this chunk
}

func newChunk(l *leaf) *chunk {
	return &chunk{leaf: l, Column: parquetrow.Column{Leaf: l.node.Leaf()}}
}

// scheme is a way to encode the values of a chunk.
type scheme struct {
	encoding   pq.Encoding
	indexWidth int  // in bits, for a dictionary
	isThorough bool // compress at a higher level, which pays for text and for values that repeat often
}

var deltaScheme = scheme{encoding: pq.DeltaBinaryPacked}

func (s scheme) usesDictionary() bool { return s.encoding == pq.RLEDictionary }

// encode makes the pages of a chunk, for a file of at most limit bytes. Zero is no limit.
func (w *chunkEncoder) encode(c *chunk, limit int64) error {
	c.encoded = c.encoded[:0]
	c.meta = pq.ColumnMetaData{
		Type:         c.physicalType(),
		PathInSchema: c.node.Path,
		Codec:        w.codec.kind,
		NumValues:    int64(len(c.Definitions)),
	}
	schemes, hasDictionary := w.listSchemes(c, limit)
	boundsFrom := c.Plain
	if hasDictionary {
		c.indexes = w.dictionary.indexes
		if err := w.appendDictionaryPage(c); err != nil {
			return err
		}
		if c.categories == nil {
			boundsFrom = w.dictionary.plain // The distinct values have the same bounds, and are far fewer.
		}
	}
	c.meta.Statistics = c.statistics(boundsFrom)
	chosen, err := w.chooseScheme(c, schemes)
	if err != nil {
		return err
	}
	c.meta.Encoding = []pq.Encoding{chosen.encoding, pq.RLE}
	if chosen.usesDictionary() {
		c.meta.Encoding = append(c.meta.Encoding, pq.Plain)
	} else {
		// Any dictionary page was only needed for the comparison.
		c.encoded = c.encoded[:0]
		c.meta.TotalUncompressedSize = 0
	}
	c.meta.DataPageOffset = int64(len(c.encoded))
	if err := w.appendDataPages(c, chosen); err != nil {
		return err
	}
	c.meta.TotalCompressedSize = int64(len(c.encoded))
	return nil
}

// listSchemes returns the schemes that are worth a trial, the fastest first. It builds the dictionary if one of them needs it.
func (w *chunkEncoder) listSchemes(c *chunk, limit int64) (schemes []scheme, hasDictionary bool) {
	if c.categories != nil {
		w.dictionary.build(c.Leaf, c.categories.seed(limit), c.Plain, math.MaxInt)
		return w.dictionarySchemes(), true
	}
	if len(c.Plain) == 0 || c.physicalType() == pq.Boolean {
		return []scheme{{encoding: pq.Plain}}, false
	}
	allowsDeltas, isRising := c.surveyIntegers()
	if allowsDeltas {
		schemes = append(schemes, deltaScheme)
	}
	hasDictionary = !isRising && w.dictionary.build(c.Leaf, nil, c.Plain, min(maxDictionarySize, len(c.Plain)*3/4))
	if hasDictionary {
		schemes = append(schemes, w.dictionarySchemes()...)
	}
	hasFewDistinct := hasDictionary && len(w.dictionary.plain) < len(c.Plain)/8
	if !hasFewDistinct {
		schemes = append(schemes, scheme{encoding: pq.Plain, isThorough: hasDictionary || c.Width == 0})
	}
	return schemes, hasDictionary
}

// dictionarySchemes returns a scheme with the narrowest indexes, and perhaps one whose indexes are padded to whole bytes.
// A codec can find patterns in whole bytes that it misses in packed bits.
func (w *chunkEncoder) dictionarySchemes() []scheme {
	width := w.dictionary.indexWidth()
	schemes := []scheme{{encoding: pq.RLEDictionary, indexWidth: width}}
	if width%8 != 0 && w.codec.kind != pq.Uncompressed {
		schemes = append(schemes, scheme{encoding: pq.RLEDictionary, indexWidth: width + 8 - width%8})
	}
	return schemes
}

// chooseScheme tries each scheme on a sample of the chunk, and returns the best. A later, slower scheme wins only if it is
// clearly smaller. If the chunk has a dictionary, c.encoded must hold the dictionary page.
func (w *chunkEncoder) chooseScheme(c *chunk, schemes []scheme) (scheme, error) {
	const (
		minSample, maxSample = 512, 8192 // entries
		clearlySmaller       = 0.97
	)
	best := schemes[0]
	if len(schemes) == 1 {
		return best, nil
	}
	entries := len(c.Definitions)
	sampleEntries := min(max(entries/16, minSample), maxSample)
	if schemes[len(schemes)-1].isThorough {
		// Repeats among PLAIN values lie far apart, so the codec needs a larger sample to find them.
		sampleEntries = min(max(entries/4, minSample), 4*maxSample)
	}
	bestSize := math.Inf(1)
	for _, s := range schemes {
		sample := c.samplePage(sampleEntries, s)
		w.encodeDataPage(&w.trial, c, sample, s)
		if w.trial.err != nil {
			return best, w.trial.err
		}
		size := float64(len(w.trial.compressed)) * float64(entries) / float64(sample.entries())
		if s.usesDictionary() {
			size += float64(len(c.encoded))
		}
		if size < clearlySmaller*bestSize {
			best = s
			bestSize = size
		}
	}
	return best, nil
}

// samplePage cuts a page of about sampleEntries entries from the middle of the chunk.
func (c *chunk) samplePage(sampleEntries int, s scheme) page {
	entries := len(c.Definitions)
	sampleStart := (entries - sampleEntries) / 2
	var before page
	for before.to.Entries < sampleStart {
		before = c.pageAfter(before, sampleStart-before.to.Entries, s)
	}
	if before.to.Entries == entries {
		before = page{} // No row starts after sampleStart, because the last row is a long list. The first rows serve instead.
	}
	return c.pageAfter(before, sampleEntries, s)
}

// surveyIntegers examines a chunk of integers, and returns false twice for any other chunk.
// allowsDeltas means that no delta can overflow, which matters because readers treat such an overflow differently.
// isRising means that each value is greater than the one before.
func (c *chunk) surveyIntegers() (allowsDeltas, isRising bool) {
	if physical := c.physicalType(); physical != pq.Int32 && physical != pq.Int64 {
		return false, false
	}
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	isRising = true
	for plain := c.Plain; len(plain) > 0; plain = plain[c.Width:] {
		value := signedAt(plain, c.Width)
		if value <= greatest {
			isRising = false
		}
		least = min(least, value)
		greatest = max(greatest, value)
	}
	return uint64(greatest-least) < 1<<(8*c.Width-2), isRising
}
