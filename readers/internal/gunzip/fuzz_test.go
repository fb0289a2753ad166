package gunzip

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"testing"
)

// FuzzReader compares the decoder with the library. The seed decides the sizes of the reads on both of its sides.
func FuzzReader(f *testing.F) {
	random := rand.New(rand.NewPCG(6, 6))
	for seed := range uint64(24) {
		packed := member(random, content(random, random.IntN(1<<random.IntN(12))))
		if seed%4 == 0 {
			packed = append(packed, member(random, content(random, 40))...)
		}
		f.Add(packed, seed)
		f.Add(append(bytes.Clone(packed), make([]byte, seed)...), seed)
	}
	// This one is small, yet it fills the decoder's output with the longest matches.
	var long bytes.Buffer
	writer := gzip.NewWriter(&long)
	_, _ = writer.Write(bytes.Repeat([]byte("1,2\n"), outputSize/3))
	_ = writer.Close()
	f.Add(long.Bytes(), uint64(0))

	reader := new(decoder)
	f.Fuzz(func(t *testing.T, packed []byte, seed uint64) {
		random := rand.New(rand.NewPCG(seed, seed))
		want, wantErr := unpack(&libraryReader{input: bufio.NewReader(nil)}, bytes.NewReader(packed), random)
		inputs := []io.Reader{bytes.NewReader(packed), unevenReader{Reader: bytes.NewReader(packed), random: random}}
		for _, input := range inputs {
			got, err := unpack(reader, input, random)
			// Before a cut, the decoder may give a few more bytes.
			isAlike := bytes.Equal(got, want) || err != nil && bytes.HasPrefix(got, want)
			if !isAlike || (err == nil) != (wantErr == nil) {
				t.Fatalf("got %d bytes and %v, not %d and %v", len(got), err, len(want), wantErr)
			}
		}
	})
}
