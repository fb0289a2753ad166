package encode

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const header = "time,value\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rowsOf(lines ...string) Encoded {
	var rows Encoded
	for _, line := range lines {
		rows.Data = append(rows.Data, line...)
		rows.End()
	}
	return rows
}

func TestEncodedViews(t *testing.T) {
	rows := rowsOf("a", "bb", "ccc", "dddd")
	view := rows.Slice(1, 4)
	for size, want := range map[int64]int{-1: 0, 1: 0, 2: 1, 4: 1, 5: 2, 100: 3} {
		if got := view.Within(size); got != want {
			t.Errorf("%d bytes hold %d rows, not %d", size, got, want)
		}
	}
	rows.Reset()
	rows.Append(view)
	if string(rows.Bytes()) != "bbcccdddd" || !slices.Equal(rows.Ends, []int{2, 5, 9}) {
		t.Errorf("after appending a view of itself: %q, %v", rows.Bytes(), rows.Ends)
	}
}

func decompress(t *testing.T, compression Compression, data []byte) string {
	t.Helper()
	var reader io.Reader = bytes.NewReader(data)
	switch compression {
	case Gzip:
		decoder, err := gzip.NewReader(reader)
		check(t, err)
		reader = decoder
	case Zstd:
		decoder, err := zstd.NewReader(reader, zstd.WithDecoderConcurrency(1))
		check(t, err)
		defer decoder.Close()
		reader = decoder
	}
	plain, err := io.ReadAll(reader)
	check(t, err)
	return string(plain)
}

// fill writes rows to a new file until it is full. It checks the content, and returns the size and the number of rows.
func fill(t *testing.T, lines *Lines, limit int64, rows Encoded) (int64, int) {
	t.Helper()
	var out bytes.Buffer
	file := lines.NewFile(&out, limit)
	count := 0
	for count < rows.Len() {
		taken, err := file.Write(rows.Slice(count, min(count+7, rows.Len())))
		check(t, err)
		if taken == 0 {
			break
		}
		count += taken
	}
	check(t, file.Close())
	if got := decompress(t, lines.Compression, out.Bytes()); got != header+string(rows.Slice(0, count).Bytes()) {
		t.Fatalf("a file of %d rows holds %.80q", count, got)
	}
	return int64(out.Len()), count
}

// mixedRows are mostly short, with some that do not shrink and some that shrink a lot.
func mixedRows(random *rand.Rand, count int) Encoded {
	var rows Encoded
	for i := range count {
		switch random.IntN(10) {
		case 0:
			rows.Data = append(rows.Data, strings.Repeat("x", random.IntN(3000))...)
		case 1, 2:
			for range random.IntN(400) {
				rows.Data = append(rows.Data, byte(random.Uint32()))
			}
		}
		rows.Data = fmt.Appendf(rows.Data, "%d,%d\n", i, random.IntN(1000))
		rows.End()
	}
	return rows
}

func TestOnlyALoneRowExceedsTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, compression := range []Compression{None, Gzip, Zstd} {
		lines := &Lines{Header: []byte(header), Compression: compression}
		for _, limit := range []int64{1, 100, 300, 1000, 5000} {
			rows := mixedRows(random, 200)
			for rows.Len() > 0 {
				size, count := fill(t, lines, limit, rows)
				if count == 0 || count > 1 && size > limit {
					t.Fatalf("%s, limit %d: %d rows in %d bytes", compression, limit, count, size)
				}
				rows = rows.Slice(count, rows.Len())
			}
		}
	}
}

func TestAPlainFileIsFilledToTheByte(t *testing.T) {
	limit := int64(len(header) + 4)
	size, count := fill(t, &Lines{Header: []byte(header), Compression: None}, limit, rowsOf("1\n", "2\n", "3\n"))
	if size != limit || count != 2 {
		t.Errorf("%d rows in %d bytes", count, size)
	}
}

func TestACompressedFileIsNearlyFilled(t *testing.T) {
	var rows Encoded
	for i := range 20_000 {
		rows.Data = fmt.Appendf(rows.Data, "%d,%d\n", i, i*i%997)
		rows.End()
	}
	const limit = 10_000
	for _, compression := range []Compression{Gzip, Zstd} {
		size, _ := fill(t, &Lines{Header: []byte(header), Compression: compression}, limit, rows)
		if size > limit || size < limit*9/10 {
			t.Errorf("%s: %d bytes", compression, size)
		}
	}
}

func TestARowThatShrinksToFitJoinsTheFile(t *testing.T) {
	rows := rowsOf("1\n", strings.Repeat("x", 50_000)+"\n", "3\n")
	for _, compression := range []Compression{Gzip, Zstd} {
		size, count := fill(t, &Lines{Header: []byte(header), Compression: compression}, 1000, rows)
		if size > 1000 || count != 3 {
			t.Errorf("%s: %d rows in %d bytes", compression, count, size)
		}
	}
}

func TestAFileWithoutRowsHasItsHeader(t *testing.T) {
	for _, compression := range []Compression{None, Gzip, Zstd} {
		if size, _ := fill(t, &Lines{Header: []byte(header), Compression: compression}, 0, Encoded{}); size == 0 {
			t.Errorf("%s: the file is empty", compression)
		}
	}
}
