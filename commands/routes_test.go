package commands_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// These cases check that a flag, an index or a second file does not change how a cell is read.

// routeCase is some files, some lines that prepare more, and the result of a last line.
type routeCase struct {
	name   string
	files  map[string]string
	before []string
	line   string
	want   string // how stdout ends
	status int
	stderr string // a part of it
}

// repeated spells so many rows, each from its number.
func repeated(count int, format string) string {
	var rows strings.Builder
	for i := range count {
		fmt.Fprintf(&rows, format+"\n", i)
	}
	return rows.String()
}

func checkRoutes(t *testing.T, cases []routeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			b := &bench{dir: t.TempDir(), blockSize: 4000}
			for name, content := range c.files {
				b.write(name, content)
			}
			for _, line := range c.before {
				b.output(t, line)
			}
			got := b.run(c.line)
			if got.status != c.status || !strings.HasSuffix(got.stdout, c.want) || !strings.Contains(got.stderr, c.stderr) {
				t.Errorf("the status is %d: %s\nstdout ends in:\n%s", got.status, got.stderr, got.stdout[max(len(got.stdout)-300, 0):])
			}
		})
	}
}

func one(content string) map[string]string { return map[string]string{"in": content} }

func TestConditionsReadCellsAsTheJobDoes(t *testing.T) {
	const shifts = "Day,Clock,shift\n2026-01-01,06:00,a\n2026-01-01,18:00,b\n2026-01-02,06:00,a\n2026-01-02,18:00,b\n"
	const shortYears = "time,due\n1,26-01-29\n2,26-01-30\n3,26-01-31\n4,26-02-01\n"
	const words = "time,v\n1,Bad\n2,Bad\n3,Bad\n4,9\n5,100\n"
	checkRoutes(t, []routeCase{
		{name: "a date repeats only among dropped rows", files: one(shifts),
			line: "convert --where shift=b --from 2026-01-02T12:00 @in", want: "shift\n2026-01-02,18:00,b\n"},
		{name: "short years in --where", files: one(shortYears),
			line: "convert --where due>=2026-01-31 @in", status: 3, stderr: "--date-order"},
		{name: "short years in --keep", files: one(shortYears),
			line: "sample --first 1 --keep due>=2026-01-31 @in", status: 3, stderr: "--date-order"},
		{name: "short years with their order", files: one(shortYears),
			line: "convert --where due>=2026-01-31 --date-order ymd @in", want: "due\n3,26-01-31\n4,26-02-01\n"},
		{name: "a format for a second date", files: one("time,due\n01.05.2026,03.01.2026\n01.06.2026,01.03.2026\n"),
			line: "convert -t time --time-format %m.%d.%Y --where due>=2026-02-01 @in", want: "due\n01.05.2026,03.01.2026\n"},
		{name: "numbers among words", files: one(words), line: "convert --where v<50 @in", status: 3, stderr: "--null Bad"},
		{name: "numbers among skipped words", files: one(words),
			line: "convert --where v<50 --on-bad-row skip @in", want: "time,v\n4,9\n"},
		{name: "a number among many words", files: one("time,v\n" + repeated(1200, "%d,1.9.2") + "1,2.0\n" + repeated(9, "2,2.0.%d")),
			line: "convert --where v>=2 @in", want: "2,2.0.8\n"},
		{name: "words that start like numbers", files: one("time,v\n1,2025-Q4\n2,2026-Q1\n"),
			line: "convert --where v>=2026 @in", want: "time,v\n2,2026-Q1\n"},
	})
}

