package infer

import (
	"errors"
	"strings"
	"testing"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

func TestFindingTheTimeColumn(t *testing.T) {
	for _, c := range []struct{ header, rows, want, refusal string }{
		{header: "date; TS ;v", rows: "2024-01-31;5;1", want: " TS "},
		{header: "v;Date;Time", rows: "1;2024-01-31;10:00:00", want: "Date,Time"},
		{header: "date;time", rows: "2024-01-31;17", want: "time"},
		{header: "t;at", rows: "1;2024-01-31", want: "at"},
		{header: "t;day", rows: "1;20240131", want: "day"},
		{header: "x;t", rows: "1;1", want: "t"},
		{header: "n;x", rows: "1;1|2;2", want: "x"},
		{header: "n;x", rows: "1;1|2;3|3;2", want: "n"},
		{header: "n;at", rows: "1;1700000000|2;1700000001", want: "at"},
		{header: "n;packets", rows: "1;1700000000|2;1700000009|3;1700000005", want: "n"},
		{header: "n;eventTs", rows: "1;1700000000|2;1700000009|3;1700000005", want: "eventTs"},
		{header: "from;to", rows: "2024-01-31;2024-02-01", refusal: "several columns hold dates"},
		{header: "n;v", rows: "2;1|1;1", refusal: "none of the columns"},
		{header: "n;v", rows: "1;1|1;1", refusal: "none of the columns"},
		{header: "n", rows: "1|2", refusal: "give their delimiter"},
	} {
		schema, err := timed(c.header, c.rows).try(t)
		if err != nil {
			if c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: %v", c.header, err)
			}
			continue
		}
		if got := strings.Join(schema.Names(schema.TimeColumns), ","); got != c.want {
			t.Errorf("%s with %s gives %q, want %q", c.header, c.rows, got, c.want)
		}
	}
}

func TestKeysAndFoldersComeLastAsTime(t *testing.T) {
	e := timed("k;x;date", "a;5;2024-01-31|b;1;2024-01-31|a;6;2024-01-31")
	e.input.FileColumnCount = 2
	if got := e.infer(t).TimeName(); got != "date" {
		t.Errorf("in one series x wanders, yet the time is %s", got)
	}
	e.flags.Keys = []string{"k"}
	if got := e.infer(t).TimeName(); got != "x" {
		t.Errorf("x rises in each series, yet the time is %s", got)
	}
	e.flags.Keys = []string{"x"}
	if got := e.infer(t).TimeName(); got != "date" {
		t.Errorf("x is a key, and the time is %s", got)
	}
}

func TestTicksOfNumericTime(t *testing.T) {
	for _, c := range []struct {
		times  string
		isLive bool
		unit   time.Duration
		scale  int
	}{
		{times: "0|1"},
		{times: "0|0.5", scale: 9},
		{times: "0|1", isLive: true, scale: 6},
		{times: "1|1.0000001", scale: 15},
		{times: "1700000000", unit: time.Second},
		{times: "1700000000", isLive: true, unit: time.Second, scale: 9},
		{times: "1700000000000.5", unit: time.Millisecond, scale: 6},
		{times: "0.5|50000000000", scale: 8},
		{times: "0.5|NaN|1e300", scale: 9},
	} {
		e := timed("time", c.times)
		e.input.IsLive = c.isLive
		if axis := e.infer(t).Axis; !axis.Numeric || axis.Unit != c.unit || axis.Scale != c.scale {
			t.Errorf("%+v gives %+v", c, axis)
		}
	}
}

func TestLaterTimesChangeTheScale(t *testing.T) {
	e := timed("time", "0|1")
	for _, step := range []struct {
		time  string
		scale int
	}{{time: "1.5", scale: 9}, {time: "20000000000", scale: 8}} {
		e.learned.NoteTime(e.infer(t), step.time)
		if got := e.infer(t).Axis.Scale; got != step.scale {
			t.Errorf("after %s the scale is %d, want %d", step.time, got, step.scale)
		}
	}
}

func TestOffsets(t *testing.T) {
	if !timed("time", "2024-01-31T10:00:00+01:00").infer(t).Axis.Offsets {
		t.Error("the offset was missed")
	}
	e := timed("time", "2024-01-31T10:00:00")
	if e.infer(t).Axis.Offsets {
		t.Error("there is no offset")
	}
	e.learned.NoteOffset()
	if !e.infer(t).Axis.Offsets {
		t.Error("a later offset was forgotten")
	}
	e.flags.Zone = new(timestamp.Zone)
	if _, err := e.try(t); fault.KindOf(err) != fault.KindUsage {
		t.Errorf("--tz without --input-tz gives %v", err)
	}
}

func TestALaterDateTellsTheOrder(t *testing.T) {
	for later, want := range map[string]timestamp.Order{
		"13/02/2024": timestamp.DayFirst,
		"02/13/2024": timestamp.MonthFirst,
		"02/03/2024": timestamp.UnknownOrder,
	} {
		e := timed("time", "01/02/2024", later)
		err := e.learned.FindDateOrder(t.Context(), e.sample, e.infer(t), 0)
		if got := e.infer(t).DateOrder; got != want || errors.Is(err, ErrUndecided) != (want == timestamp.UnknownOrder) {
			t.Errorf("%s gives %v, %v", later, got, err)
		}
	}
}

func TestTwoDigitYears(t *testing.T) {
	for later, isDecided := range map[string]bool{"24-01-17": false, "24-01-99": true} {
		e := timed("time", "24-01-15|24-01-16", later)
		schema := e.infer(t)
		if doubt := schema.YearDoubts[0]; doubt == nil || doubt.Topic != table.ShortYear || doubt.Value != "24-01-15" {
			t.Fatalf("got %v", doubt)
		}
		err := e.learned.FindYearPlace(t.Context(), e.sample, schema, 0)
		if (err == nil) != isDecided || (e.infer(t).YearDoubts[0] == nil) != isDecided {
			t.Errorf("%s gives %v", later, err)
		}
	}
}
