package measure

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

const checkedGap = 4

var null = number.Null()

func drawCheckedRows(random *rand.Rand) []row {
	rows := make([]row, 1+random.IntN(200))
	seriesCount := pick[int32](random, 1, 3, 40)
	time := int64(0)
	for i := range rows {
		time += pick[int64](random, 0, 0, 1, 1, 2, 7, -1)
		rows[i] = row{
			series: random.Int32N(seriesCount),
			time:   time,
			value:  pick(random, 1, 1, float64(random.IntN(50)), -9999, null, math.NaN(), math.Inf(1)),
			text:   pick(random, "m", "m", "", string(rune('a'+random.IntN(26)))),
		}
	}
	return rows
}

func runCheck(t *testing.T, random *rand.Rand, rows []row, lanes int, from, to *int64) *Findings {
	check := Check{Columns: []Column{{}, {Column: algo.Column{IsText: true}}}, Gap: checkedGap, From: from, To: to}
	var reducers []algo.Reducer
	for range lanes {
		reducers = append(reducers, check.NewReducer(newLane(table.NoTimes)))
	}
	feed(t, random, rows, reducers...)
	return check.Findings()
}

// slowAudit searches the rows above each row for those of its series. It also returns the steps forward.
func slowAudit(rows []row) (*Audit, []uint64) {
	audit := new(Audit)
	var steps []uint64
	note := func(finding *Finding, i, other int) {
		finding.Count++
		if len(finding.First) < MaxCases {
			finding.First = append(finding.First, series.Case{
				Key:   numberedSeries{}.Key(rows[i].series),
				Place: table.Place{Line: int64(i)}, Other: table.Place{Line: int64(other)},
				Time: rows[i].time, OtherTime: rows[other].time,
			})
		}
	}
	above := func(i int) int {
		series := rows[i].series
		i--
		for i >= 0 && rows[i].series != series {
			i--
		}
		return i
	}
	for i, r := range rows {
		before := above(i)
		switch {
		case before < 0:
		case r.time < rows[before].time:
			note(&audit.Backward, i, before)
		case r.time > rows[before].time:
			steps = append(steps, uint64(r.time-rows[before].time))
			if r.time-rows[before].time > checkedGap {
				note(&audit.Gaps, i, before)
			}
		default:
			for above(before) >= 0 && rows[above(before)].time == r.time {
				before = above(before)
			}
			note(&audit.Duplicates, i, before)
			if math.Float64bits(r.value) != math.Float64bits(rows[before].value) || r.text != rows[before].text {
				note(&audit.Conflicts, i, before)
			}
		}
	}
	return audit, steps
}

func TestTheAuditMatchesItsTwin(t *testing.T) {
	for seed := range uint64(200) {
		random := seeded(seed)
		rows := drawCheckedRows(random)
		got := runCheck(t, random, rows, 1+random.IntN(4), nil, nil)
		want, steps := slowAudit(rows)
		want.steps = got.steps
		if !reflect.DeepEqual(&got.Audit, want) {
			t.Fatalf("seed %d: got %v, want %v", seed,
				[]Finding{got.Backward, got.Duplicates, got.Conflicts, got.Gaps},
				[]Finding{want.Backward, want.Duplicates, want.Conflicts, want.Gaps})
		}
		slices.Sort(steps)
		if len(steps) > 0 && got.UsualStep() != steps[(len(steps)-1)/2] {
			t.Fatalf("seed %d: the usual step is %d, of %v", seed, got.UsualStep(), steps)
		}
	}
}

func TestFindingsDoNotDependOnLanes(t *testing.T) {
	for seed := range uint64(200) {
		random := seeded(seed)
		rows := drawCheckedRows(random)
		from, to := new(int64(-300)), new(int64(2000))
		if !reflect.DeepEqual(runCheck(t, random, rows, 1, from, to), runCheck(t, random, rows, 5, from, to)) {
			t.Fatalf("seed %d: five lanes find other things than one", seed)
		}
	}
}

func TestCheckSumsUpTheColumns(t *testing.T) {
	rows := []row{
		{series: 0, time: 10, value: 20, text: "m"},
		{series: 1, time: 3, value: -9999, text: "z"},
		{series: 2, time: 11, value: null, text: "b"},
		{series: 0, time: 12, value: math.NaN()},
		{series: 0, time: 13, value: 25},
	}
	found := runCheck(t, seeded(1), rows, 2, new(int64(2)), new(int64(14)))
	if found.Rows != 5 || found.Series != 3 || found.Span != (table.Range{From: 3, Last: 13}) {
		t.Errorf("%d rows of %d series in %v", found.Rows, found.Series, found.Span)
	}
	// Series 0 and 2 start late, and series 1 ends early.
	if found.Gaps.Count != 3 || found.NonFinite[0].Count != 1 {
		t.Errorf("%d gaps, %d non-finite values", found.Gaps.Count, found.NonFinite[0].Count)
	}
	numbers, texts := found.Ranges[0], found.Ranges[1]
	standIn, _ := numbers.StandIn()
	if numbers.Nulls != 1 || numbers.Least.Float != -9999 || numbers.Greatest.Float != 25 || standIn != -9999 {
		t.Errorf("the numbers are %+v, with the stand-in %v", numbers, standIn)
	}
	if texts.Nulls != 2 || texts.LeastText != "b" || texts.GreatestText != "z" {
		t.Errorf("the texts are %+v", texts)
	}
}

func TestKeyTextsSumUpAsOthersDo(t *testing.T) {
	for seed := range uint64(100) {
		random := seeded(seed)
		const count = 4
		var texts table.Texts
		texts.Reset(0, nil)
		spellings := pick(random, []string{"k", "k", " k", "k ", "k\t"}, []string{"", " ", "\t"})
		for range count {
			text := pick(random, spellings...)
			texts.Push([]byte(text), text == "")
		}
		var got, want Range
		got.addKeyTexts(&texts, 0, count, new(int32))
		want.addTexts(&texts, 0, count)
		if got != want {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}
	}
}