func TestLateCellsAndKeysCount(t *testing.T) {
	otherCase := repeated(3000, `{"time":%d,"Temp":1}`) + `{"time":3000,"temp":100}` + "\n"
	nullObjects := repeated(3000, `{"time":%d,"gps":null}`) + `{"time":3000,"gps":{"x":5}}` + "\n"
	lateKey := repeated(3000, `{"time":%d,"v":1}`) + `{"time":3000,"v":1,"k":"z"}` + "\n"
	checkRoutes(t, []routeCase{
		{name: "NA as a key", files: one("time,country,v\n" + repeated(1200, "%d,,1") + "1200,US,5\n1201,NA,100\n"),
			line: "resample --size 5000 --by country -y v @in", want: "0,,1\n1200,US,5\n1201,NA,100\n"},
		{name: "an exact name in --where", files: one(otherCase), line: "convert --where temp>50 @in", want: "100}\n"},
		{name: "an exact name in -y", files: one(otherCase), line: "resample --size 5000 -y temp @in", want: `"temp":100}` + "\n"},
		{name: "an exact name in --select", files: one(otherCase), line: "convert --select temp @in", want: `{"temp":100}` + "\n"},
		{name: "a selected object", files: one(nullObjects), line: "convert --select gps -f csv @in", want: "\n,5\n"},
		{name: "a tested object", files: one(nullObjects), line: "convert --where gps= @in", status: 2, stderr: `"gps.x"`},
		{name: "an object as a key", files: one(nullObjects), line: "sample -n 1 --by gps @in", status: 2, stderr: `"gps.x"`},
		{name: "an unrelated key in a stream", files: one(otherCase),
			line: "resample --size 5000 -y Temp --where Temp<9 --stream @in", want: `"Temp":1}` + "\n"},
		{name: "a key like the file column", files: one(lateKey), line: "convert --file-column k @in", status: 2, stderr: "already"},
		{name: "a key like a folder", files: map[string]string{"d/k=a/in.ndjson": lateKey},
			line: "convert --select k @d", want: `{"k":"a"}` + "\n" + `{"k":"z"}` + "\n"},
	})
}

func TestFilesKeepTheirMeaningAmongOthers(t *testing.T) {
	const commas = "time;v\n1;2,5\n2;1.204,5\n"
	checkRoutes(t, []routeCase{
		{name: "an index and a joined time", before: []string{"index @d"}, files: map[string]string{
			"d/a.csv": "Day,Clock\n2026-01-01,06:00\n2026-01-01,18:00\n",
			"d/b.csv": "Day,Clock\n2026-01-02,18:00\n2026-01-03,18:00\n",
		}, line: "convert --from 2026-01-02T12:00 @d", want: "Clock\n2026-01-02,18:00\n2026-01-03,18:00\n"},
		{name: "an index and the epoch's unit", before: []string{"index @d"}, files: map[string]string{
			"d/a.csv": "time,v\n1700000000,1\n",
			"d/b.csv": "time,v\n1700000100000,1\n1700000200000,1\n",
		}, line: "resample --size 1h --from 1700000001 @d", want: "1700000100000,1\n1700000197200,1\n"},
		{name: "a chunk without a comma", files: one(commas + "3;1.234\n"), before: []string{"convert --chunk-rows 2 -o @d/ @in"},
			line: "convert -f ndjson @d", want: `{"time":3,"v":1234}` + "\n"},
		{name: "a mark that is only assumed", files: map[string]string{"d/a.csv": commas, "d/b.csv": "time;v\n3;1.234\n"},
			line: "convert @d", want: commas + "3;1.234\n"},
		{name: "two units", files: map[string]string{"d/a.csv": "time,p\ns,W\n1,1000\n", "d/b.csv": "time,p\ns,kW\n2,1\n"},
			line: "resample --size 9 @d", want: "1,500.5\n", stderr: `"p" has the units "W", "kW"`},
		{name: "NA in a column of strings", files: one("time,region\n1,NA\n"),
			before: []string{"convert --type region=string -o @out.parquet @in"}, line: "convert -f csv @out.parquet", want: "1,NA\n"},
		{name: "a JSON key that a folder supplies", files: map[string]string{
			"d/k=1/a.ndjson": `{"t":1,"k":1}` + "\n",
			"d/k=2/a.ndjson": `{"t":2}` + "\n",
		}, line: "convert --where k<9 --where k~[0-9] -f csv @d", want: "t,k\n1,1\n2,2\n"},
		{name: "a joined date as a folder", files: one("Date,Time\n2026-01-01,10:00\n2026-01-01,11:00\n"),
			before: []string{"convert --split-by Date -f parquet -o @d/ @in"},
			line:   "convert --select Time --no-time -f csv @d/Date=2026-01-01", want: "Time\n10:00\n11:00\n"},
		{name: "an epoch count in Parquet", files: one("time,v\n1700000000.123456789,1\n1700000000.12345679,2\n"),
			before: []string{"convert -o @out.parquet @in"},
			line:   "convert -f csv @out.parquet", want: "1700000000.123456789,1\n1700000000.12345679,2\n"},
		{name: "a printed float in Parquet", files: one("time,v\n1700000000.407205820,1\n1.700000000447311163e+09,2\n"),
			before: []string{"convert -o @out.parquet @in"},
			line:   "convert -f ndjson @out.parquet", want: `{"time":1700000000.4473112,"v":2}` + "\n"},
		{name: "Parquet strings beside integers", files: map[string]string{"a": "time,v\n1,1\n", "b": "time,v\n2,x\n3,NA\n4,y\n"},
			before: []string{"convert -o @d/a.parquet @a", "convert -o @d/b.parquet @b", "convert -o @out.parquet @d"},
			line:   "convert -f csv @out.parquet", want: "1,1\n2,x\n3,NA\n4,y\n"},
	})
}

