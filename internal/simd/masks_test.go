package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// The tests of this package hold both the kernels and their portable twins to plain loops or the standard library.

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomText(random *rand.Rand, alphabet string, size int) []byte {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return text
}

// randomStrides has marks at various densities, and bytes that differ from a mark only in their high bit.
func randomStrides(random *rand.Rand) []byte {
	alphabet := pick(random, ";\n\r\"a\xbb\x8a\x00", ";\n", "0123456789abcdefghij;\n", "a")
	data := randomText(random, alphabet, Stride*(1+random.IntN(5)))
	data[random.IntN(len(data))] = pick[byte](random, '\r', '"', 'a', 'a')
	return data
}

func skipWithoutAVX2(t testing.TB) {
	t.Helper()
	if !hasAVX2 {
		t.Skip("the kernel needs AVX2")
	}
}

func TestClassify(t *testing.T) {
	random := newRandom()
	for range 600 {
		data := randomStrides(random)
		want := make([]Masks, len(data)/Stride)
		for i, b := range data {
			masks := &want[i/Stride]
			bit := uint64(1) << (i % Stride)
			switch b {
			case ';':
				masks.Delimiters |= bit
			case '\n':
				masks.Feeds |= bit
			case '\r':
				masks.Returns |= bit
			case '"':
				masks.Quotes |= bit
			}
		}
		for _, classify := range []func([]Masks, []byte, byte){Classify, classifyPortable} {
			got := make([]Masks, len(want))
			classify(got, data, ';')
			if !slices.Equal(got, want) {
				t.Fatalf("%q has the masks %x, want %x", data, got, want)
			}
		}
	}
}

func TestAppendPositions(t *testing.T) {
	const earlier, base = 3, 7
	random := newRandom()
	for range 600 {
		masks := make([]uint64, random.IntN(5))
		want := []uint32{earlier}
		density := random.IntN(Stride + 1)
		for i := range len(masks) * Stride {
			if random.IntN(Stride) < density {
				masks[i/Stride] |= 1 << (i % Stride)
				want = append(want, uint32(base+i))
			}
		}
		for _, appendPositions := range []func([]uint32, []uint64, uint32) []uint32{AppendPositions, appendPositionsPortable} {
			room := slices.Grow([]uint32{earlier}, (len(masks)+1)*Stride)
			if got := appendPositions(room, masks, base); !slices.Equal(got, want) {
				t.Fatalf("%x has bits at %d, want %d", masks, got, want)
			}
		}
	}
}

func TestAppendSeparators(t *testing.T) {
	const earlier, base = 3, 7
	random := newRandom()
	for range 600 {
		data := randomStrides(random)
		want := []uint32{earlier}
		for i, b := range data {
			if b == ';' || b == '\n' {
				want = append(want, uint32(base+i))
			}
		}
		got, feeds, ok := AppendSeparators(slices.Grow([]uint32{earlier}, len(data)+Stride), data, base, ';')
		if wantOK := hasAVX2 && !bytes.ContainsAny(data, "\r\""); ok != wantOK {
			t.Fatalf("%q is taken: %t", data, ok)
		}
		if ok && (!slices.Equal(got, want) || feeds != bytes.Count(data, []byte("\n"))) {
			t.Fatalf("%q has separators at %d and %d feeds", data, got, feeds)
		}
	}
}

// race times a kernel and its twin, each on so many bytes.
func race(b *testing.B, size int, kernel, twin func()) {
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				work()
			}
		})
	}
	run("kernel", kernel)
	run("twin", twin)
}

var benchmarkText = bytes.Repeat([]byte("2024-01-01 00:00:00,a,1.25\n"), 16*Stride)

func BenchmarkClassify(b *testing.B) {
	masks := make([]Masks, len(benchmarkText)/Stride)
	race(b, len(benchmarkText),
		func() { Classify(masks, benchmarkText, ',') },
		func() { classifyPortable(masks, benchmarkText, ',') })
}

func separatorsOf(masks []Masks, separators []uint64) []uint64 {
	for i, m := range masks {
		separators[i] = m.Delimiters | m.Feeds
	}
	return separators
}

func BenchmarkAppendPositions(b *testing.B) {
	masks := make([]Masks, len(benchmarkText)/Stride)
	Classify(masks, benchmarkText, ',')
	separators := separatorsOf(masks, make([]uint64, len(masks)))
	room := make([]uint32, 0, len(benchmarkText)+Stride)
	race(b, len(benchmarkText),
		func() { AppendPositions(room, separators, 0) },
		func() { appendPositionsPortable(room, separators, 0) })
}

// The twin of AppendSeparators is the two kernels that it joins.
func BenchmarkAppendSeparators(b *testing.B) {
	skipWithoutAVX2(b)
	masks := make([]Masks, len(benchmarkText)/Stride)
	separators := make([]uint64, len(masks))
	room := make([]uint32, 0, len(benchmarkText)+Stride)
	race(b, len(benchmarkText),
		func() { AppendSeparators(room, benchmarkText, 0, ',') },
		func() {
			Classify(masks, benchmarkText, ',')
			AppendPositions(room, separatorsOf(masks, separators), 0)
		})
}
