package series

import (
	"math"
	"sync"

	"tsthin/internal/table"
)

// Code stands for a key in a Codebook. Codes start at 1, so zero can mean that a key has none.
type Code = uint16

// Codebook gives codes to keys, so that the rows stored by a sort need not each hold their key.
// Several Encoders may fill it concurrently. Once it is full, it encodes no more, and later rows have to hold their keys.
type Codebook struct {
	Columns int // how many columns a key has
	Memory  int // how many bytes the keys may take, here and in each Encoder

	mutex     sync.Mutex
	directory Directory // a key's code is its number plus one
	keyBytes  int
	isFull    bool
}

// appendCodes appends the code of each key, and adds the keys that are new. It returns false if the book is full.
func (c *Codebook) appendCodes(codes []Code, keys []table.HashedKey, keyBytes []byte) ([]Code, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, key := range keys {
		c.isFull = c.isFull || c.directory.Len() == math.MaxUint16 || c.keyBytes+int(key.End-key.Start) > c.Memory
		if c.isFull {
			return codes, false
		}
		countBefore := c.directory.Len()
		number := c.directory.search(uint32(key.Hash), keyBytes[key.Start:key.End])
		if isNew := number == countBefore; isNew {
			c.keyBytes += int(key.End - key.Start)
		}
		codes = append(codes, Code(number+1))
	}
	return codes, true
}

// Dictionaries returns one dictionary for each key column, with a row for each code. Row zero is null.
// It must not be called while an Encoder is at work.
func (c *Codebook) Dictionaries() []table.Texts {
	columns := make([]table.Texts, c.Columns)
	for i := range columns {
		columns[i] = table.Texts{Spans: make([]table.Span, c.directory.Len()+1), IsDictionary: true}
	}
	for number := range c.directory.Len() {
		key := c.directory.Key(number)
		for i := range columns {
			text, isNull, rest := table.CutKey(key, c.Columns)
			key = rest
			if isNull {
				continue
			}
			column := &columns[i]
			column.Base = table.PadDictionary(column.Base)
			start := len(column.Base)
			column.Base = append(column.Base, text...)
			column.Spans[number+1] = table.Span{Start: uint32(start), End: uint32(len(column.Base))}
		}
	}
	// The fast paths of textNumbers load shortText bytes at a time, even of a shorter text.
	for i := range columns {
		columns[i].Base = append(columns[i].Base, make([]byte, shortText)...)
	}
	return columns
}

// Encoder looks up the codes of keys. It remembers the keys that it has met, so it seldom has to ask its Codebook.
// Each goroutine needs its own.
type Encoder struct {
	Book *Codebook

	known      *knownKeys
	codes      []Code // by a key's number in known
	hasGivenUp bool
	numbers    []int32     // for each row of the current call: its key's number in known
	batch      table.Batch // known.numberAll works on a batch, so this one stands in, with a single lane
}

// Encode sets codes[i] to the code of the key in row rows[i]. The rows must be in ascending order.
// If the keys are too many or too long, it returns false, and so do all later calls.
func (e *Encoder) Encode(codes []Code, keys []table.Texts, rows []int32) bool {
	if e.hasGivenUp {
		return false
	}
	if e.known == nil {
		e.known = newKnownKeys(len(keys), 1)
		e.batch.Lanes = make([]table.LaneRuns, 1)
	}
	lane := &e.batch.Lanes[0]
	lane.NewKeys = lane.NewKeys[:0]
	e.batch.KeyBytes = e.batch.KeyBytes[:0]
	e.batch.Keys = keys
	e.numbers = table.Resize(e.numbers, len(rows))
	e.known.numberAll(e.numbers, &e.batch, rows)
	e.batch.Keys = nil

	var fits bool
	e.codes, fits = e.Book.appendCodes(e.codes, lane.NewKeys, e.batch.KeyBytes)
	if !fits || e.known.size() > e.Book.Memory {
		*e = Encoder{Book: e.Book, hasGivenUp: true}
		return false
	}
	for i, number := range e.numbers {
		codes[i] = e.codes[number]
	}
	return true
}
