package readers

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"tsthin/internal/number"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
)

// scannedRow is what a batch tells of one row.
type scannedRow struct {
	position, time int64
	place          table.Place
	value          float64
	record         string
}

func rowsOf(b *table.Batch) []scannedRow {
	rows := make([]scannedRow, b.Len)
	for i := range rows {
		rows[i] = scannedRow{
			position: b.Source.Position(i),
			time:     b.Times[i],
			place:    b.Source.Place(i),
			value:    b.Numbers[0].Floats[i],
			record:   string(b.Source.AppendRecord(nil, i)),
		}
	}
	return rows
}

// randomFiles returns the contents of some files, and the rows that they hold.
func randomFiles() (contents []string, rows []scannedRow) {
	random := rand.New(rand.NewPCG(2, 2))
	for file := range int32(6) {
		content := "time,v\n"
		for line := range random.Int64N(300) {
			row := scannedRow{
				position: int64(len(rows)),
				time:     random.Int64N(1e6),
				place:    table.Place{Part: file, Line: line + 2},
				value:    float64(random.IntN(1000)) / 4,
			}
			row.record = fmt.Sprintf("%d,%v", row.time, row.value)
			content += row.record + "\n"
			rows = append(rows, row)
		}
		contents = append(contents, content)
	}
	return contents, rows
}

var timeAndValue = table.ReadPlan{Time: table.TimeRequired, Numbers: []int{1}, Recorded: []int{0, 1}}

func TestBatchesComeInInputOrder(t *testing.T) {
	contents, want := randomFiles()
	inputs := writeInputs(t, t.TempDir(), contents...)
	for _, threads := range []int{1, 2, 8} {
		var got []scannedRow
		input := describe(t, inputs, Options{Threads: threads, BlockSize: 100})
		err := input.Scan(t.Context(), timeAndValue, nil, func(b *table.Batch) error {
			got = append(got, rowsOf(b)...)
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%d threads give %d rows of %d, or other ones: %v", threads, len(got), len(want), err)
		}
	}
}

func TestRetainedBatchesCanBeReadByManyGoroutines(t *testing.T) {
	contents, want := randomFiles()
	input := describe(t, writeInputs(t, t.TempDir(), contents...), Options{Threads: 4, BlockSize: 100})
	plan := timeAndValue
	plan.FewRecords = true
	var reading sync.WaitGroup
	scanned := make(chan struct{})
	err := input.Scan(t.Context(), plan, nil, func(b *table.Batch) error {
		for range 3 {
			b.Retain()
			reading.Go(func() {
				defer b.Release()
				first := rowsOf(b)
				<-scanned
				for i, row := range rowsOf(b) {
					if row != first[i] || row != want[row.position] {
						t.Errorf("got %v and then %v", first[i], row)
					}
				}
			})
		}
		return nil
	})
	close(scanned)
	reading.Wait()
	if err != nil {
		t.Error(err)
	}
}

func TestAConsumerEndsTheScan(t *testing.T) {
	contents, _ := randomFiles()
	input := describe(t, writeInputs(t, t.TempDir(), contents...), Options{Threads: 4, BlockSize: 100})
	failure := errors.New("the consumer failed")
	for returned, want := range map[error]error{table.ErrStop: nil, failure: failure} {
		calls := 0
		err := input.Scan(t.Context(), timeAndValue, nil, func(*table.Batch) error {
			calls++
			return returned
		})
		if !errors.Is(err, want) || calls != 1 {
			t.Errorf("%v gives %v after %d calls", returned, err, calls)
		}
	}
}

func TestAFileThatChangesFailsTheScan(t *testing.T) {
	inputs := writeInputs(t, t.TempDir(), "time,v\n1,1\n")
	err := describe(t, inputs, Options{}).Scan(t.Context(), timeAndValue, nil, func(*table.Batch) error {
		return os.Truncate(inputs[0].Path, 3)
	})
	if err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v", err)
	}
}

