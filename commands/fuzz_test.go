package commands_test

import (
	"strings"
	"testing"
)

// FuzzDetection gives any text to the code that works out a file's format, layout and columns.
func FuzzDetection(f *testing.F) {
	for _, content := range []string{
		"time,v\n2026-01-01T00:00:00Z,1.5\n2026-01-01T00:00:01Z,NA\n",
		"Station 7\n\n# a remark\nDatum;Zeit;Wert\n;;°C\n31.01.2026;10:00;1.234,5\n31.01.2026;10:01;2,5\nSum;;3\n",
		"# t\tv\n1\t2 kW\n2\t3 kW\n# t\tv\n3\t4 kW\n",
		"year month day  level\n2026     1  30   1.5\n2026     1  31   2.5\n",
		"2024-01-01 1\n2024-01-02 2\n2024-01-03 \"c\n\"\n",
		"2024-01-01 a\n2024-01-02 b\n2024-01-03 \"c\n\"\n",
		"# \n",
		"{}\n{}\n",
		"| time | v |\n| --- | --- |\n| 1 | 2 |\n",
		`{"t":1,"a":{"b":2}}` + "\n" + `{"t":2,"c":[1,"x"]}` + "\n",
		`[{"time":"1/2/26 9:30 PM","v":"5%"},` + "\n" + `{"time":"1/13/26 9:30 PM","v":null}]`,
	} {
		for job := range fuzzedJobs {
			f.Add(content, uint8(job), uint8(16))
		}
	}
	f.Fuzz(func(t *testing.T, content string, job, blockSize uint8) {
		checkDetection(t, newSmallBench(t), content, fuzzedJobs[int(job)%len(fuzzedJobs)], 1+int(blockSize))
	})
}

var fuzzedJobs = []string{
	"convert -f ndjson", "m4 --width 2 --on-bad-row skip", "resample --size 2 -f csv", "sample --first 2", "check",
}

// checkDetection wants a result or a message about the input, and the same for small blocks as for one large block.
func checkDetection(t *testing.T, b *bench, content, job string, blockSize int) {
	const statusOfSystemError = 5
	b.write("in", content)
	b.blockSize = 0
	whole := b.run(job + " @in")
	if whole.status >= statusOfSystemError || strings.Contains(whole.stderr, "%!") {
		t.Errorf("%s of %q gives %+v", job, content, whole)
	}
	b.blockSize = blockSize
	if cut := b.run(job + " @in"); cut.status != whole.status || cut.stdout != whole.stdout {
		t.Errorf("%s of %q gives %+v in blocks of %d, and %+v in one", job, content, cut, blockSize, whole)
	}
}
