package format

import (
	"strconv"

	"tsthin/internal/table"
)

// TooManyColumns is the message for a table that has more than table.MaxColumns.
const TooManyColumns = "there are more columns than the limit of 20,000"

// UntypedColumns returns columns of these names, whose kinds the cells have yet to decide.
func UntypedColumns(names []string) []table.Column {
	columns := make([]table.Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// UniqueNames makes the names in a header distinct. If the third column has no name, it becomes c3.
// The second column that is called v becomes v_2. Underscores are appended for as long as such a name is taken.
func UniqueNames(written []string) []string {
	taken := map[string]bool{}
	for _, name := range written {
		taken[name] = true
	}
	names := make([]string, len(written))
	uses := map[string]int{}
	for i, name := range written {
		uses[name]++
		switch {
		case name == "":
			name = "c" + strconv.Itoa(i+1)
		case uses[name] > 1:
			name += "_" + strconv.Itoa(uses[name])
		default:
			names[i] = name
			continue
		}
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		names[i] = name
	}
	return names
}
