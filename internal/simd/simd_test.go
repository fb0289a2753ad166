package simd

import (
	"bytes"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

func randomText(random *rand.Rand, alphabet string, size int) []byte {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return text
}

func TestMasksAndPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 600 {
		data := randomText(random, []string{";\n\r\"a\xbb\x00", ";\n", "0123456789abcdefghij;\n"}[round%3], Stride*(1+random.IntN(5)))
		masks, twins := make([]Masks, len(data)/Stride), make([]Masks, len(data)/Stride)
		Classify(masks, data, ';')
		if classifyPortable(twins, data, ';'); !slices.Equal(masks, twins) {
			t.Fatalf("%q has the masks %x, want %x", data, masks, twins)
		}
		var want []uint32
		separators := make([]uint64, len(masks))
		for i, b := range data {
			if separators[i/Stride] = masks[i/Stride].Delimiters | masks[i/Stride].Feeds; b == ';' || b == '\n' {
				want = append(want, uint32(7+i))
			}
		}
		room := make([]uint32, 0, len(data)+Stride)
		if got := AppendPositions(room, separators, 7); !slices.Equal(got, want) || !slices.Equal(appendPositionsPortable(nil, separators, 7), want) {
			t.Fatalf("%q has separators at %d, want %d", data, got, want)
		}
		got, feeds, ok := AppendSeparators(room, data, 7, ';')
		if ok && (bytes.ContainsAny(data, "\r\"") || !slices.Equal(got, want) || feeds != bytes.Count(data, []byte("\n"))) {
			t.Fatalf("%q has separators at %d and %d feeds", data, got, feeds)
		}
	}
}

func TestMinMax(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		values := make([]float64, random.IntN(40))
		for i := range values {
			values[i] = []float64{random.NormFloat64(), random.NormFloat64(), math.NaN(), math.Inf(1 - 2*(i%2))}[random.IntN(3+len(values)%2)]
		}
		least, greatest := MinMax(values)
		if low, high := minMaxPortable(values); least != low || greatest != high {
			t.Fatalf("%v has the extremes %v and %v", values, least, greatest)
		}
	}
}

func TestDecimalsTakeJustTheShortOnes(t *testing.T) {
	random, plain := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)
	for round := range 3000 {
		cells := Cells{Data: randomText(random, "1.-", 16), Stride: 2, Trim: round % 2}
		for range 9 {
			cells.Bounds = append(cells.Bounds, uint32(len(cells.Data)-1))
			cells.Data = append(cells.Data, "-"[:random.IntN(2)]...)
			cells.Data = append(cells.Data, randomText(random, []string{"0123456789.", "0123456789.-e/:\xb5"}[round%8/7], random.IntN(19))...)
			cells.Bounds = append(cells.Bounds, uint32(len(cells.Data)+cells.Trim))
			cells.Data = append(cells.Data, randomText(random, "1.-", 2)...)
		}
		out := make([]float64, 9)
		done, declined := Decimals(out, &cells, '.')
		for i, got := range out[:done] {
			start, end := cells.Span(i)
			text := cells.Data[start:end]
			digits := len(text) - bytes.Count(text, []byte("-")) - bytes.Count(text, []byte("."))
			want, _ := strconv.ParseFloat(string(text), 64)
			if isShort := plain.Match(text) && len(text) <= 16 && digits <= 15; isShort == math.IsNaN(got) || isShort && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q is read as %v", text, got)
			}
		}
		if declined != slices.ContainsFunc(out, math.IsNaN) {
			t.Fatalf("declined is %t for %v", declined, out)
		}
	}
}

func TestSumIntegersAndContains(t *testing.T) {
	random, odd := rand.New(rand.NewPCG(1, 1)), []float64{0.5, math.NaN(), math.Inf(1), 1 << 31, -1 << 31, -1<<31 - 1, 7}
	for round := range 2000 {
		values := make([]float64, 1+random.IntN(20))
		for i := range values {
			values[i] = float64(int32(random.Uint32()))
		}
		values[random.IntN(len(values))] = odd[round%len(odd)]
		sum, count, ok := SumIntegers(values)
		if want, wantCount, wantOK := sumIntegersPortable(values); ok != wantOK || ok && (sum != want || count != wantCount) {
			t.Fatalf("%v adds up to %v, %d, %t", values, sum, count, ok)
		}
		if Contains(values, math.NaN()) != slices.ContainsFunc(values, math.IsNaN) {
			t.Fatalf("Contains is wrong on %v", values)
		}
	}
}
