package parquet

import (
	"math"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
)

// leaf is what all chunks of one leaf of the schema share. It is only read.
type leaf struct {
	node       *parquetrow.Node
	order      order
	categories *categories // set for a categorical, which always gets a dictionary
}

func newLeaf(node *parquetrow.Node) *leaf { return &leaf{node: node, order: orderOf(node)} }

func (l *leaf) physicalType() pq.Type { return l.node.Element.Type.V }

// chunk is one leaf of a row group. Different ones may be encoded concurrently.
type chunk struct {
	*leaf
	parquetrow.Column

	// Encoding fills these. The offsets in meta count from the chunk's start.
	encoded []byte
	meta    pq.ColumnMetaData
	indexes []int32 // into the dictionary; they belong to the encoder, and last while it is at this chunk
}

func newChunk(l *leaf) *chunk {
	return &chunk{leaf: l, Column: parquetrow.Column{Leaf: l.node.Leaf()}}
}

// scheme is a way to encode the values of a chunk.
type scheme struct {
	encoding   pq.Encoding
	indexWidth int  // in bits, for a dictionary
	isThorough bool // the values are text or often come again, so a thorough search for matches pays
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
	bounded := c.Plain
	if hasDictionary {
		c.indexes = w.dictionary.indexes
		if err := w.appendDictionaryPage(c); err != nil {
			return err
		}
		if c.categories == nil {
			bounded = w.dictionary.plain // It has the same bounds, and far fewer values.
		}
	}
	c.meta.Statistics = c.statistics(bounded)
	chosen, err := w.chooseScheme(c, schemes)
	if err != nil {
		return err
	}
	c.meta.Encoding = []pq.Encoding{chosen.encoding, pq.RLE}
	if chosen.usesDictionary() {
		c.meta.Encoding = append(c.meta.Encoding, pq.Plain)
	} else {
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

// listSchemes returns the schemes that are worth a trial, the quickest first. It builds the dictionary if one of them needs it.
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

// dictionarySchemes offers indexes of whole bytes too, since a codec finds patterns in those that it misses in packed bits.
func (w *chunkEncoder) dictionarySchemes() []scheme {
	width := w.dictionary.indexWidth()
	schemes := []scheme{{encoding: pq.RLEDictionary, indexWidth: width}}
	if width%8 != 0 && w.codec.kind != pq.Uncompressed {
		schemes = append(schemes, scheme{encoding: pq.RLEDictionary, indexWidth: width + 8 - width%8})
	}
	return schemes
}

// chooseScheme tries each scheme on rows from the middle of the chunk, whose dictionary page is encoded already.
// A slower scheme has to be clearly smaller.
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
		// The matches that a codec finds among PLAIN values lie far apart.
		sampleEntries = min(max(entries/4, minSample), 4*maxSample)
	}
	bestSize := math.Inf(1)
	for _, s := range schemes {
		var before page
		for middle := (entries - sampleEntries) / 2; before.to.Entries < middle; {
			before = c.pageAfter(before, middle-before.to.Entries, s)
		}
		if before.to.Entries == entries {
			before = page{} // The last row is a list that reaches back past the middle.
		}
		sample := c.pageAfter(before, sampleEntries, s)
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

// surveyIntegers reports whether the chunk has integers whose deltas cannot overflow, on which readers differ,
// and whether each is greater than the one before.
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
