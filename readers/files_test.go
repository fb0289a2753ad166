package readers

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"tsthin/internal/spill"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
)

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(content))
	_ = writer.Close()
	return packed.String()
}

// countingFiles returns files of all packings and many sizes whose rows count up from zero, and how many rows they have.
func countingFiles(files int) (contents []string, rows int) {
	for i := range files {
		content := []byte("t,v\n")
		for range i * 37 % 400 {
			content = fmt.Appendf(content, "%d,%d\n", rows, rows)
			rows++
		}
		packings := []string{string(content), gzipped(string(content)), string(zstd.EncodeTo(nil, content))}
		contents = append(contents, packings[i%len(packings)])
	}
	return contents, rows
}

func scanValues(t *testing.T, input *Table) ([]float64, error) {
	var values []float64
	err := input.Scan(t.Context(), table.ReadPlan{Numbers: []int{1}}, nil, func(b *table.Batch) error {
		values = append(values, b.Numbers[0].Floats...)
		return nil
	})
	return values, err
}

func TestManyFilesComeInOrder(t *testing.T) {
	contents, rows := countingFiles(120)
	inputs := writeInputs(t, t.TempDir(), contents...)
	want := make([]float64, rows)
	for i := range want {
		want[i] = float64(i)
	}
	// The largest blocks use up the memory for the files ahead.
	for _, blockSize := range []int{300, 4 << 20} {
		for _, threads := range []int{1, 2, 16} {
			got, err := scanValues(t, describe(t, inputs, Options{Threads: threads, BlockSize: blockSize}))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%d threads, blocks of %d: %d of %d rows, %v", threads, blockSize, len(got), rows, err)
			}
		}
	}
}

func TestTheFirstFileThatCannotBeOpenedIsReported(t *testing.T) {
	contents, _ := countingFiles(60)
	contents[20] = `{"t":1}`
	for i := 21; i < len(contents); i++ {
		contents[i] = "%PDF-1.4"
	}
	inputs := writeInputs(t, t.TempDir(), contents...)
	_, err := Open(t.Context(), inputs, Options{Store: disk.Store{}, Threads: 16})
	if err == nil || !strings.HasPrefix(err.Error(), inputs[20].Path+" is ndjson") {
		t.Errorf("got %v", err)
	}
}

func TestAFaultOfAFileAheadWaitsForItsTurn(t *testing.T) {
	contents, _ := countingFiles(60)
	_, rowsBefore := countingFiles(40)
	long := gzipped("t,v\n" + strings.Repeat("1,2\n", 20000))
	contents[40] = long[:len(long)-1]
	contents[41] = long[:len(long)-8] + "12345678"
	inputs := writeInputs(t, t.TempDir(), contents...)
	got, err := scanValues(t, describe(t, inputs, Options{Threads: 16}))
	isOfFirst := err != nil && strings.HasPrefix(err.Error(), inputs[40].Path+":") && strings.Contains(err.Error(), "truncated")
	if !isOfFirst || len(got) < rowsBefore {
		t.Errorf("%d rows, and then %v", len(got), err)
	}
}

func TestAScanThatStopsEarlyClosesTheFilesAhead(t *testing.T) {
	descriptors := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Skip(err)
		}
		return len(entries)
	}
	contents, _ := countingFiles(200)
	input := describe(t, writeInputs(t, t.TempDir(), contents...), Options{Threads: 8})
	before := descriptors()
	err := input.Scan(t.Context(), table.ReadPlan{}, nil, func(*table.Batch) error { return table.ErrStop })
	if after := descriptors(); err != nil || after > before {
		t.Errorf("%d descriptors became %d: %v", before, after, err)
	}
}

func TestWhatTheBudgetCannotHoldIsRefused(t *testing.T) {
	// A frame whose window is 128 MiB, with one raw block.
	const longWindow = "\x28\xb5\x2f\xfd\x00\x88\x41\x00\x00t,v\n1,2\n"
	longRecord := "t,v\n1," + strings.Repeat("x", 8<<20) + "\n"
	for _, content := range []string{longWindow, longRecord} {
		inputs := writeInputs(t, t.TempDir(), content)
		if problem := firstProblem(t, inputs, 16<<20); !strings.Contains(problem, "--memory") {
			t.Errorf("a small budget gives %q", problem)
		}
		if problem := firstProblem(t, inputs, 512<<20); problem != "" {
			t.Errorf("a large budget gives %q", problem)
		}
	}
}

// firstProblem returns the first error or bad row of a reading under a budget.
func firstProblem(t *testing.T, inputs []discover.Input, memory int64) string {
	dataset, err := Open(t.Context(), inputs, Options{Store: disk.Store{}, Budget: &spill.Budget{Limit: memory}})
	if err != nil {
		return err.Error()
	}
	defer dataset.Close()
	input, err := dataset.Describe(t.Context(), infer.Needs{})
	if err != nil {
		return err.Error()
	}
	err = input.Scan(t.Context(), table.ReadPlan{}, nil, func(b *table.Batch) error {
		if len(b.Bad) > 0 {
			return errors.New(b.Bad[0].Problem)
		}
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return ""
}

func TestAnEmptyFileIsNoPipe(t *testing.T) {
	const content = "t,v\n1,2\n"
	input := describe(t, writeInputs(t, t.TempDir(), content, ""), Options{})
	if size := input.dataset.Size(); size != int64(len(content)) {
		t.Errorf("the size is %d", size)
	}
}
