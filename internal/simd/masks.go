package simd

import (
	"encoding/binary"
	"math/bits"
)

// Stride is how many bytes one Masks covers.
const Stride = 64

// Masks classifies 64 bytes of CSV. Each mask has a bit for each byte, the first byte lowest. Feeds are LFs, and Returns are CRs.
type Masks struct {
	Delimiters, Feeds, Returns, Quotes uint64
}

// classifyPortable looks at eight bytes at a time.
func classifyPortable(masks []Masks, data []byte, delimiter byte) {
	for i := range masks {
		var m Masks
		for at := 0; at < Stride; at += 8 {
			word := binary.LittleEndian.Uint64(data[i*Stride+at:])
			m.Delimiters |= equalBits(word, delimiter) << at
			m.Feeds |= equalBits(word, '\n') << at
			m.Returns |= equalBits(word, '\r') << at
			m.Quotes |= equalBits(word, '"') << at
		}
		masks[i] = m
	}
}

// equalBits returns a bit for each byte of word that is b.
func equalBits(word uint64, b byte) uint64 {
	const (
		ones    = 0x0101010101010101
		lowBits = 0x7f7f7f7f7f7f7f7f
		gather  = 0x0102040810204080 // multiplying by this collects the lowest bit of each byte in the top byte
	)
	differences := word ^ ones*uint64(b)
	// The addition carries into the high bit of each byte that has any lower bit.
	nonzero := (differences&lowBits + lowBits) | differences
	equal := ^(nonzero | lowBits) >> 7
	return equal * gather >> 56
}

func appendPositionsPortable(dst []uint32, masks []uint64, base uint32) []uint32 {
	for _, mask := range masks {
		for mask != 0 {
			dst = append(dst, base+uint32(bits.TrailingZeros64(mask)))
			mask &= mask - 1
		}
		base += Stride
	}
	return dst
}
