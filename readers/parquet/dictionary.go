package parquet

import (
	"errors"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/rle"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// dictionary is the distinct values of a column chunk. It converts them at most once to each form, for all blocks.
// Its methods may be called concurrently, and what they return is read-only.
type dictionary struct {
	values
	floats conversion[float64]
	times  conversion[int64]

	textOnce  sync.Once
	text      []byte
	textSpans []table.Span
}

// conversion is a dictionary's values as numbers.
type conversion[T float64 | int64] struct {
	once   sync.Once
	values []T
	ok     bool // every value was converted
}

// get returns the converted values, and whether all could be converted. Only the first call uses convert, so all blocks of a
// cursor must convert a column in the same way.
func (c *conversion[T]) get(d *dictionary, convert converter[T]) ([]T, bool) {
	c.once.Do(func() {
		c.values = make([]T, d.count)
		c.ok = convert(c.values, d.plain)
	})
	return c.values, c.ok
}

// texts returns the values as text, and the span of each.
func (d *dictionary) texts(l *leaf) ([]byte, []table.Span) {
	d.textOnce.Do(func() {
		d.textSpans = make([]table.Span, d.count)
		for i := range d.textSpans {
			d.text = table.PadDictionary(d.text)
			start := uint32(len(d.text))
			d.text, _ = l.appendText(d.text, l.Value(d.at(i)))
			d.textSpans[i] = table.Span{Start: start, End: uint32(len(d.text))}
		}
		d.text = append(d.text, make([]byte, 16)...) // This padding lets short texts be read a word at a time.
	})
	return d.text, d.textSpans
}

// loadDictionary returns the chunk's dictionary. The first call decodes it.
func (c *columnChunk) loadDictionary() (*dictionary, error) {
	c.dictionaryOnce.Do(func() {
		// The error is set beforehand, so that later calls fail too if the decoder panics.
		c.dictionaryErr = errors.New("its dictionary is missing or damaged")
		if c.dictionaryPage != nil {
			c.dictionaryErr = c.decodeDictionary()
		}
	})
	return &c.dictionary, c.dictionaryErr
}

func (c *columnChunk) decodeDictionary() error {
	buffers := pageData{scratch: new(scratch)} // The dictionary points into them, so they are not from a pool.
	_, body, err := buffers.readBody(c, c.dictionaryPage, 0)
	if err != nil {
		return err
	}
	if err := c.dictionary.decodeValues(c.leaf, pq.Plain, body, c.dictionaryPage.entries()); err != nil {
		return err
	}
	return c.checkLengths(&c.dictionary.values)
}

func usesDictionary(encoding pq.Encoding) bool {
	return encoding == pq.RLEDictionary || encoding == pq.PlainDictionary //nolint:staticcheck // Files of version 1 have it.
}

// decodeIndexes replaces a page's values with indexes into the chunk's dictionary.
func (d *pageData) decodeIndexes(c *columnChunk, encoded []byte, count int) error {
	dictionary, err := c.loadDictionary()
	if err != nil {
		return err
	}
	const padding = 8 // Indexes are packed in groups of eight.
	indexes, err := new(rle.DictionaryEncoding).DecodeInt32(slices.Grow(d.indexes[:0], count+padding), encoded)
	if err != nil {
		return err
	}
	if len(indexes) < count {
		return errTooFew
	}
	if !simd.AreBelow(indexes[:count], uint32(dictionary.count)) {
		return errors.New("it points past its dictionary")
	}
	d.dictionary = dictionary
	d.indexes = indexes
	return nil
}
