package readers

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/table"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
)

// firstDoubt scans the times and the second column, and returns nil if nothing is in doubt.
func firstDoubt(t *testing.T, input *Table) *table.DoubtError {
	t.Helper()
	plan := table.ReadPlan{Time: table.TimeRequired, Numbers: []int{1}, WatchesTextColumns: true}
	if input.Schema.Columns[1].Kind == table.TextColumn {
		plan.Numbers = nil
	}
	err := input.Scan(t.Context(), plan, nil, func(b *table.Batch) error {
		for _, bad := range b.Bad {
			if bad.Doubt != nil {
				return bad.Doubt
			}
		}
		return nil
	})
	doubt, isDoubt := errors.AsType[*table.DoubtError](err)
	if err != nil && !isDoubt {
		t.Fatal(err)
	}
	return doubt
}

// afterProbe repeats a row so often that the last one lies beyond the probe.
func afterProbe(top, row, last string) string {
	return top + strings.Repeat(row+"\n", 2*infer.ProbeRows) + last + "\n"
}

func TestSettlingGivesATableWithoutThatDoubt(t *testing.T) {
	for _, c := range []struct {
		topic   table.Topic
		content string
	}{
		{topic: table.TimeScale, content: afterProbe("time,v\n", "1,1", "1.5,1")},
		{topic: table.TimeOffset, content: afterProbe("time,v\n", "2024-01-31T10:00:00,1", "2024-01-31T10:00:00Z,1")},
		{topic: table.DateOrder, content: afterProbe("time,v\n", "01/02/2024,1", "13/02/2024,1")},
		{topic: table.ShortYear, content: afterProbe("time,v\n", "24-01-15,1", "24-01-99,1")},
		{topic: table.DecimalMark, content: afterProbe("time;v\n", "1;1", "1;1,5")},
		{topic: table.DecimalMark, content: afterProbe("time;v;unread\n", "1;1;1", "1;1;1,5")},
		{topic: table.RareNumbers, content: afterProbe("time,v,state\n", "1,1,Bad", "1,1,7")},
		{topic: table.MixedUnits, content: afterProbe("time,v\n", "1,900 W", "1,1.2 kW")},
		{topic: table.LateUnit, content: afterProbe("time,v\n", "1,", "1,1.2 kW")},
		{topic: table.UnitRow, content: afterProbe("time,v\ns,kW\n", "1,1", "s,kW")},
	} {
		input := describe(t, writeInputs(t, t.TempDir(), c.content), Options{Threads: 2, BlockSize: 1000})
		columns := slices.Clone(input.Schema.Columns)
		axis := input.Schema.Axis
		doubt := firstDoubt(t, input)
		if doubt == nil || doubt.Topic != c.topic {
			t.Errorf("got %v, want %s", doubt, c.topic)
			continue
		}
		settled, err := input.Settle(t.Context(), doubt)
		if err != nil {
			t.Errorf("%s: %v", c.topic, err)
			continue
		}
		if doubt := firstDoubt(t, settled); doubt != nil {
			t.Errorf("after settling %s: %v", c.topic, doubt)
		}
		if !slices.Equal(input.Schema.Columns, columns) || input.Schema.Axis != axis {
			t.Errorf("settling %s changed the old table", c.topic)
		}
	}
}

func TestDescribeSettlesWhatItMeets(t *testing.T) {
	units := describe(t, writeInputs(t, t.TempDir(), "time,v\ns,kW\n1,1\n2,2\n3,3\ns,kW\n4,4\n"), Options{})
	if dropped := units.dataset.DroppedLines(); dropped != 0 {
		t.Errorf("%d unit rows are still dropped", dropped)
	}
	inputs := writeInputs(t, t.TempDir(), afterProbe("", `{"time":1}`, `{"time":1,"late":1}`))
	if keys := describe(t, inputs, Options{Flags: infer.Flags{Keys: []string{"late"}}, BlockSize: 1000}).Keys; len(keys) != 1 {
		t.Errorf("the keys are %v", keys)
	}
}

func TestLookingAhead(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		look    func(*Table) (*Table, error)
	}{
		"a key": {
			content: afterProbe("", `{"time":1}`, `{"time":1,"late":1}`),
			look:    func(input *Table) (*Table, error) { return input.WithMoreColumns(t.Context()) },
		},
		"a rare number": {
			content: afterProbe("time,v\n", "1,Bad", "1,7"),
			look:    func(input *Table) (*Table, error) { return input.WithMoreColumns(t.Context()) },
		},
		"a kind": {
			content: afterProbe("time,v\n", "1,", "1,word"),
			look:    func(input *Table) (*Table, error) { return input.WithAllKinds(t.Context()) },
		},
		"a mark": {
			content: afterProbe("time;v\n", "1;1.234", "1;1,5"),
			look:    func(input *Table) (*Table, error) { return input.WithSettledDecimalMarks(t.Context()) },
		},
	} {
		inputs := writeInputs(t, t.TempDir(), c.content)
		input := describe(t, inputs, Options{BlockSize: 1000})
		revised, err := c.look(input)
		if err != nil || revised == input {
			t.Fatalf("%s was not found: %v", name, err)
		}
		if again, err := c.look(revised); again != revised {
			t.Errorf("%s was found twice: %v", name, err)
		}
		live := describe(t, inputs, Options{BlockSize: 1000, Live: true})
		if same, err := c.look(live); same != live {
			t.Errorf("%s was looked for in a live input: %v", name, err)
		}
	}
}

func TestAPrunedFileIsOpenedOnlyIfItIsReadOtherwise(t *testing.T) {
	for reading, wantOpen := range map[string]int{"delimiter=44 integers": 1, "delimiter=59 integers": 2} {
		inputs := writeInputs(t, t.TempDir(), "time,w\n1,1\n", "time,v\n2,2\n")
		inputs[0].Pruned = []table.Column{{Name: "time", Kind: table.NumberColumn, Reading: reading}, {Name: "w"}}
		input := describe(t, inputs, Options{})
		names := input.Schema.Names(input.Schema.All())
		if len(input.Files()) != wantOpen || !slices.Equal(names, []string{"time", "w", "v"}) {
			t.Errorf("%s: %d files are open, with %q", reading, len(input.Files()), names)
		}
	}
}

// decodeAll spells the kind and text of each cell, a row to a line.
func decodeAll(t *testing.T, inputs []discover.Input, options Options) string {
	input := describe(t, inputs, options)
	decoder := input.NewDecoder(false)
	kinds := map[table.CellKind]string{table.Null: "null", table.Number: "#", table.String: "$", table.Bool: "?"}
	var lines strings.Builder
	err := input.Scan(t.Context(), table.ReadPlan{Recorded: input.Schema.All()}, nil, func(b *table.Batch) error {
		for i := range b.Len {
			var row table.Row
			b.CopyRow(&row, i)
			cells, err := decoder.Cells(&row)
			if err != nil {
				return err
			}
			for _, cell := range cells {
				fmt.Fprintf(&lines, "%s%s ", kinds[cell.Kind], cell.Text)
			}
			lines.WriteString("\n")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines.String()
}

func TestColumnsAreMatchedByNameAndDecoded(t *testing.T) {
	inputs := writeInputs(t, t.TempDir(), "time;v;on\n1;1.234,5;true\n2;NA;false\n", "name,v,time\nx,2.5,3\n")
	inputs[1].Partitions = []table.Partition{{Key: "site", Value: "7"}}
	want := "#1 #1234.5 ?true null null \n#2 null ?false null null \n#3 #2.5 null $x #7 \n"
	if got := decodeAll(t, inputs, Options{}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
