package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/snappy"
)

func checkSnappy(t *testing.T, packed []byte) {
	size, err := snappy.DecodedLen(packed)
	if err != nil || size > 1<<20 {
		return
	}
	room := bytes.Repeat([]byte{0xa5}, size+64)
	err = unsnap(room[:size], packed)
	want, libraryErr := snappy.Decode(nil, packed)
	_, strictErr := snappy.DecodeStrict(nil, packed)
	// The library's usual decoder takes some extensions of the format too.
	if err == nil && (libraryErr != nil || !bytes.Equal(room[:size], want)) || err != nil && strictErr == nil || bytes.Count(room[size:], []byte{0xa5}) != 64 {
		t.Fatalf("%x: %v, but the library says %v", packed, err, libraryErr)
	}
}

func FuzzSnappy(f *testing.F) {
	f.Add(snappy.Encode(nil, bytes.Repeat([]byte("abcabcabd"), 30)))
	f.Add([]byte("\x08\x0cabcd\x0f\x04\x00\x00\x00"))
	f.Fuzz(checkSnappy)
}

func TestSnappyMatchesTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		var plain []byte
		for range random.IntN(300) {
			plain = binary.LittleEndian.AppendUint64(plain, math.Float64bits(float64(random.IntN(1+round))/100))
		}
		packed := snappy.Encode(nil, plain)
		checkSnappy(t, packed)
		packed[random.IntN(len(packed))] = byte(random.Uint32())
		checkSnappy(t, packed)
	}
}
