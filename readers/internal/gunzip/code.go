package gunzip

import "math/bits"

const (
	longestCode = 15
	maxSymbols  = 288
	// The symbols below endOfBlock are literal bytes.
	endOfBlock       = 256
	firstMatchSymbol = 257
	noSymbol         = -1
)

// These say how many bits of the stream index a lookup table. Longer codes are left to decodeSymbol.
const (
	lengthTableBits   = 11
	distanceTableBits = 10
)

// These are the fields of an entry in a lookup table. Its lowest byte is the number of bits to consume, extra bits included.
// The kernel leaves an entry with neither flag to decodeSymbol.
const (
	codeLengthShift = 8
	matchFlag       = 1 << 15 // for a length or a distance
	baseShift       = 16
	literalFlag     = 1 << 31
)

// meaning is what a symbol stands for: its base plus the number in the extra bits that follow its code.
type meaning struct {
	base      int
	extraBits int
	flag      uint32
}

var (
	lengthMeanings   = newLengthMeanings()
	distanceMeanings = newRanges(1, 30, 2)
)

func newLengthMeanings() []meaning {
	const longestMatch = 258
	meanings := make([]meaning, firstMatchSymbol)
	for literal := range endOfBlock {
		meanings[literal] = meaning{base: literal, flag: literalFlag}
	}
	meanings = append(meanings, newRanges(3, 28, 4)...)
	return append(meanings, meaning{base: longestMatch, flag: matchFlag})
}

// newRanges returns the meanings of count symbols that stand for adjoining ranges of numbers, from base on.
// They come in groups of groupSize. The first two groups have no extra bits, and each later group has one more than the last.
func newRanges(base, count, groupSize int) []meaning {
	ranges := make([]meaning, count)
	for i := range ranges {
		extraBits := max(i/groupSize-1, 0)
		ranges[i] = meaning{base: base, extraBits: extraBits, flag: matchFlag}
		base += 1 << extraBits
	}
	return ranges
}

// code is a canonical Huffman code.
type code struct {
	counts  [longestCode + 1]int         // of the codes of each length
	symbols [maxSymbols]uint16           // in the order of their codes
	longest int                          // the length of the longest code
	table   [1 << lengthTableBits]uint32 // the kernel's lookup table
}

// define sets up the code from the length of each symbol's code, which is zero for an unused symbol. It reports whether
// the code is complete: each sequence of bits starts with exactly one code. As in zlib, two incomplete codes are
// accepted too: one with no symbol, and one with a single symbol of one bit.
func (c *code) define(lengths []byte) bool {
	clear(c.counts[:])
	for _, length := range lengths {
		c.counts[length]++
	}
	c.counts[0] = 0
	c.longest = 0
	var next [longestCode + 1]int // for each length, the index in symbols of its next symbol
	unused := 1                   // how many sequences of the current length start with no code
	for length := 1; length <= longestCode; length++ {
		next[length] = next[length-1] + c.counts[length-1]
		unused = 2*unused - c.counts[length]
		if c.counts[length] > 0 {
			c.longest = length
		}
	}
	for symbol, length := range lengths {
		if length > 0 {
			c.symbols[next[length]] = uint16(symbol)
			next[length]++
		}
	}
	isTrivial := c.longest <= 1 && c.counts[1] <= 1
	return unused == 0 || isTrivial
}

// decode returns the symbol whose code is the lowest bits of next, or noSymbol. It also returns how many bits it has read.
func (c *code) decode(next uint64) (symbol, length int) {
	// rank is the index of the bits read so far, among the sequences of that length that do not start with a shorter code.
	rank := 0
	shorterCodes := 0
	for length := 1; length <= c.longest; length++ {
		rank = 2*rank + int(next&1)
		next >>= 1
		if rank < c.counts[length] {
			return int(c.symbols[shorterCodes+rank]), length
		}
		rank -= c.counts[length]
		shorterCodes += c.counts[length]
	}
	return noSymbol, c.longest
}

// fillTable builds the lookup table, one bit of its index at a time. For each bit it doubles the table by copying it,
// and then enters the codes of that length.
func (c *code) fillTable(tableBits int, meanings []meaning) {
	c.table[0] = 0
	symbols := c.symbols[:]
	var sequence uint16 // the next code, whose highest bit comes first in the stream
	for length := 1; length <= tableBits; length++ {
		half := 1 << (length - 1)
		copy(c.table[half:], c.table[:half])
		sequence *= 2
		for _, symbol := range symbols[:c.counts[length]] {
			if int(symbol) < len(meanings) {
				c.table[bits.Reverse16(sequence)>>(16-length)] = meanings[symbol].entry(length)
			}
			sequence++
		}
		symbols = symbols[c.counts[length]:]
	}
}

func (m meaning) entry(codeLength int) uint32 {
	return m.flag | uint32(m.base<<baseShift|codeLength<<codeLengthShift|(codeLength+m.extraBits))
}
