package readers

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/infer"
)

// timeForm is a way to spread a time over columns.
type timeForm struct {
	header, layout string
	time           []string
	format         timestamp.Format
}

var timeForms = []timeForm{
	{header: "y,mo,d,h,mi,s", layout: "2006,1,2,15,4,5", time: []string{"y", "mo", "d", "h", "mi", "s"}},
	{header: "d,mo,y,h,mi,s", layout: "02,01,06,15,04,05.999", time: []string{"y", "mo", "d", "h", "mi", "s"}},
	{header: "y,h,mo,d", layout: "2006,15,1,2", time: []string{"y", "mo", "d", "h"}},
	{header: "y,mo,d,clock", layout: "2006,1,2,15:04:05", time: []string{"y", "mo", "d", "clock"}},
	{header: "date,clock", layout: "02.01.2006,15:04:05", time: []string{"date", "clock"}},
	{header: "date,clock", layout: "2.1.2006,15:4:5.999", time: []string{"date", "clock"}},
	{header: "clock,date", layout: `"15:04","2006-01-02"`, time: []string{"date", "clock"}},
	{header: "date,clock", layout: "2.1.2006,3:04:05 PM", time: []string{"date", "clock"}},
	{header: "y,mo,d,clock", layout: `2006,Jan,2,"03:04 PM"`, time: []string{"y", "mo", "d", "clock"}},
	{header: "y,mo,d,h,mi", layout: `"2006","01","02","15","4"`, time: []string{"y", "mo", "d", "h", "mi"}},
	{header: "date", layout: "2.1.2006", time: []string{"date"}},
	{header: "date,clock", layout: "02.01.2006,15.04.05", time: []string{"date", "clock"}, format: "%d.%m.%Y %H.%M.%S%.f"},
	{header: "date,clock", layout: "2006_01_02,15:04:05", time: []string{"date", "clock"}, format: "%Y_%m_%d %H:%M:%S"},
}

var oddTimeCells = []string{
	"", "NA", "-999", "x", "0", "17", "24", "31", "60", "007", "1.5", "-1", " 7", `"8"`, "1x", "Mar",
	"24:00", "24:00:01", "23:59:60", "12:00", "7:61", "9:30 PM", "8:00:", "30.02.2025", "2025-03-30",
	"13:00 PM", "0:30 AM", "12:00 AM", "9:30 XM", `""`, `"123"`, "26.10.2025 2:30",
	"24.00.00", "25:00:00", "23.59.60", "10:60:00", "10.00:00", "10:00:00", "10.00.00", "1x:00:00", "1.2.3.45",
}

