package table

// Topic is what a doubt is about: a property of the table that its first rows may not show.
type Topic string

// The topics, as messages name them.
const (
	DateOrder   Topic = "the order of day and month"
	DecimalMark Topic = "the decimal mark"
	TimeScale   Topic = "the precision of the time column"
	TimeOffset  Topic = "whether times have offsets"
	ColumnAdded Topic = "a new column"
	ShortYear   Topic = "the place of a two-digit year"
	UnitRow     Topic = "whether a first row holds units"
	RareNumbers Topic = "whether a column of words holds values"
	MixedUnits  Topic = "whether a column has one unit"
	LateUnit    Topic = "the unit of a column that starts out empty"
	LastRecord  Topic = "the end of a file that is growing"
)

// DoubtError is a doubt: a cell that cannot be read under what was assumed so far. The job settles it, and starts over.
type DoubtError struct {
	Topic  Topic
	Place  Place
	Column int
	Value  string
}

func (d *DoubtError) Error() string { return "in doubt: " + string(d.Topic) }
