package commands

import (
	"slices"

	"tsthin/commands/internal/pipeline"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
)

// expandColumnLists turns the values of a flag that lists columns into plain names, for commands that work on whole files.
// It opens the inputs only if a list has a pattern, such as temp*, which must be matched against the schema.
func (c *call) expandColumnLists(o pipeline.Options, flag string, lists []string) ([]string, error) {
	// A pipe can be read only once, and work on whole files refuses it anyway.
	if !table.HasPattern(lists) || slices.ContainsFunc(o.Inputs.Files, discover.Input.IsPipe) {
		return splitNames(lists), nil
	}
	o.Read.Keys = nil
	o.Read.FileColumn = ""
	o.Read.Live = false
	dataset, err := readers.Open(c.ctx, o.Inputs.Files, o.Read)
	if err != nil {
		return nil, err
	}
	defer dataset.Close()
	if dataset.IsEmpty() {
		return splitNames(lists), nil
	}
	input, err := dataset.DescribeAll(c.ctx, infer.Needs{})
	if err != nil {
		return nil, err
	}
	columns, err := input.Schema.Find(flag, lists)
	return input.Schema.Names(columns), err
}
