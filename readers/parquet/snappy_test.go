package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// checkSnappy compares decodeSnappy with the library, and checks that it writes nothing past its output.
func checkSnappy(t *testing.T, compressed []byte) {
	size, err := snappy.DecodedLen(compressed)
	if err != nil || size > 1<<20 {
		return
	}
	guard := bytes.Repeat([]byte{0xa5}, 64)
	buffer := append(make([]byte, size), guard...)
	err = decodeSnappy(buffer[:size], compressed)
	if !bytes.Equal(buffer[size:], guard) {
		t.Fatalf("%x: bytes past the output were changed", compressed)
	}
	if err != nil {
		// The library's usual decoder takes some extensions of the format too.
		if _, strictErr := snappy.DecodeStrict(nil, compressed); strictErr == nil {
			t.Fatalf("%x is sound, but gives %v", compressed, err)
		}
		return
	}
	want, err := snappy.Decode(nil, compressed)
	if err != nil || !bytes.Equal(buffer[:size], want) {
		t.Fatalf("%x gives %x, but the library gives %x, %v", compressed, buffer[:size], want, err)
	}
}

// compressedReadings compresses doubles with two decimals, as a sensor gives them.
func compressedReadings(random *rand.Rand, count, distinct int) []byte {
	var plain []byte
	for range count {
		plain = binary.LittleEndian.AppendUint64(plain, math.Float64bits(float64(random.IntN(distinct))/100))
	}
	return snappy.Encode(nil, plain)
}

// compressedPieces compresses literals and copies of all lengths, from near and far.
func compressedPieces(random *rand.Rand, size int) []byte {
	longest := 1 + random.IntN(90)
	farthest := 1 << random.IntN(13)
	var plain []byte
	for len(plain) < size {
		for range 1 + random.IntN(longest) {
			plain = append(plain, byte(random.Uint32()))
		}
		offset := 1 + random.IntN(min(len(plain), farthest))
		for range random.IntN(longest + 8) {
			plain = append(plain, plain[len(plain)-offset])
		}
	}
	return snappy.Encode(nil, plain)
}

func FuzzSnappy(f *testing.F) {
	f.Add(compressedReadings(rand.New(rand.NewPCG(1, 1)), 100, 1000))
	f.Add(compressedPieces(rand.New(rand.NewPCG(1, 1)), 1000))
	f.Add(snappy.Encode(nil, bytes.Repeat([]byte("abcabcabd"), 30)))
	f.Add([]byte("\x08\x0cabcd\x0f\x04\x00\x00\x00"))
	f.Fuzz(checkSnappy)
}

func TestSnappyMatchesTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		compressed := compressedReadings(random, random.IntN(300), 1+round)
		if round%2 == 0 {
			compressed = compressedPieces(random, random.IntN(10_000))
		}
		checkSnappy(t, compressed)
		compressed[random.IntN(len(compressed))] = byte(random.Uint32())
		checkSnappy(t, compressed)
	}
}

func BenchmarkSnappy(b *testing.B) {
	const count = 100_000
	compressed := compressedReadings(rand.New(rand.NewPCG(1, 1)), count, 20_000)
	plain := make([]byte, 8*count)
	b.Run("own", func(b *testing.B) {
		b.SetBytes(int64(len(plain)))
		for b.Loop() {
			if err := decodeSnappy(plain, compressed); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		b.SetBytes(int64(len(plain)))
		for b.Loop() {
			if _, err := snappy.Decode(plain, compressed); err != nil {
				b.Fatal(err)
			}
		}
	})
}
