package readers

import "tsthin/internal/table"

// unitLineCheck notices when a line that was taken for units proves to be data.
//
// A file may have lines of units below its header. If several such files were concatenated, each brings its own:
//
//	time,level
//	s,m
//	0,1.5
//	time,level
//	s,m
//	1,1.6
//
// So a block drops every line that repeats the header or the units, and lists those lines as its Repeats.
// True units come again only directly below another dropped line, as they do here. If they turn up
// among the data instead, they were an ordinary row of words all along, such as "unknown,low".
type unitLineCheck struct {
	latest *gap // where the latest dropped line stood; nil until there is one
}

// gap is the space between two adjacent rows of a file. Dropped lines that follow each other lie in the same gap.
type gap struct {
	partIndex int32
	rowBelow  int64 // a position
}

// doubtIn takes the batches in input order, and returns a doubt about the first line of units among the data, or nil.
func (c *unitLineCheck) doubtIn(b *blockBatch) *table.DoubtError {
	for _, repeat := range b.block.Repeats() {
		here := gap{partIndex: b.partIndex, rowBelow: b.Position(repeat.Row)}
		followsDroppedLine := c.latest != nil && *c.latest == here
		if repeat.IsUnits && !followsDroppedLine {
			return &table.DoubtError{Topic: table.UnitRow, Place: b.placeOfLine(repeat.Line), Value: repeat.Text}
		}
		c.latest = &here
	}
	return nil
}
