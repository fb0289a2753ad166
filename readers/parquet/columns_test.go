package parquet

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// compareConversions checks each fast conversion against Cell, for the rows that it does not miss.
func compareConversions(t *testing.T, b format.Block, column int) {
	t.Helper()
	compare := func(name string, misses []int32, agrees func(row int, text string) bool) {
		t.Helper()
		if len(misses) == b.Len() {
			return
		}
		for row := range b.Len() {
			text := textOf(b.Cell(column, row))
			if !slices.Contains(misses, int32(row)) && !agrees(row, text) {
				t.Fatalf("%s is wrong in column %d, row %d, which is %s", name, column, b.Line(row), text)
			}
		}
	}
	numbers := table.Numbers{Floats: make([]float64, b.Len())}
	sameFloat := func(row int, text string) bool {
		got := numbers.Floats[row]
		if text == null || number.IsNull(got) {
			return text == null && number.IsNull(got) && numbers.HasNull
		}
		want := must(strconv.ParseFloat(text, 64))
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	compare("Numbers", b.Numbers(column, number.Point, &numbers, nil), sameFloat)
	compare("ShortNumbers", b.ShortNumbers(column, number.Point, numbers.Floats, nil), sameFloat)

	times := make([]int64, b.Len())
	compare("Ticks", b.Ticks(column, number.Point, 3, times, nil), func(row int, text string) bool {
		want, exact, _ := number.Fixed([]byte(text), 3)
		return exact && times[row] == want
	})
	compare("Instants", b.Instants(column, new(timestamp.Clock), times, nil), func(row int, text string) bool {
		if len(text) == len(time.DateOnly) {
			text += "T00:00:00"
		}
		want := must(time.Parse(time.RFC3339, strings.TrimSuffix(text, "Z")+"Z"))
		return time.Unix(0, times[row]).Equal(want)
	})

	var texts table.Texts
	compare("Texts", b.Texts(column, &texts, nil), func(row int, text string) bool {
		if texts.IsNull(row) {
			return text == null
		}
		return string(texts.At(row)) == text
	})
}

func TestUsualColumnsTakeTheFastPaths(t *testing.T) {
	type row struct {
		Time  int64   `parquet:"time,timestamp(millisecond)"`
		Count int32   `parquet:"count,dict"`
		Value float64 `parquet:"value"`
		Name  string  `parquet:"name,plain"`
	}
	f := open(t, written([]row{{Time: 1500, Count: -2, Value: 0.5, Name: "a"}}))
	var misses []int32
	instants, ticks := make([]int64, 1), make([]int64, 1)
	numbers := table.Numbers{Floats: make([]float64, 1)}
	var texts table.Texts
	err := scan(t, f, format.Request{Columns: allColumns(f)}, func(b format.Block) {
		misses = b.Instants(0, new(timestamp.Clock), instants, misses)
		misses = b.Ticks(1, number.Point, 2, ticks, misses)
		misses = b.Numbers(2, number.Point, &numbers, misses)
		misses = b.Texts(3, &texts, misses)
	})
	if err != nil || len(misses) > 0 || instants[0] != 1.5e9 || ticks[0] != -200 || numbers.Floats[0] != 0.5 {
		t.Errorf("got %v, %v, %v with misses %v and %v", instants, ticks, numbers.Floats, misses, err)
	}
}

func int96(julianDay uint32, ofDay time.Duration) []byte {
	return binary.LittleEndian.AppendUint32(plainInts(int64(ofDay)), julianDay)
}

func TestInt96(t *testing.T) {
	near := dataPage(2, pq.Plain, int96(2460311, 90*time.Minute+5), int96(2440587, 23*time.Hour))
	far := dataPage(1, pq.Plain, int96(5373484, 0))
	want := []string{"2024-01-01T01:30:00.000000005Z", "1969-12-31T23:00:00Z", "9999-12-31T00:00:00Z"}
	expect(t, handMade(leafOf(pq.Int96, pq.Required), 3, near, far), want)
}

func TestLocalTimesInAZoneAreLeftToTheClock(t *testing.T) {
	local := leafOf(pq.Int64, pq.Required)
	local.LogicalType.Value = &pq.TimestampType{Unit: pq.TimeUnit{Value: new(pq.MilliSeconds)}}
	f := open(t, handMade(local, 1, dataPage(1, pq.Plain, plainInts(1500))))
	var misses []int32
	err := scan(t, f, format.Request{Columns: []int{0}}, func(b format.Block) {
		misses = b.Instants(0, &timestamp.Clock{Zone: new(timestamp.Zone)}, make([]int64, 1), nil)
	})
	if err != nil || len(misses) != 1 {
		t.Errorf("got misses %v, %v", misses, err)
	}
}

func TestLogicalTypes(t *testing.T) {
	annotated := func(physical pq.Type, width int32, logical pq.LogicalType) pq.SchemaElement {
		e := leafOf(physical, pq.Required)
		e.TypeLength.Set(width)
		e.LogicalType = logical
		return e
	}
	converted := func(physical pq.Type, as deprecated.ConvertedType) pq.SchemaElement {
		e := leafOf(physical, pq.Required)
		e.ConvertedType.Set(as)
		return e
	}
	cents := pq.LogicalType{Value: &pq.DecimalType{Precision: 22, Scale: 2}}
	wideDecimal := annotated(pq.FixedLenByteArray, 9, cents)
	half := annotated(pq.FixedLenByteArray, 2, pq.LogicalType{Value: new(pq.Float16Type)})
	uuid := annotated(pq.FixedLenByteArray, 16, pq.LogicalType{Value: new(pq.UUIDType)})
	for _, c := range []struct {
		leaf  pq.SchemaElement
		plain []byte
		want  string
	}{
		{leaf: annotated(pq.Int64, 0, cents), plain: plainInts(-5), want: "-0.05"},
		{leaf: wideDecimal, plain: []byte("\xff\xff\xff\xff\xff\xff\xff\xfe\x00"), want: "-5.12"},
		{leaf: wideDecimal, plain: []byte("\xff\x00\x00\x00\x00\x00\x00\x00\x00"), want: "-184467440737095516.16"},
		{leaf: half, plain: []byte{0x00, 0xbe}, want: "-1.5"},
		{leaf: uuid, plain: []byte("0123456789abcdef"), want: "30313233-3435-3637-3839-616263646566"},
		{leaf: converted(pq.Int64, deprecated.Uint64), plain: plainInts(-1), want: "18446744073709551615"},
		{leaf: converted(pq.Int32, deprecated.Uint32), plain: []byte{255, 255, 255, 255}, want: "4294967295"},
		{leaf: converted(pq.Int32, deprecated.Date), plain: []byte{255, 255, 255, 255}, want: "1969-12-31"},
		{leaf: converted(pq.Int64, deprecated.TimeMicros), plain: plainInts(61_500_000), want: "00:01:01.5"},
		{leaf: converted(pq.Int64, deprecated.TimestampMillis), plain: plainInts(-1), want: "1969-12-31T23:59:59.999Z"},
		{leaf: converted(pq.Int64, deprecated.TimestampMillis), plain: plainInts(1e14), want: "5138-11-16T09:46:40Z"},
		{leaf: leafOf(pq.Int64, pq.Required), plain: plainInts(math.MaxInt64), want: "9223372036854775807"},
		{leaf: leafOf(pq.ByteArray, pq.Required), plain: []byte("\x02\x00\x00\x00\xffa"), want: `\xFF\x61`},
		{leaf: leafOf(pq.Double, pq.Required), plain: plainInts(int64(math.Float64bits(number.Null()))), want: "NaN"},
	} {
		expect(t, handMade(c.leaf, 1, dataPage(1, pq.Plain, c.plain)), []string{c.want})
	}
}
