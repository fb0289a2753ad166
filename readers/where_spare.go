package readers

import (
	"bytes"
	"context"
	"math"
	"slices"
	"strings"

	"tsthin/internal/condition"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// --where spares the files whose key=value folders fail a test, and the row groups whose statistics do.
// Files are spared before any is opened, when only the folders are known. The real schema then has to confirm that.

// spareFolders marks the inputs whose folders seem to rule out all their rows.
func spareFolders(inputs []input, options *Options) {
	if len(options.Where) == 0 {
		return
	}
	united, err := unite(inputs, "")
	if err != nil {
		return // Describe reports it.
	}
	folders := &infer.Schema{
		Schema:    &table.Schema{Columns: united.columns},
		Nulls:     infer.NewNulls(options.Nulls),
		Spellings: make([]timestamp.Spelling, len(united.columns)),
	}
	folders.Keys, _ = folders.Find("--by", namesAmong(options.Keys, folders.Schema))
	var tests []*condition.Test
	for _, c := range options.Where {
		if test, err := c.Bind(folders.Schema); err == nil {
			tests = append(tests, test)
		}
	}
	judge := newFolderJudge(tests, folders, options)
	for i := range inputs {
		if judge.rulesOut(&united.parts[i]) {
			inputs[i].isSpared = true
			inputs[i].Pruned = nil
		}
	}
}

// namesAmong returns those names in some lists that a schema has.
func namesAmong(lists []string, schema *table.Schema) []string {
	names := strings.Split(strings.Join(lists, ","), ",")
	return slices.DeleteFunc(names, func(name string) bool { return schema.Index(name) < 0 })
}

// folderJudge applies tests to the cells that files get from their folders.
type folderJudge struct {
	tests []columnTest
	nulls *infer.Nulls
}

func newFolderJudge(tests []*condition.Test, schema *infer.Schema, options *Options) folderJudge {
	judge := folderJudge{nulls: &schema.Nulls}
	for _, test := range tests {
		// Row numbers count the dropped rows of a series too, and a missing year comes from all rows before.
		isCounted := options.NoTime && !slices.Contains(schema.Keys, test.Column) || options.Calendar.Cycle != timestamp.NoCycle
		if !isCounted {
			judge.tests = append(judge.tests, newColumnTest(test, schema))
		}
	}
	return judge
}

func (j folderJudge) rulesOut(p *part) bool {
	return slices.ContainsFunc(j.tests, func(test columnTest) bool {
		cell, isInPath := p.fromPath[test.Column]
		return isInPath && j.fails(test, cell.Text)
	})
}

// fails is false where the cell is not plainly read.
func (j folderJudge) fails(test columnTest, text []byte) bool {
	text = bytes.Trim(text, " \t")
	switch {
	case len(text) == 0 || j.nulls.IsToken(text):
		return !test.MeetsNull()
	case test.Form == condition.Texts:
		mayMeetAsNull := j.nulls.IsMissing(text) && test.MeetsNull()
		return !test.MeetsText(text) && !mayMeetAsNull
	case j.nulls.IsMissing(text):
		return !test.MeetsNull()
	case test.Form == condition.Numbers:
		value, isNumber := number.Parse(text)
		return isNumber && number.IsInteger(text) && !test.MeetsNumber(value)
	}
	instant, repeat, err := test.clock.Instant(text)
	return err == nil && repeat == 0 && !test.MeetsTime(instant)
}

// recallSpared takes back the spared files that this table's tests do not rule out, and reports whether there are any.
func (t *Table) recallSpared(ctx context.Context) (bool, error) {
	d := t.dataset
	if !slices.ContainsFunc(d.inputs, func(in input) bool { return in.isSpared }) {
		return false, nil
	}
	tests, err := t.testsOfFolders(ctx)
	if err != nil {
		return false, err
	}
	judge := newFolderJudge(tests, t.inferred, &d.options)
	found := false
	for i := range t.parts {
		if t.parts[i].isSpared && !judge.rulesOut(&t.parts[i]) {
			d.inputs[i].isSpared = false
			found = true
		}
	}
	return found, nil
}

// testsOfFolders returns the tests for which the folders can speak. A file may have a column with its folder's name,
// as those of --split-by do. That column counts, so its first rows must show that it just repeats the folder.
func (t *Table) testsOfFolders(ctx context.Context) ([]*condition.Test, error) {
	var columns []int
	for _, test := range t.tests {
		if t.Schema.Columns[test.Column].FromPath {
			columns = append(columns, test.Column)
		}
	}
	differs := map[int]bool{}
	_, err := sample{table: t}.probe(ctx, columns, nil, func(block infer.Block, row int) {
		for _, column := range columns {
			folder, isInPath := t.parts[block.File()].fromPath[column]
			if isInPath && !bytes.Equal(bytes.TrimSpace(block.Cell(column, row).Text), bytes.TrimSpace(folder.Text)) {
				differs[column] = true
			}
		}
	})
	return slices.DeleteFunc(slices.Clone(t.tests), func(test *condition.Test) bool { return differs[test.Column] }), err
}

// openForHeader opens files that have no wanted row, until one has content.
func (d *Dataset) openForHeader(ctx context.Context) error {
	for d.IsEmpty() && len(d.inputs) > 0 {
		i := max(slices.IndexFunc(d.inputs, func(in input) bool { return !in.isSpared }), 0)
		d.inputs[i].isSpared = false
		d.inputs[i].Pruned = nil
		if err := d.openAll(ctx, d.inputs); err != nil {
			return err
		}
	}
	return nil
}

// groupTests puts tests in the terms of a file's statistics.
func (t *Table) groupTests(tests []*condition.Test, b *binding) []format.GroupTest {
	var groupTests []format.GroupTest
	for _, test := range tests {
		own := b.columns[test.Column]
		// Under another kind than the file declares, the cells have another order, and other nulls.
		if own < 0 || b.schema.Columns()[own].Kind != t.Schema.Columns[test.Column].Kind {
			continue
		}
		columnTest := newColumnTest(test, t.inferred)
		mayMeet := func(s format.Statistics) bool { return test.MayMeet(t.summarize(columnTest, s)) }
		groupTests = append(groupTests, format.GroupTest{Column: own, MayMeet: mayMeet})
	}
	return groupTests
}

// summarize reads the statistics of a tested column. It leaves out bounds that cannot be trusted.
func (t *Table) summarize(test columnTest, s format.Statistics) condition.Summary {
	summary := condition.Summary{NoNulls: s.NoNulls && !t.inferred.Nulls.HasTokens(), OnlyNulls: s.OnlyNulls, NoNaN: s.NoNaN}
	if !s.HasBounds {
		return summary
	}
	switch test.Form {
	case condition.Texts:
		summary.HasTexts = t.Schema.Columns[test.Column].Kind == table.TextColumn && s.IsText && bytes.Compare(s.Least, s.Greatest) <= 0
		summary.LeastText, summary.GreatestText = s.Least, s.Greatest
	case condition.Numbers:
		least, isLeastRead := number.Parse(s.Least)
		greatest, isGreatestRead := number.Parse(s.Greatest)
		hasNaN := math.IsNaN(least.Float) || math.IsNaN(greatest.Float)
		summary.HasNumbers = isLeastRead && isGreatestRead && !hasNaN && !greatest.Less(least)
		summary.Least, summary.Greatest = least, greatest
	case condition.Times:
		least, leastRepeat, leastErr := test.clock.Instant(s.Least)
		greatest, greatestRepeat, greatestErr := test.clock.Instant(s.Greatest)
		areUnique := leastRepeat == 0 && greatestRepeat == 0
		summary.HasNumbers = leastErr == nil && greatestErr == nil && areUnique && !s.IsText && least <= greatest
		summary.Least, summary.Greatest = number.FromInt(least), number.FromInt(greatest)
	}
	return summary
}
