package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
	"tsthin/writers/internal/encode"
)

func TestBoundsFollowTheOrderOfEachType(t *testing.T) {
	const none = deprecated.ConvertedType(-1)
	long := strings.Repeat("a", boundSize-1)
	float := func(f float32) string { return string(binary.LittleEndian.AppendUint32(nil, math.Float32bits(f))) }
	nan, minusZero := float(float32(math.NaN())), float(float32(math.Copysign(0, -1)))
	for _, c := range []struct {
		physical  pq.Type
		converted deprecated.ConvertedType
		values    []string
		want      []string
	}{
		{physical: pq.Int32, converted: none,
			values: []string{"\x01\x00\x00\x00", "\xff\xff\xff\xff"}, want: []string{"\xff\xff\xff\xff", "\x01\x00\x00\x00"}},
		{physical: pq.Int32, converted: deprecated.Uint32,
			values: []string{"\xff\xff\xff\xff", "\x01\x00\x00\x00"}, want: []string{"\x01\x00\x00\x00", "\xff\xff\xff\xff"}},
		{physical: pq.Float, converted: none,
			values: []string{nan, float(-1), float(-2), float(3)}, want: []string{float(-2), float(3)}},
		{physical: pq.Float, converted: none, values: []string{float(0)}, want: []string{minusZero, float(0)}},
		{physical: pq.Float, converted: none, values: []string{minusZero}, want: []string{minusZero, float(0)}},
		{physical: pq.Float, converted: none, values: []string{nan}, want: nil},
		{physical: pq.Boolean, converted: none, values: []string{"\x01", "\x00"}, want: []string{"\x00", "\x01"}},
		{physical: pq.Int96, converted: none, values: []string{"abcdefghijkl"}, want: nil},
		{physical: pq.ByteArray, converted: deprecated.Decimal,
			values: []string{"\x7f", "\x00\x80", "\xff", "\xfe\x00"}, want: []string{"\xfe\x00", "\x00\x80"}},
		{physical: pq.ByteArray, converted: deprecated.UTF8, values: []string{"z", "", "é"}, want: []string{"", "é"}},
		{physical: pq.ByteArray, converted: deprecated.UTF8,
			values: []string{long + "éé"}, want: []string{long, long[1:] + "b"}},
		{physical: pq.ByteArray, converted: none,
			values: []string{long + "\xff\xff"}, want: []string{long + "\xff", long[1:] + "b"}},
		{physical: pq.ByteArray, converted: none, values: []string{strings.Repeat("\xff", 99)}, want: nil},
	} {
		node := new(parquetrow.Node)
		node.Element.Type.Set(c.physical)
		if c.converted != none {
			node.Element.ConvertedType.Set(c.converted)
		}
		filled := newChunk(newLeaf(node))
		for _, value := range c.values {
			if filled.Width == 0 {
				filled.Plain = parquetrow.AppendByteArray(filled.Plain, []byte(value))
			} else {
				filled.Plain = append(filled.Plain, value...)
			}
		}
		var got []string
		if s := filled.statistics(filled.Plain); s.MinValue != nil {
			got = []string{string(s.MinValue), string(s.MaxValue)}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q have the bounds %q, want %q", c.values, got, c.want)
		}
	}
}

func TestEachColumnGetsTheEncodingThatSuitsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	rows := make([]reading, 3*pageEntries/2)
	for i := range rows {
		rows[i] = reading{
			Count:  int64(1000*i + random.IntN(3)),
			Value:  new(float64(random.IntN(3000)) / 7),
			Device: fmt.Sprint("a rather long name ", random.IntN(3000)),
			Note:   fmt.Sprint(random.Uint64()),
		}
	}
	file := writeReadings(rows, Options{Compression: encode.Zstd}, 0)[0]
	if !reflect.DeepEqual(readBack[reading](file), rows) {
		t.Error("the rows differ")
	}
	for i, want := range []pq.Encoding{pq.DeltaBinaryPacked, pq.RLEDictionary, pq.RLEDictionary, pq.Plain} {
		if got := footerOf(file).RowGroups[0].Columns[i].MetaData.Encoding[0]; got != want {
			t.Errorf("column %d has the encoding %v, want %v", i, got, want)
		}
	}
}

func TestRowGroupsDependOnNeitherPiecesNorThreads(t *testing.T) {
	rows := readings(400)
	for i := range rows {
		rows[i].Note = strings.Repeat(rows[i].Note, 1500)
	}
	var first []byte
	for threads, pieceRows := range []int{400, 1, 7, 150} {
		format, records := encodeReadings(rows, Options{Compression: encode.Snappy, Threads: 1 + 5*threads})
		var out bytes.Buffer
		file := format.NewFile(&out, 0)
		for start := 0; start < len(rows); start += pieceRows {
			must(file.Write(records.Slice(start, min(start+pieceRows, len(rows)))))
		}
		if err := file.Close(); err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = out.Bytes()
		}
		if !bytes.Equal(out.Bytes(), first) {
			t.Errorf("pieces of %d rows give another file", pieceRows)
		}
	}
	if len(footerOf(first).RowGroups) < 3 || !reflect.DeepEqual(readBack[reading](first), rows) {
		t.Error("the rows differ, or have too few row groups")
	}
}

func TestAFooterListsManyRowGroups(t *testing.T) {
	rows := readings(200)
	format, records := encodeReadings(rows, Options{Compression: encode.None, Version: "v1.2.3"})
	var out bytes.Buffer
	file := format.NewFile(&out, 1<<30)
	for i := range rows {
		must(file.Write(records.Slice(i, i+1)))
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	footer := footerOf(out.Bytes())
	if len(footer.RowGroups) != len(rows) || footer.CreatedBy != "tsthin version 1.2.3" {
		t.Errorf("got %d row groups by %s", len(footer.RowGroups), footer.CreatedBy)
	}
}
