package gunzip

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

// content mixes rows, noise, rare bytes and repeats at all distances.
func content(random *rand.Rand, size int) []byte {
	data := []byte("t,v\n")
	for len(data) < size {
		switch random.IntN(6) {
		case 0:
			for range random.IntN(200) {
				data = append(data, byte(random.ExpFloat64()*12))
			}
		case 1:
			distance := 1 + random.IntN(min(len(data), 1<<random.IntN(17)))
			for range random.IntN(600) {
				data = append(data, data[len(data)-distance])
			}
		default:
			data = fmt.Appendf(data, "%d,%.2f\n", len(data), random.NormFloat64())
		}
	}
	return data[:size]
}

// member packs data at any level, with flushes, and with the optional fields of a header.
func member(random *rand.Rand, data []byte) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, random.IntN(12)-2)
	if random.IntN(2) == 0 {
		writer.Header = gzip.Header{Name: "a.csv", Comment: "rows", Extra: []byte{0, 1, 2}}
	}
	for len(data) > 0 {
		n, _ := writer.Write(data[:1+random.IntN(len(data))])
		data = data[n:]
		_ = writer.Flush()
	}
	_ = writer.Close()
	return packed.Bytes()
}

// unevenReader reads pieces of random sizes.
type unevenReader struct {
	io.Reader
	random *rand.Rand
}

func (r unevenReader) Read(data []byte) (int, error) {
	return r.Reader.Read(data[:min(len(data), 1+r.random.IntN(1<<r.random.IntN(19)))])
}

func unpack(reader Reader, input io.Reader, random *rand.Rand) ([]byte, error) {
	if err := reader.Reset(input); err != nil {
		return nil, err
	}
	return io.ReadAll(unevenReader{Reader: reader, random: random})
}

func readers() []Reader { return []Reader{new(decoder), &libraryReader{input: bufio.NewReader(nil)}} }

func TestMembersComeBackAsTheyWere(t *testing.T) {
	for _, reader := range readers() {
		random := rand.New(rand.NewPCG(1, 1))
		for round := range 100 {
			var want, packed []byte
			for range 1 + random.IntN(2) {
				data := content(random, random.IntN(1<<random.IntN(20)))
				want = append(want, data...)
				packed = append(packed, member(random, data)...)
				if random.IntN(2) == 0 {
					packed = append(packed, make([]byte, random.IntN(1<<random.IntN(18)))...)
				}
			}
			input := iotest.DataErrReader(unevenReader{Reader: bytes.NewReader(packed), random: random})
			if round%2 == 0 {
				input = bytes.NewReader(packed)
			}
			if got, err := unpack(reader, input, random); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%T, round %d: %d of %d bytes, %v", reader, round, len(got), len(want), err)
			}
		}
	}
}

func TestOnlyZerosArePadding(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	sound := string(member(random, content(random, 99)))
	for _, reader := range readers() {
		for _, packed := range []string{sound + "\x00\x00x", sound + "\x00and more than a header", "\x00" + sound} {
			if _, err := unpack(reader, strings.NewReader(packed), random); err == nil {
				t.Errorf("%T reads %x", reader, packed)
			}
		}
	}
}

// compareWithStandard fails unless both refuse a stream, or both read it alike.
func compareWithStandard(t *testing.T, reader Reader, packed []byte, random *rand.Rand) {
	t.Helper()
	want, wantErr := unpack(new(gzip.Reader), bytes.NewReader(packed), random)
	got, err := unpack(reader, bytes.NewReader(packed), random)
	common := min(len(got), len(want))
	if (err == nil) != (wantErr == nil) || !bytes.Equal(got[:common], want[:common]) || len(got) < len(want) {
		t.Fatalf("%x gives %d bytes and %v, not %d and %v", packed, len(got), err, len(want), wantErr)
	}
}

func TestDamageIsFoundAsTheStandardLibraryFindsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	reader := new(decoder)
	for range 60 {
		sound := member(random, content(random, random.IntN(4000)))
		for range 100 {
			packed := bytes.Clone(sound)
			packed[random.IntN(min(len(packed), 8<<random.IntN(10)))] ^= 1 << random.IntN(8)
			compareWithStandard(t, reader, packed, random)
		}
	}
}

func TestEachCutIsAnUnexpectedEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	reader := new(decoder)
	for range 12 {
		packed := member(random, content(random, 700))
		for size := 1; size < len(packed); size++ {
			if _, err := unpack(reader, bytes.NewReader(packed[:size]), random); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%x gives %v", packed[:size], err)
			}
		}
	}
}

func TestTheChecksumOfAHeader(t *testing.T) {
	const header, emptyBody = "\x1f\x8b\x08\x02\x00\x00\x00\x00\x00\x03", "\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	sum := crc32.ChecksumIEEE([]byte(header))
	for _, low := range []byte{byte(sum), byte(sum) + 1} {
		packed := append(append([]byte(header), low, byte(sum>>8)), emptyBody...)
		compareWithStandard(t, new(decoder), packed, rand.New(rand.NewPCG(4, 4)))
	}
}

func TestALongTextInAHeaderIsJudgedAlikeOnAllProcessors(t *testing.T) {
	for _, length := range []int{511, 512} {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		writer.Comment = strings.Repeat("x", length)
		_ = writer.Close()
		for _, reader := range readers() {
			compareWithStandard(t, reader, packed.Bytes(), rand.New(rand.NewPCG(4, 4)))
		}
	}
}

// readFunc makes an io.Reader of a function.
type readFunc func([]byte) (int, error)

func (f readFunc) Read(data []byte) (int, error) { return f(data) }

func TestFlushedRowsDoNotWaitForMoreInput(t *testing.T) {
	const row = "1,2\n"
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(row))
	_ = writer.Flush()
	waits := readFunc(func([]byte) (int, error) {
		t.Error("it waits for input")
		return 0, io.EOF
	})
	reader := new(decoder)
	_ = reader.Reset(io.MultiReader(&packed, waits))
	if n, err := reader.Read(make([]byte, 100)); n != len(row) || err != nil {
		t.Errorf("got %d bytes and %v", n, err)
	}
}

func BenchmarkRows(b *testing.B) {
	random := rand.New(rand.NewPCG(5, 5))
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	size := 0
	for i := range 100_000 {
		n, _ := fmt.Fprintf(writer, "%d,pump-%d,%.2f\n", 1767225600000+7*i, i%100, 60+random.NormFloat64())
		size += n
	}
	_ = writer.Close()
	for _, reader := range readers() {
		b.Run(fmt.Sprintf("%T", reader), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				_ = reader.Reset(bytes.NewReader(packed.Bytes()))
				_, _ = io.Copy(io.Discard, reader)
			}
		})
	}
}
