package commands_test

import (
	"fmt"
	"math"
	"testing"
	"time"
)

// BenchmarkJobs is for profiles. scripts/bench measures whole processes.
func BenchmarkJobs(b *testing.B) {
	text := []byte("time,device,temp,pressure,rpm\n")
	for i := range 2_000_000 {
		moment := time.UnixMilli(1_767_225_600_000 + 10*int64(i)).UTC()
		wave := math.Sin(float64(i)/9e5) + float64(i/1000*7919%13)/100
		text = moment.AppendFormat(text, "2006-01-02T15:04:05.000Z")
		text = fmt.Appendf(text, ",unit-%04d,%.2f,%.3f,%.0f\n", i%100, 70+9*wave, 990+wave, 1500+200*wave)
	}
	files := &bench{dir: b.TempDir()}
	files.write("in.csv", string(text))
	for _, name := range []string{"in.ndjson", "in.parquet"} {
		files.output(b, "convert @in.csv -o @"+name)
	}
	for name, line := range map[string]string{
		"lttb":     "lttb -n 200",
		"m4":       "m4 --size 1h",
		"resample": "resample --size 1m",
		"dedupe":   "dedupe --unchanged",
		"sample":   "sample -n 100",
	} {
		for _, format := range []string{"csv", "ndjson", "parquet"} {
			b.Run(name+"/"+format, func(b *testing.B) {
				for b.Loop() {
					files.output(b, line+" --by device -f csv @in."+format)
				}
			})
		}
	}
}
