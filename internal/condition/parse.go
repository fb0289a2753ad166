package condition

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// outcomes is a set of the results that comparing a cell with a value can have.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	unordered // the cell is NaN, or does not match a pattern
	null

	present = less | equal | greater | unordered
)

// operator is a sign, and the outcomes that meet it. A text that matches a pattern counts as equal, and any other as unordered.
type operator struct {
	sign      string
	accepts   outcomes
	isPattern bool
}

// operators lists the longer signs first, so that <= is not taken for <.
var operators = []operator{
	{sign: "!=", accepts: less | greater | unordered | null},
	{sign: "!~", accepts: unordered | null, isPattern: true},
	{sign: "<=", accepts: less | equal},
	{sign: ">=", accepts: greater | equal},
	{sign: "=", accepts: equal},
	{sign: "<", accepts: less},
	{sign: ">", accepts: greater},
	{sign: "~", accepts: equal, isPattern: true},
}

// foreignSigns maps operators of other languages to tsthin's. They are refused, since "a==1" would otherwise quietly compare a
// with the text "=1".
var foreignSigns = map[string]string{"==": "=", "=~": "~", "<>": "!="}

// Condition is COL OP VALUE, before the columns are known.
type Condition struct {
	flag, text string
	cuts       []cut // from left to right
}

// cut is one way to split a condition's text into a column's name, an operator and a value.
type cut struct {
	name     string
	operator operator
	rest     string // all that follows the operator
}

// Parse reads the value of a flag. Its error is a usage error that names the flag, as are those of Bind.
func Parse(flag, text string) (Condition, error) {
	c := Condition{flag: flag, text: text}
	for signAt := 1; signAt < len(text); signAt++ {
		i := slices.IndexFunc(operators, func(o operator) bool { return strings.HasPrefix(text[signAt:], o.sign) })
		if i >= 0 {
			c.cuts = append(c.cuts, cut{name: text[:signAt], operator: operators[i], rest: text[signAt+len(operators[i].sign):]})
		}
	}
	if len(c.cuts) == 0 {
		const form = "it must be a column, one of = != < <= > >= ~ !~ and a value, as in 'temp>=90' (quote it for the shell)"
		return c, c.Refuse(errors.New(form))
	}
	return c, nil
}

// ParseAll reads the values of a flag that repeats.
func ParseAll(flag string, texts []string) ([]Condition, error) {
	conditions := make([]Condition, len(texts))
	for i, text := range texts {
		var err error
		conditions[i], err = Parse(flag, text)
		if err != nil {
			return nil, err
		}
	}
	return conditions, nil
}

// Refuse returns the usage error for a condition that cannot be applied.
func (c Condition) Refuse(why error) error {
	return fault.Usage(fmt.Sprintf("%s %s: %v", c.flag, fault.Quote(c.text), why))
}

// Column returns the column that the condition is about, or -1.
func (c Condition) Column(schema *table.Schema) int {
	column, _ := c.choose(schema)
	return column
}

// choose returns the cut with the longest name that is a column's, and that column. If there is none, it returns -1 and the
// first cut.
func (c Condition) choose(schema *table.Schema) (int, cut) {
	for _, candidate := range slices.Backward(c.cuts) {
		for _, name := range []string{candidate.name, strings.TrimSpace(candidate.name)} {
			if column := schema.Index(name); column >= 0 {
				return column, candidate
			}
		}
	}
	return -1, c.cuts[0]
}

// Form is the representation in which a test needs the cells of its column.
type Form uint8

// The forms.
const (
	Texts   Form = iota // table.Texts
	Numbers             // table.Numbers
	Times               // nanoseconds since 1970: as int64 with table.NoTime for null, or as table.Numbers
)

// Test is a condition on one column of a schema. It never changes, so goroutines may share it.
type Test struct {
	Column int
	Form   Form
	// NeedsNumbers is only for a column with a unit. It says that the test would mean something else if that column turned out
	// to be text, as it does if its units differ.
	NeedsNumbers bool

	accepts outcomes
	// The value to compare with is in one of these fields, unless it is null. A time is in both instant and number.
	number  number.Number
	instant int64
	text    []byte
	pattern *regexp.Regexp
}

// OrdersTextByNumber reports whether the test compares a column of text with a number by order, as level<50 does.
func (t *Test) OrdersTextByNumber() bool {
	_, isNumber := number.Parse(t.text)
	isOrder := (t.accepts&less == 0) != (t.accepts&greater == 0)
	return t.Form == Texts && isNumber && isOrder
}

