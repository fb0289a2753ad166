package gunzip

import (
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
)

// errNeedsInput means that the buffered input ends within a symbol. Nothing of that symbol has been consumed.
var errNeedsInput = errors.New("the buffered input is used up")

// bitReader reads a stream bit by bit, the lowest bit of each byte first.
type bitReader struct {
	// The lowest count bits of bits are the next ones of the stream. The higher bits are either zero or a preview of later ones.
	bits  uint64
	count int

	input      [inputSize]byte
	at, filled int // input[at:filled] has not been moved to bits yet

	source    io.Reader
	sourceErr error
	offset    int64 // where input[0] lies in the stream
}

func (r *bitReader) reset(source io.Reader) {
	r.bits = 0
	r.count = 0
	r.at = 0
	r.filled = 0
	r.source = source
	r.sourceErr = nil
	r.offset = 0
}

// readMore waits for more input. The buffer must be used up.
func (r *bitReader) readMore() error {
	r.offset += int64(r.filled)
	r.at = 0
	r.filled = 0
	for r.filled == 0 && r.sourceErr == nil {
		r.filled, r.sourceErr = r.source.Read(r.input[:])
	}
	switch {
	case r.filled > 0:
		return nil
	case errors.Is(r.sourceErr, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return r.sourceErr
}

// refill moves buffered input to bits, until there are at least 56 bits or the buffer is used up.
func (r *bitReader) refill() {
	for r.count < 56 && r.at < r.filled {
		r.bits |= uint64(r.input[r.at]) << r.count
		r.count += 8
		r.at++
	}
}

func (r *bitReader) drop(n int) {
	r.bits >>= n
	r.count -= n
}

// take waits for the next n <= 32 bits, and returns them as a number.
func (r *bitReader) take(n int) (int, error) {
	r.refill()
	for r.count < n {
		if err := r.readMore(); err != nil {
			return 0, err
		}
		r.refill()
	}
	value := lowBits(r.bits, n)
	r.drop(n)
	return value, nil
}

// takeSymbol waits for the next symbol of a code.
func (r *bitReader) takeSymbol(c *code) (int, error) {
	for {
		r.refill()
		symbol, length := c.decode(r.bits)
		if isBuffered := length <= r.count; isBuffered {
			if symbol == noSymbol {
				return 0, r.damage()
			}
			r.drop(length)
			return symbol, nil
		}
		if err := r.readMore(); err != nil {
			return 0, err
		}
	}
}

func (r *bitReader) skipToByte() { r.drop(r.count % 8) }

// damage returns the error for a stream that is corrupt at the next bit.
func (r *bitReader) damage() error {
	return flate.CorruptInputError(r.offset + int64(r.at-r.count/8))
}

func lowBits(bits uint64, n int) int { return int(bits & (1<<n - 1)) }
