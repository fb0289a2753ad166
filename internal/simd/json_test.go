package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestJSONKernelsMatchTheirTwins(t *testing.T) {
	const strides = 5
	const alphabet = "\"\\{}[],: \t\r\nx;\x00\xfb"
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		data := make([]byte, strides*Stride)
		kept := []uint64{random.Uint64(), 0, ^uint64(0), random.Uint64() | random.Uint64(), random.Uint64()}
		var want []byte
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
			if kept[i/Stride]>>(i%Stride)&1 != 0 {
				want = append(want, data[i])
			}
		}
		fast := make([]JSONMasks, strides)
		slow := make([]JSONMasks, strides)
		classifyJSON(fast, data)
		classifyJSONPortable(slow, data)
		if !slices.Equal(fast, slow) {
			t.Fatalf("%q has the masks %x, want %x", data, fast, slow)
		}
		for _, squeeze := range []func(dst, data []byte, kept []uint64){Squeeze, squeezePortable} {
			got := make([]byte, len(data))
			squeeze(got, data, kept)
			if !bytes.HasPrefix(got, want) {
				t.Fatalf("%q is squeezed to %q, want %q", data, got, want)
			}
		}
	}
}
