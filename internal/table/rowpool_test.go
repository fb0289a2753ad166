package table

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSizeClassesHoldTheirLengths(t *testing.T) {
	rooms := map[int]int{}
	for length := range longestShared + 1 {
		class, room := sizeClass(length)
		isTight := room >= length && room <= max(length+8, length+length/8)
		if !isTight || room%8 != 0 || class >= sizeClasses || rooms[class] != 0 && rooms[class] != room {
			t.Fatalf("%d bytes get %d in class %d", length, room, class)
		}
		rooms[class] = room
	}
}

func TestSlabsKeepStringsApartAndReuseTheirRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var slabs Slabs
	handles := make([]Handle, 50)
	want := make([][]byte, len(handles))
	for step := range 20000 {
		i := random.IntN(len(handles))
		if handles[i] != 0 && !bytes.Equal(slabs.At(handles[i]), want[i]) {
			t.Fatalf("a string of %d bytes has changed by step %d", len(want[i]), step)
		}
		slabs.Free(handles[i])
		want[i] = bytes.Repeat([]byte{byte(step)}, random.IntN(1<<random.IntN(18)))
		handle, stored := slabs.Add(len(want[i]))
		copy(stored, want[i])
		handles[i] = handle
	}
	if slabs.Size() > 3<<20 {
		t.Fatalf("50 strings take %d bytes", slabs.Size())
	}
}

// numberedRows has a record of another length for each of so many rows.
func numberedRows(count int) *RowBuffer {
	rows := new(RowBuffer)
	rows.Reset(0, 0)
	for i := range count {
		rows.Times = append(rows.Times, int64(-i))
		rows.Records = append(rows.Records, bytes.Repeat([]byte{byte(i)}, i%50)...)
		rows.EndRow(int64(i), Place{Part: int32(i % 7), Line: int64(i) << 33})
	}
	return rows
}

func TestRowsLastUntilTheirLastRelease(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rows := numberedRows(3000)
	var pool RowPool
	held := make([]Held, 100)
	indexes := make([]int, len(held))
	var got, want Row
	for range 50000 {
		holder := random.IntN(len(held))
		if held[holder] != 0 {
			pool.View(&got, held[holder])
			rows.CopyRow(&want, indexes[holder])
			isInPlace := got.Position == want.Position && got.Place == want.Place
			if !isInPlace || got.Time != want.Time || !slices.Equal(got.Record, want.Record) {
				t.Fatalf("%+v has become %+v", want, got)
			}
			pool.MarkWritten(held[holder])
		}
		// Few rows are chosen from, and some of those have the same place among the recent ones.
		indexes[holder] = random.IntN(60) + len(pool.recent)*random.IntN(2)
		pool.Replace(&held[holder], &rows.Rows, indexes[holder])
	}
	if pool.Size() > slabSize {
		t.Fatalf("100 rows take %d bytes", pool.Size())
	}
}

func TestHoldersShareOneCopy(t *testing.T) {
	rows := numberedRows(2)
	var pool RowPool
	first, second := pool.Hold(&rows.Rows, 0), pool.Hold(&rows.Rows, 0)
	if first != second || pool.MarkWritten(first) || !pool.MarkWritten(second) {
		t.Fatal("the second holder has a copy of its own")
	}
	pool.Release(first)
	pool.Release(second)
	if pool.MarkWritten(pool.Hold(&rows.Rows, 0)) {
		t.Fatal("a new copy counts as written")
	}
}