// IsPattern reports whether the test is a regular expression, which means the same whatever the column's kind.
func (t *Test) IsPattern() bool { return t.pattern != nil }

// Bind returns the test for a schema. If that lacks the column, the error is a table.UnknownColumnError.
func (c Condition) Bind(schema *table.Schema) (*Test, error) {
	column, chosen := c.choose(schema)
	if column < 0 {
		name := fault.Quote(strings.TrimSpace(chosen.name))
		columns := fault.List(schema.Names(schema.All()))
		message := fmt.Sprintf("%s %s: no column %s; the columns are %s", c.flag, fault.Quote(c.text), name, columns)
		return nil, table.UnknownColumn(message)
	}
	t := &Test{Column: column, accepts: chosen.operator.accepts}
	if err := t.setValue(chosen, &schema.Columns[column], schema.Axis.Zone); err != nil {
		return nil, c.Refuse(err)
	}
	return t, nil
}

func (t *Test) setValue(chosen cut, column *table.Column, zone *timestamp.Zone) error {
	sign := chosen.operator.sign
	for foreign, ours := range foreignSigns {
		if strings.HasPrefix(sign+chosen.rest, foreign) {
			return fmt.Errorf("%s is no operator; write %s, or a blank before a value that starts with %s", foreign, ours, foreign[1:])
		}
	}
	value := strings.TrimSpace(chosen.rest)
	var err error
	switch {
	case value == "":
		return t.setNull(sign, column)
	case chosen.operator.isPattern:
		t.pattern, err = regexp.Compile(value)
		if err != nil {
			return fmt.Errorf("%w; an example is 'host~^web-[0-9]+$'", err)
		}
	case column.Unit != "":
		return t.setAmount(value, sign, column)
	case column.Kind == table.NumberColumn:
		return t.setNumber(value, column)
	case column.Kind == table.TimeColumn:
		t.Form = Times
		t.instant, err = timestamp.Axis{Unit: time.Nanosecond, Zone: zone}.ParseTime(value)
		if err != nil {
			return fmt.Errorf("%s %w", fault.Quote(value), err)
		}
		t.number = number.FromInt(t.instant)
	default:
		t.text = []byte(value)
	}
	return nil
}

// setNull completes a test whose value is empty: "temp=" accepts only nulls, and "temp!=" accepts all other cells.
func (t *Test) setNull(sign string, column *table.Column) error {
	switch sign {
	case "=":
		t.accepts = null
	case "!=":
		t.accepts = present
	default:
		return fmt.Errorf("%s needs a value, as in 'temp>=90'; only = and != take none, which stands for null", sign)
	}
	if column.Kind == table.NumberColumn {
		t.Form = Numbers
	}
	return nil
}

// setAmount sets the value for a column that has a unit. A number may be given with or without that unit. Any other value is
// compared as text, and only by = and !=.
func (t *Test) setAmount(text, sign string, column *table.Column) error {
	isEquality := sign == "=" || sign == "!="
	bare, hasUnit := number.WithoutUnit([]byte(text), column.Unit)
	if !hasUnit {
		bare = []byte(text)
	}
	_, isNumber := number.Parse(bare)
	switch {
	case isNumber:
		t.NeedsNumbers = !isEquality || !hasUnit
		return t.setNumber(string(bare), column)
	case isEquality:
		t.text = []byte(text)
		return nil
	}
	const problem = "column %s holds numbers in %s, and %s is not one such as 10 or -2.5 (~ compares the text)"
	return fmt.Errorf(problem, fault.Quote(column.Name), fault.Quote(column.Unit), fault.Quote(text))
}

func (t *Test) setNumber(text string, column *table.Column) error {
	value, isNumber := number.Parse([]byte(text))
	switch {
	case !isNumber:
		const problem = "column %s holds numbers, and %s is not one such as 10 or -2.5 (~ compares the text)"
		return fmt.Errorf(problem, fault.Quote(column.Name), fault.Quote(text))
	case math.IsNaN(value.Float):
		return errors.New("nothing equals NaN; give --null NaN, and compare with an empty value, as in 'temp!='")
	}
	// A float32 cell that is written as 0.1 differs from the float64 0.1. So the value is rounded as the cells were.
	leaf := column.Leaf
	isFloat32 := leaf != nil && leaf.Width() == 4 && leaf.Meaning().Class == parquetrow.Float
	if isFloat32 && math.Abs(value.Float) <= math.MaxFloat32 {
		value = number.Number{Float: float64(float32(value.Float))}
	}
	t.Form = Numbers
	t.number = value
	return nil
}
