package commands_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"tsthin/internal/manifest"
	"tsthin/internal/store/disk"
)

func TestChunksKeepTheirLimitsAndTheOrder(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		in := csvOf(drawRows(t, tameCells[:1]))
		b.write("in.csv", in)
		format := rapid.SampledFrom([]string{"csv", "csv --compress gzip", "ndjson --compress zstd", "parquet"}).Draw(t, "format")
		rows := rapid.Int64Range(20, 200).Draw(t, "rows")
		bytes := rapid.Int64Range(400, 3000).Draw(t, "bytes")
		b.output(t, fmt.Sprintf("convert @in.csv -o @out/ -f %s --chunk-rows %d --chunk-bytes %d", format, rows, bytes))
		b.expect(t, "convert -f csv @out", in)
		lines := linesOf(in)[1:]
		for _, chunk := range must(manifest.Read(disk.Store{}, b.path("out/_manifest.json"))).Files {
			mismatch := must(chunk.Mismatch(disk.Store{}, b.path("out")))
			isTooLarge := chunk.Rows > rows || chunk.Bytes > bytes && chunk.Rows > 1
			if mismatch != "" || isTooLarge {
				t.Fatalf("%+v %s", chunk, mismatch)
			}
			lines = lines[chunk.Rows:]
			hasRoom := len(lines) > 0 && chunk.Rows < rows && chunk.Bytes+int64(len(lines[0])) <= bytes
			if format == "csv" && hasRoom {
				t.Fatalf("%+v has room for another row", chunk)
			}
		}
	})
}
