package timestamp

import (
	"strings"
	"testing"
	"time"

	"tsthin/internal/simd"
)

// BenchmarkRead reads a column of a thousand cells by each path.
func BenchmarkRead(b *testing.B) {
	const (
		text  = "2026-01-31T09:30:15.250Z"
		count = 1000
	)
	data := []byte(strings.Repeat(","+text, count) + strings.Repeat(",", 64))
	cells := &simd.Cells{Data: data, Stride: 1}
	for i := range count + 1 {
		cells.Bounds = append(cells.Bounds, uint32(i*(1+len(text))))
	}
	var clock Clock
	if _, _, err := clock.Instant([]byte(text)); err != nil {
		b.Fatal(err)
	}
	clock.Teach([]byte(text), 0, len(text))
	eachCell := func(read func(start, end int)) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				for i := range count {
					read(int(cells.Bounds[i])+1, int(cells.Bounds[i+1]))
				}
			}
		}
	}
	b.Run("RecallRun", func(b *testing.B) {
		out := make([]int64, count)
		if converted := clock.RecallRun(out, 0, cells); converted < count {
			b.Skip("this build has no vector kernel")
		}
		for b.Loop() {
			clock.RecallRun(out, 0, cells)
		}
	})
	b.Run("Recall", eachCell(func(start, end int) { clock.Recall(data, start, end) }))
	b.Run("Instant", eachCell(func(start, end int) { _, _, _ = clock.Instant(data[start:end]) }))
	b.Run("time.Parse", eachCell(func(int, int) { _, _ = time.Parse(time.RFC3339Nano, text) }))
}

func BenchmarkAppendClock(b *testing.B) {
	moment := time.Date(2026, 1, 31, 9, 30, 15, 25e7, time.UTC)
	buffer := make([]byte, 0, 64)
	b.Run("fast", func(b *testing.B) {
		for b.Loop() {
			AppendClock(buffer, moment)
		}
	})
	b.Run("AppendFormat", func(b *testing.B) {
		for b.Loop() {
			moment.AppendFormat(buffer, time.RFC3339Nano)
		}
	})
}
