package table

import (
	"regexp"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/parquetrow"
	"tsthin/internal/timestamp"
)

// MaxColumns is the most columns that a table may have.
const MaxColumns = 20_000

// Format is a file format.
type Format string

// The formats. TSV is CSV with tabs. The user can ask for it, but no input is detected as TSV.
const (
	CSV     Format = "csv"
	TSV     Format = "tsv"
	NDJSON  Format = "ndjson"
	Parquet Format = "parquet"
)

// Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	NumberColumn Kind = "number"
	TextColumn   Kind = "text"
	BoolColumn   Kind = "boolean"
	TimeColumn   Kind = "date-time"
)

// Column describes a column of the input or the output.
type Column struct {
	Name     string
	Kind     Kind
	Integers bool // all numbers seen so far are spelled as integers
	Decimals bool // some input has Parquet decimals in it, whose digits a float may not hold
	Epochs   bool // it is the time, in epoch counts; a float cannot hold today's seconds with their nanoseconds
	HasNulls bool // nulls have been seen
	Numerals bool // it is text, but its cells read as numbers
	FromPath bool // it is a key=value folder, or the file's path
	// Unit is what each number of a numeric column has beside it, such as W or $. Such cells stay text in the output.
	Unit string
	// MayGetUnit says that no cell has been seen yet, so the first may bring a Unit.
	MayGetUnit bool
	// Reading sums up how the cells are read, such as "comma dmy". It is set only in the columns that an index records.
	Reading string

	// Leaf is the Parquet type of a flat column, and Field is the top-level Parquet field that holds the column.
	// Each is nil unless the inputs are Parquet and agree on it.
	Leaf, Field *parquetrow.Node
}

var pandasIndex = regexp.MustCompile(`^__index_level_\d+__$`)

// IsRowIndex reports whether pandas has stored an unnamed index in the column.
func (c *Column) IsRowIndex() bool { return pandasIndex.MatchString(c.Name) }

// ReadsAsNumbers reports whether the column is numeric, or is text whose cells read as numbers, such as 045.
func (c *Column) ReadsAsNumbers() bool { return c.Kind == NumberColumn || c.Numerals }

// IsLabel reports whether the column seems to say where a row belongs, as an ID does, rather than what was measured.
func (c *Column) IsLabel() bool {
	name := strings.TrimSpace(c.Name)
	lower := strings.ToLower(name)
	isIdentifier := lower == "id" || name == "#" || strings.HasSuffix(lower, "_id") || strings.HasSuffix(name, "Id")
	return isIdentifier || c.FromPath || c.IsRowIndex()
}

// Schema describes the table that all inputs form together.
type Schema struct {
	Columns     []Column
	TimeColumns []int // none, one, a date and a time of day, or parts such as year, month and day
	Axis        timestamp.Axis
	DateOrder   timestamp.Order // of the time column, if it is known
	Origin      Origin
	// Cadence is set under --rate. The rows then have a time that is in none of the Columns.
	Cadence *timestamp.Cadence
}

// AddedTime is the name of the time in the output of a table that has no time column.
const AddedTime = "time"

// Names lists the names of some columns.
func (s *Schema) Names(columns []int) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = s.Columns[column].Name
	}
	return names
}

// All lists every column.
func (s *Schema) All() []int { return s.Except() }

// TimeName is the name that a computed time column takes.
func (s *Schema) TimeName() string {
	if len(s.TimeColumns) == 0 {
		return AddedTime
	}
	return s.Columns[s.TimeColumns[0]].Name
}

// ComputedTime describes a column of times that are computed on the table's axis.
func (s *Schema) ComputedTime(name string) Column {
	if s.Axis.Numeric {
		return Column{Name: name, Kind: NumberColumn, Integers: s.Axis.Scale == 0}
	}
	return Column{Name: name, Kind: TimeColumn}
}

// SeriesName spells the series with a key for a message. It is empty if there are no key columns.
func (s *Schema) SeriesName(keyColumns []int, key []byte) string {
	parts := SplitKey(key, len(keyColumns))
	for i, column := range keyColumns {
		parts[i] = s.Columns[column].Name + "=" + fault.Quote(parts[i])
	}
	return strings.Join(parts, ", ")
}

// Except lists the columns that are in none of the lists.
func (s *Schema) Except(lists ...[]int) []int {
	taken := make([]bool, len(s.Columns))
	for _, column := range slices.Concat(lists...) {
		taken[column] = true
	}
	rest := []int{}
	for i := range s.Columns {
		if !taken[i] {
			rest = append(rest, i)
		}
	}
	return rest
}

// OfKind returns those of the given columns that have a kind.
func (s *Schema) OfKind(kind Kind, columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return s.Columns[i].Kind != kind })
}

// Measured returns those of the given columns that are not labels; see IsLabel.
func (s *Schema) Measured(columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return s.Columns[i].IsLabel() })
}

// Index returns the number of the column with a name. If no name is exactly equal, case and outer spaces are ignored.
// It returns -1 if no column fits, or if several fit only in that looser way.
func (s *Schema) Index(name string) int {
	found := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name })
	if found >= 0 {
		return found
	}
	for i, c := range s.Columns {
		if strings.EqualFold(strings.TrimSpace(c.Name), strings.TrimSpace(name)) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// IsFieldOf reports whether a column's name is a path within a nested object or struct, as gps.lat is within gps.
func IsFieldOf(name, parent string) bool { return strings.HasPrefix(name, parent+".") }

// FieldsOf names the columns that lie within a nested object or struct.
func (s *Schema) FieldsOf(parent string) []string {
	return slices.DeleteFunc(s.Names(s.All()), func(name string) bool { return !IsFieldOf(name, parent) })
}

// UnknownColumnError names a column that the table does not have, or not yet.
type UnknownColumnError struct{ error }

func (e UnknownColumnError) Unwrap() error { return e.error }

// UnknownColumn returns a usage error that is an UnknownColumnError.
// A search of the rest of the input may still find the column.
func UnknownColumn(message string) error { return UnknownColumnError{fault.Usage(message)} }

// Partition is a key=value folder. An empty value is null.
type Partition struct{ Key, Value string }

// NullPartition is how Hive and Spark spell a null in a folder's name.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"
