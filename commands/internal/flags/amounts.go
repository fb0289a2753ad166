package flags

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Amount is a finite number, zero or more.
type Amount struct {
	Digits       []byte // as typed, for exact comparisons; nil for no amount
	Float        float64
	IsPercentage bool // Digits and Float are then what stands before the % sign
}

// Amounts is the value of a flag that takes X for all columns, or COLS=X for some, as in --tolerance 0.5,temp=2.
// The zero value stands for a flag that is not given.
type Amounts struct {
	Plain Amount // the X without COLS=, for all columns

	flag     string // its name, for messages
	byColumn []columnAmount
}

type columnAmount struct {
	columns string // a list of names and patterns
	amount  Amount
}

// PerColumn returns a Value that reads Amounts. The flag may repeat, and each of its values may be a comma-separated list.
func PerColumn(variable *Amounts) Value { return amountsValue(variable, false) }

// PerColumnOrPercentage is like PerColumn, but an amount may end in %.
func PerColumnOrPercentage(variable *Amounts) Value { return amountsValue(variable, true) }

func amountsValue(variable *Amounts, takesPercentages bool) Value {
	return Value{store: func(f *Flag) error {
		parser := amountsParser{Amounts: Amounts{flag: f.String()}, takesPercentages: takesPercentages}
		for _, text := range f.texts {
			if err := parser.addList(text); err != nil {
				return err
			}
		}
		*variable = parser.Amounts
		return nil
	}}
}

type amountsParser struct {
	Amounts
	takesPercentages bool
}

// addList reads one value of the flag. Column names may hold commas and equals signs, so an entry ends
// only at a comma that follows a number: a,b=1,c=2 has the entries a,b=1 and c=2.
func (p *amountsParser) addList(list string) error {
	parts := strings.Split(list, ",")
	start := 0 // of the entry, among the parts
	for i, part := range parts {
		entry := strings.Join(parts[start:i+1], ",")
		amountText := entry[strings.LastIndexByte(entry, '=')+1:]
		amount, isNumber := parseAmount(amountText)
		hasMoreParts := i+1 < len(parts)
		if !isNumber && hasMoreParts {
			continue
		}
		hasEmptyName := entry == "="+amountText
		if !isNumber || !p.accepts(amount) || hasEmptyName {
			return p.refuse(entry)
		}
		if isDigits(amountText) && hasMoreParts && isDigits(parts[i+1]) {
			const problem = "%s %s could hold a decimal comma; write %s.%s, or repeat the flag"
			return fault.Usage(fmt.Sprintf(problem, p.flag, fault.Quote(list), part, parts[i+1]))
		}
		columns, namesColumns := strings.CutSuffix(entry, "="+amountText)
		switch {
		case namesColumns:
			p.byColumn = append(p.byColumn, columnAmount{columns: columns, amount: amount})
		case p.HasPlain():
			return fault.Usage(p.flag + " has more than one number for all columns; name the columns, as in temp=0.5")
		default:
			p.Plain = amount
		}
		start = i + 1
	}
	return nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func parseAmount(text string) (Amount, bool) {
	digits, isPercentage := strings.CutSuffix(strings.TrimSpace(text), "%")
	n, isNumber := number.Parse([]byte(digits))
	return Amount{Digits: []byte(digits), Float: n.Float, IsPercentage: isPercentage}, isNumber
}

func (p *amountsParser) accepts(amount Amount) bool {
	return number.IsFinite(amount.Float) && amount.Float >= 0 && (p.takesPercentages || !amount.IsPercentage)
}

func (p *amountsParser) refuse(entry string) error {
	examples := "0.5 or temp=0.5"
	if p.takesPercentages {
		examples = "0.5, 1% or temp=0.5"
	}
	const problem = "%s %s must be a number, zero or more, or COL=number, such as %s"
	return fault.Usage(fmt.Sprintf(problem, p.flag, fault.Quote(entry), examples))
}

// HasPlain reports whether the flag has an amount for all columns.
func (a Amounts) HasPlain() bool { return a.Plain.Digits != nil }

// HasPercentage reports whether any of the amounts is a percentage.
func (a Amounts) HasPercentage() bool {
	isPercentage := func(entry columnAmount) bool { return entry.amount.IsPercentage }
	return a.Plain.IsPercentage || slices.ContainsFunc(a.byColumn, isPercentage)
}

// Lists returns the COLS of each COLS=X entry, in the form that a flag such as --values takes.
func (a Amounts) Lists() []string {
	var lists []string
	for _, entry := range a.byColumn {
		lists = append(lists, entry.columns)
	}
	return lists
}

// Resolve maps each of the candidate columns to its amount, if it has one. A name wins over a pattern,
// a later pattern over an earlier one, and any of them over the plain amount.
// description says in messages what a candidate is, such as "value column".
func (a Amounts) Resolve(schema *table.Schema, candidates []int, description string) (map[int]Amount, error) {
	amounts := map[int]Amount{}
	if a.HasPlain() {
		for _, column := range candidates {
			amounts[column] = a.Plain
		}
	}
	byName := map[int]Amount{}
	for _, given := range a.byColumn {
		list, err := schema.List(a.flag, []string{given.columns})
		if err != nil {
			return nil, err
		}
		for _, entry := range list {
			columns := slices.DeleteFunc(entry.Columns, func(column int) bool { return !slices.Contains(candidates, column) })
			if len(columns) == 0 {
				return nil, table.UnknownColumn(fmt.Sprintf("%s: %s names no %s", a.flag, fault.Quote(entry.Text), description))
			}
			if entry.IsPattern {
				for _, column := range columns {
					amounts[column] = given.amount
				}
				continue
			}
			if _, isRepeated := byName[columns[0]]; isRepeated {
				return nil, fault.Usage(fmt.Sprintf("%s names %s more than once", a.flag, fault.Quote(entry.Text)))
			}
			byName[columns[0]] = given.amount
		}
	}
	maps.Copy(amounts, byName)
	return amounts, nil
}
