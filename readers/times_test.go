package readers

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// scanTimes returns the times of the good rows, and the lines of the bad ones.
func scanTimes(t *testing.T, content []byte, flags infer.Flags) (times, badLines []int64) {
	t.Helper()
	input := describe(t, writeInputs(t, t.TempDir(), string(content)), Options{Flags: flags, BlockSize: 4000})
	err := input.Scan(t.Context(), table.ReadPlan{Time: table.TimeRequired}, nil, func(b *table.Batch) error {
		for row, ticks := range b.Times {
			if slices.ContainsFunc(b.Bad, func(bad table.BadRow) bool { return int(bad.Row) == row }) {
				badLines = append(badLines, b.Source.Place(row).Line)
			} else {
				times = append(times, ticks)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return times, badLines
}

func TestDatesAndTimesOfDayAreJoined(t *testing.T) {
	content := []byte("date,time,v\n")
	var want []int64
	moment := time.Date(2024, 2, 27, 0, 0, 1, 0, time.UTC)
	for range 1000 {
		content = moment.AppendFormat(content, "2006-01-02,15:04:05,8\n")
		want = append(want, moment.UnixNano())
		moment = moment.Add(7 * time.Minute)
	}
	content = append(content, "2024-03-02,00:00:00,9\n2024-03-02,,9\n2024-03-02,25:00:00,9\n"...)
	got, badLines := scanTimes(t, content, infer.Flags{Time: []string{"date", "time"}, Nulls: []string{"00:00:00", "-999"}})
	if !slices.Equal(got, want) || !slices.Equal(badLines, []int64{1002, 1003, 1004}) {
		t.Errorf("%d of %d times, and the bad lines %v", len(got), len(want), badLines)
	}
}

func TestANumericTimeThatIsATokenIsMissing(t *testing.T) {
	content := []byte("t,v\n")
	for i := range 100 {
		content = fmt.Appendf(content, "%d.5,1\n", i)
	}
	got, badLines := scanTimes(t, content, infer.Flags{Nulls: []string{"7.50", "4.05e1", "9"}})
	if len(got) != 98 || !slices.Equal(badLines, []int64{9, 42}) {
		t.Errorf("%d times, and the bad lines %v", len(got), badLines)
	}
}

func TestAPackedDateThatIsATokenIsMissing(t *testing.T) {
	content := []byte("date,v\n20240101,1\n20240102,1\n20240102,1\n20240103,1\n")
	got, badLines := scanTimes(t, content, infer.Flags{Nulls: []string{"-999", "20240102"}})
	if len(got) != 2 || !slices.Equal(badLines, []int64{3, 4}) {
		t.Errorf("%d times, and the bad lines %v", len(got), badLines)
	}
}