// rowsAcrossClockChanges has days around both of Berlin's changes in 2025, with odd cells in the later rows.
func rowsAcrossClockChanges(form timeForm) string {
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{form.header + ",v"}
	for _, month := range []time.Month{time.March, time.October} {
		moment := time.Date(2025, month, 22, 0, 0, 0, 0, time.UTC)
		for range 2000 {
			cells := strings.Split(moment.Format(form.layout), ",")
			if len(lines) > 500 && random.IntN(25) == 0 {
				cells[random.IntN(len(cells))] = oddTimeCells[random.IntN(len(oddTimeCells))]
			}
			lines = append(lines, strings.Join(cells, ",")+",1")
			moment = moment.Add(time.Duration(random.IntN(1_200_000)) * time.Millisecond)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// timesByRow converts a block's times afresh with fill, and describes each row's outcome.
func timesByRow(input *Table, loaded *blockBatch, fill func(*converter)) []string {
	c := input.newConverter(&scanSpec{plan: table.ReadPlan{Time: table.TimeRequired}})
	c.batch = loaded
	c.marks = c.schema.Marks[loaded.partIndex]
	loaded.Bad = nil
	loaded.Folds = nil
	clear(loaded.Times)
	fill(c)
	outcomes := make([]string, loaded.Len)
	for row, ticks := range loaded.Times {
		outcomes[row] = fmt.Sprint(ticks)
	}
	for _, fold := range loaded.Folds {
		outcomes[fold.Row] += fmt.Sprint(" or later by ", fold.Repeat)
	}
	for _, bad := range loaded.Bad {
		outcomes[bad.Row] = bad.Problem
	}
	return outcomes
}

func fillTimesSlowly(c *converter) {
	for row := range c.batch.Len {
		c.fillTime(int32(row), c.schema.TimeColumns[0])
	}
}

func TestTimesInSeveralColumnsMatchTheSlowPath(t *testing.T) {
	berlin, err := timestamp.LoadZone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	settings := map[string]infer.Flags{
		"plain":        {},
		"zone":         {InputZone: berlin, Nulls: []string{"-999", "12:00"}},
		"usual tokens": {InputZone: berlin, Nulls: []string{"17", "24.03.2025"}},
	}
	for _, form := range timeForms {
		for name, flags := range settings {
			t.Run(form.layout+" "+name, func(t *testing.T) {
				flags.Time = form.time
				flags.TimeFormat = form.format
				flags.DateOrder = timestamp.DayFirst
				inputs := writeInputs(t, t.TempDir(), rowsAcrossClockChanges(form))
				compareWithSlowTimes(t, describe(t, inputs, Options{Flags: flags, BlockSize: 2000}))
			})
		}
	}
}

func TestMoreDatesThanAreRememberedMatchTheSlowPath(t *testing.T) {
	content := []byte("date,v\n")
	for i := range 3 * maxDaySlots {
		content = time.Date(1900, 1, 13+i%(maxDaySlots+7), 0, 0, 0, 0, time.UTC).AppendFormat(content, "1/2/2006,7\n")
	}
	compareWithSlowTimes(t, describe(t, writeInputs(t, t.TempDir(), string(content)), Options{BlockSize: 20000}))
}

func TestTimesWithUnitsMatchTheSlowPath(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	odd := []string{"", "0", "7", "ms", " ms", "1.5 s", "2us", "1e3 ms", "0.0000001 ms", "3 W", `"4 ms"`, "-2ms", "1..2 ms"}
	odd = append(odd, "-2.5 ms", "- ms", "1.0000001 ms", "999999999999999 ms", "123456789.1234561 ms", "1  ms", "+1 ms")
	lines := []string{"time,v"}
	for i := range 4000 {
		cell := fmt.Sprintf("%.*f ms", random.IntN(5), float64(i)+random.Float64())
		if i > 500 && random.IntN(25) == 0 {
			cell = odd[random.IntN(len(odd))]
		}
		lines = append(lines, cell+",1")
	}
	compareWithSlowTimes(t, describe(t, writeInputs(t, t.TempDir(), strings.Join(lines, "\n")), Options{BlockSize: 300}))
}

func TestStopwatchesMatchTheSlowPath(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	lines := []string{"time,v"}
	for i := range 4000 {
		cell := fmt.Sprintf("%d:%02d:%02d.%d", i/30, random.IntN(60), random.IntN(60), random.IntN(1000))
		if i > 500 && random.IntN(25) == 0 {
			cell = oddTimeCells[random.IntN(len(oddTimeCells))]
		}
		lines = append(lines, cell+",1")
	}
	inputs := writeInputs(t, t.TempDir(), strings.Join(lines, "\n"))
	for _, unit := range timestamp.Units {
		compareWithSlowTimes(t, describe(t, inputs, Options{Flags: infer.Flags{TimeUnit: unit}, BlockSize: 2000}))
	}
}

func compareWithSlowTimes(t *testing.T, input *Table) {
	t.Helper()
	good := 0
	err := input.Scan(t.Context(), table.ReadPlan{Time: table.TimeRequired}, nil, func(b *table.Batch) error {
		loaded := b.Source.(*blockBatch)
		fast := timesByRow(input, loaded, (*converter).fillTimes)
		slow := timesByRow(input, loaded, fillTimesSlowly)
		for row := range slow {
			if fast[row] != slow[row] {
				t.Errorf("%q gives %s, but the slow path %s", loaded.AppendRecord(nil, row), fast[row], slow[row])
			}
		}
		good += b.Len - len(b.Bad)
		return nil
	})
	if err != nil || good < 3000 {
		t.Errorf("%d good rows, and the error %v", good, err)
	}
}