// A token of --null that is a number sends every time down the slow path.
func TestFastTimesMatchSlowOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, layout := range []string{"%d.%d,1\n", "2024-01-31T10:%02d:%02d,1\n", "2024-01-31 %02d:00:00.%d+01:00,1\n"} {
		content := "time,v\n"
		for range 500 {
			content += fmt.Sprintf(layout, random.IntN(24), random.IntN(60))
		}
		inputs := writeInputs(t, t.TempDir(), content)
		timesWith := func(nulls ...string) (times []int64) {
			input := describe(t, inputs, Options{Flags: infer.Flags{Nulls: nulls}, BlockSize: 2000})
			err := input.Scan(t.Context(), timeAndValue, nil, func(b *table.Batch) error {
				times = append(times, b.Times...)
				return nil
			})
			if err != nil || len(times) != 500 {
				t.Fatalf("%q gives %d times, %v", layout, len(times), err)
			}
			return times
		}
		if !slices.Equal(timesWith(), timesWith("-999")) {
			t.Errorf("the paths differ on %q", layout)
		}
	}
}

func TestEachBadRowIsReportedOnce(t *testing.T) {
	content := "time,v,w\n1,1,1\n2,-999.0,NA\n3,oops,oops\n4,4,4\n,5,5\n6,6,6\n"
	input := describe(t, writeInputs(t, t.TempDir(), content), Options{Flags: infer.Flags{Nulls: []string{"-999"}}})
	var got []string
	err := input.Scan(t.Context(), table.ReadPlan{Time: table.TimeRequired, Numbers: []int{1, 2}}, nil, func(b *table.Batch) error {
		for _, bad := range b.Bad {
			got = append(got, fmt.Sprint(bad.Place.Line, bad.InValue, " ", bad.Problem))
		}
		if !number.IsNull(b.Numbers[0].Floats[1]) || !number.IsNull(b.Numbers[1].Floats[1]) {
			t.Error("the second row has values")
		}
		return nil
	})
	want := []string{
		`4 true "oops" in column "v" is not a number (--null oops reads it as missing)`,
		`6 false the time in column "time" is missing`,
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestParquetStatisticsAgreeWithAScan(t *testing.T) {
	inputs, err := discover.Find(disk.Store{}, []string{"../golden/parquet/geo/[ab].parquet"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	input := describe(t, inputs.Files, Options{})
	for _, file := range input.Files() {
		var times []int64
		isFile := func(number int) bool { return number == file.Number }
		err := input.ScanFiles(t.Context(), table.ReadPlan{Time: table.TimeRequired}, isFile, func(_ int, b *table.Batch) error {
			times = append(times, b.Times...)
			return nil
		})
		rows, ranges, ok := file.Statistics()
		if err != nil || !ok || rows != int64(len(times)) {
			t.Fatalf("file %d tells %d rows (%t), and has %d: %v", file.Number, rows, ok, len(times), err)
		}
		if ranges[0].From != slices.Min(times) || ranges[len(ranges)-1].Last != slices.Max(times) {
			t.Errorf("file %d tells %v", file.Number, ranges)
		}
	}
}

// Parquet decodes the pages of a sparse scan only when a record is asked for, so the file has to stay open.
func TestRecordsOfARetainedBatchCanBeReadAfterTheScan(t *testing.T) {
	inputs, err := discover.Find(disk.Store{}, []string{"../golden/parquet/geo/[ab].parquet"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	input := describe(t, inputs.Files, Options{})
	var retained []*table.Batch
	err = input.Scan(t.Context(), table.ReadPlan{Recorded: input.Schema.All(), FewRecords: true}, nil, func(b *table.Batch) error {
		b.Retain()
		retained = append(retained, b)
		return nil
	})
	if err != nil || len(retained) != 2 {
		t.Fatalf("got %d batches, %v", len(retained), err)
	}
	for _, b := range retained {
		var reading sync.WaitGroup
		for range 4 {
			reading.Go(func() { b.Source.AppendRecord(nil, 0) })
		}
		reading.Wait()
		if err := b.Source.Err(); err != nil {
			t.Error(err)
		}
		b.Release()
	}
}
