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

// To spare some rows is to leave them unread, because none of them can meet --where. A file is spared if its key=value
// folders fail a test, and a row group is spared if its statistics do.
//
// Files are spared before any is opened, under a schema that is guessed from the folders alone (spareFolders).
// Once the real schema is known, the decision is checked again (revokeWrongSparing).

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

// namesAmong splits comma-separated lists of names, and returns the names that are columns of the schema.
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
		// A file cannot be spared if its rows affect the times of other rows. Row numbers count the dropped rows of
		// a series too, though a test of a key drops only whole series. A missing year is worked out from all earlier rows.
		affectsRowNumbers := options.NoTime && !slices.Contains(schema.Keys, test.Column)
		needsEarlierRows := options.Calendar.Cycle != timestamp.NoCycle
		if !affectsRowNumbers && !needsEarlierRows {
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

// fails reports whether a folder's value is sure to fail a test. It is false for a value whose meaning depends on how the
// files are read, such as a number with a decimal mark.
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

// revokeWrongSparing clears isSpared for each file that the tests do not rule out under this table's schema.
// It reports whether there was such a file, which the caller then has to open.
func (t *Table) revokeWrongSparing(ctx context.Context) (bool, error) {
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

// testsOfFolders returns the tests that may be applied to a file's folders in place of its rows.
//
// A file may have a column with the same name as its folder's key, as the output of --split-by does. The file's cells then
// take precedence. So a test of that column is left out unless the cells in the probe all repeat the folder's value.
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

// groupTests turns tests of rows into tests of the statistics of row groups, for the files that have a binding.
func (t *Table) groupTests(tests []*condition.Test, b *binding) []format.GroupTest {
	var groupTests []format.GroupTest
	for _, test := range tests {
		fileColumn := b.columns[test.Column]
		// Statistics are of no use if the table reads the column as another kind than the file declares, since the cells
		// then have another order and other nulls.
		if fileColumn < 0 || b.schema.Columns()[fileColumn].Kind != t.Schema.Columns[test.Column].Kind {
			continue
		}
		columnTest := newColumnTest(test, t.inferred)
		mayMeet := func(s format.Statistics) bool { return test.MayMeet(t.summarize(columnTest, s)) }
		groupTests = append(groupTests, format.GroupTest{Column: fileColumn, MayMeet: mayMeet})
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