func TestAStructAndAPlainColumnDoNotShareAName(t *testing.T) {
	type plain struct{ Time, V int64 }
	type nested struct {
		Time int64
		V    struct{ X int64 }
	}
	b := &bench{dir: t.TempDir()}
	check(parquet.WriteFile(b.path("a.parquet"), []plain{{Time: 1, V: 2}}))
	check(parquet.WriteFile(b.path("b.parquet"), []nested{{Time: 3, V: struct{ X int64 }{X: 4}}}))
	b.output(t, "convert -o @out.parquet @a.parquet @b.parquet")
	written := must(os.ReadFile(b.path("out.parquet")))
	var names []string
	for _, field := range must(parquet.OpenFile(bytes.NewReader(written), int64(len(written)))).Schema().Fields() {
		names = append(names, field.Name())
	}
	if want := []string{"Time", "V", "V.X"}; !slices.Equal(names, want) {
		t.Errorf("the fields are %v, want %v", names, want)
	}
	b.expect(t, "convert -f csv @out.parquet", "Time,V,V.X\n1,2,\n3,,4\n")
}

func TestOddExportsAreReadRightlyOrRefused(t *testing.T) {
	checkRoutes(t, []routeCase{
		{name: "a span without blanks", files: one("date,time,v\n2026-01-01,09:00-09:30,1\n2026-01-01,13:00-13:30,8\n"),
			line: "resample --size 1d @in", status: 2, stderr: "spans"},
		{name: "a dated span without blanks", files: one("time,v\n2026-01-01 09:00-10:00,1\n2026-01-01 10:00-11:00,8\n"),
			line: "convert -f ndjson @in", want: `{"time":"2026-01-01 10:00-11:00","v":8}` + "\n"},
		{name: "true offsets", files: one("time,v\n2026-01-01 03:00-05:00,1\n2026-01-01 04:00-05:00,3\n"),
			line: "resample --size 1d @in", want: "2026-01-01T00:00:00Z,2\n"},
		{name: "PM only at a span's end", files: one("time,v\n2026-01-01 1:00 - 1:30 PM,2\n"),
			line: "resample --size 1d @in", status: 2, stderr: "1:30 PM"},
		{name: "PM at both ends of a span", files: one("time,v\n2026-01-01 1:00 PM - 1:30 PM,2\n"),
			line: "resample --size 1h @in", want: "2026-01-01T13:00:00,2\n"},
		{name: "a header aligned by two tabs", files: one("Time\t\tTemp\tHum\n1000\t21.5\t60\n2000\t21.5\t62\n"),
			line: "resample --size 10000 -y Temp @in", want: " 21.5\n"},
		{name: "an unnamed column and short rows", files: one("time,v,,notes\n1,1,2\n2,3,4\n"),
			line: "resample --size 9 -y v @in", want: "1,2\n"},
		{name: "a span from morning to afternoon", files: one("time,v\n2026-01-01 9:00 - 5:00 PM,1\n2026-01-02 8:00 - 12:00 PM,2\n"),
			line: "resample --size 1h @in", want: "2026-01-02T08:00:00,2\n"},
		{name: "heights as names", files: one("sensor,10m\nA,11m\nB,12m\n"),
			line: "convert -f ndjson @in", want: `"10m":"12m"}` + "\n"},
		{name: "amounts without a header", files: one("250.5 W, 90 %\n41.5 W, 12 %\n42.5 W, 13 %\n"),
			line: "resample --rate 1 --size 1m -a max @in", want: "0,250.5,90\n"},
		{name: "names that look like amounts", files: one("5V,12V\n5.1,12.2\n5.0,12.1\n"),
			line: "resample --rate 1 --size 1m -a max @in", want: "time,5V,12V\n0,5.1,12.2\n"},
	})
}
