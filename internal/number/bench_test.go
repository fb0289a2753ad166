package number

import (
	"strconv"
	"testing"
)

func benchmarkFloat(b *testing.B, text string, fast func([]byte, int, int, byte) (float64, bool)) {
	data, start, end := afterOtherCells(text)
	b.Run("fast", func(b *testing.B) {
		for b.Loop() {
			fast(data, start, end, '.')
		}
	})
	b.Run("Parse", func(b *testing.B) {
		for b.Loop() {
			Parse(data[start:end])
		}
	})
	b.Run("strconv", func(b *testing.B) {
		for b.Loop() {
			_, _ = strconv.ParseFloat(text, 64)
		}
	})
}

func BenchmarkShort(b *testing.B) { benchmarkFloat(b, "-1234.567", Short) }

func BenchmarkLong(b *testing.B) { benchmarkFloat(b, "12.345678901234567", Long) }

func BenchmarkExponent(b *testing.B) { benchmarkFloat(b, "-8.0283694e-3", Long) }

func BenchmarkFixed(b *testing.B) {
	data, start, end := afterOtherCells("1767225600.123")
	b.Run("fast", func(b *testing.B) {
		for b.Loop() {
			Scan(data, start, end, '.').Fixed(6)
		}
	})
	b.Run("Fixed", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = Fixed(data[start:end], 6)
		}
	})
}
