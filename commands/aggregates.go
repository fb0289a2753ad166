package commands

import (
	"cmp"
	"fmt"
	"strings"

	"tsthin/algo/aggregate"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
)

// How resample reads --agg.

// aggregateSpec is one [NAME=][COL:]FUNC.
type aggregateSpec struct {
	text string
	name string // empty if it has none
	// column is empty for every value column. Until findColumns it may start with NAME=, since only the input
	// can tell that from a column whose own name holds an equals sign.
	column    string
	functions []*aggregate.Function // several for ohlc
	weight    string                // the column of wmean(COL)
}

func (a aggregateSpec) takesEveryValue() bool { return a.column == "" }

// looksBeyond reports whether a window's result depends on points outside it.
func (a aggregateSpec) looksBeyond() bool { return a.functions[0].LooksBeyond }

// refuse takes the rest of a sentence about the SPEC.
func (a aggregateSpec) refuse(problem string) error {
	return fault.Usage(fmt.Sprintf("--agg: %s %s", fault.Quote(a.text), problem))
}

// parseAggregates lets a column's name hold commas and colons: a SPEC ends at the first comma after a function.
func parseAggregates(lists []string) ([]aggregateSpec, error) {
	var specs []aggregateSpec
	for _, list := range lists {
		var unread []string // the pieces between commas since the last SPEC
		pieces := strings.Split(list, ",")
		for i, piece := range pieces {
			unread = append(unread, piece)
			spec, ok := parseAggregate(strings.Join(unread, ","))
			endsInBrackets := opensBracket(spec.name) || opensBracket(spec.weight)
			if !ok || endsInBrackets && i < len(pieces)-1 {
				continue
			}
			if err := spec.check(); err != nil {
				return nil, err
			}
			specs = append(specs, spec)
			unread = nil
		}
		if unread != nil {
			return nil, unknownFunction(strings.Join(unread, ","))
		}
	}
	return specs, nil
}

func opensBracket(text string) bool {
	count := func(brackets string) int {
		return strings.Count(text, brackets[:1]) - strings.Count(text, brackets[1:])
	}
	return count("()") > 0 || count("[]") > 0 || count("{}") > 0
}

// parseAggregate looks for the longest end of the text that is a function.
func parseAggregate(text string) (aggregateSpec, bool) {
	spec := aggregateSpec{text: text}
	if spec.parseFunction(text) {
		return spec, true
	}
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == ':' && spec.parseFunction(text[i+1:]):
			spec.column = text[:i]
			return spec, true
		case text[i] == '=' && spec.parseFunction(text[i+1:]):
			spec.name = strings.TrimSpace(text[:i])
			return spec, spec.name != ""
		}
	}
	return spec, false
}

func (a *aggregateSpec) parseFunction(text string) bool {
	name, rest, hasBracket := strings.Cut(strings.TrimSpace(text), "(")
	weight, isClosed := strings.CutSuffix(rest, ")")
	functions := aggregate.FindFunctions(name)
	if functions == nil || hasBracket && (!isClosed || !functions[0].Weighted) {
		return false
	}
	a.functions = functions
	a.weight = weight
	return true
}

// check refuses a comma in a name, where it most often follows a misspelled function.
func (a aggregateSpec) check() error {
	before, _, hasComma := strings.Cut(a.name, ",")
	switch {
	case hasComma:
		return fmt.Errorf("%w; and a name cannot hold a comma", unknownFunction(before))
	case a.functions[0].Weighted && strings.TrimSpace(a.weight) == "":
		return a.refuse("needs a column of weights, as in price:wmean(size)")
	}
	return nil
}

func unknownFunction(text string) error {
	afterColumn := text[strings.LastIndexAny(text, ":=")+1:]
	name, _, _ := strings.Cut(afterColumn, ",")
	if aggregate.FindFunctions(name) != nil {
		return aggregateSpec{text: text}.refuse("is not FUNC, COL:FUNC or NAME=COL:FUNC, such as high=price:max")
	}
	known := strings.Join(aggregate.FunctionNames(), ", ")
	return fault.Usage(fmt.Sprintf("--agg: %s is no function; there are %s", fault.Quote(name), known))
}

// findColumns returns the columns of a SPEC that names some. Unless the input has them as they are written,
// it moves NAME= from the column to the name, cutting at the first equals sign that leaves a column.
func (a *aggregateSpec) findColumns(input *pipeline.Input) ([]int, error) {
	columns, wholeErr := input.FindValues("--agg", []string{a.column}, input.Keys)
	if wholeErr == nil {
		return columns, nil
	}
	var firstErr error
	for i, c := range a.column {
		name := strings.TrimSpace(a.column[:i])
		if c != '=' || name == "" {
			continue
		}
		columns, err := input.FindValues("--agg", []string{a.column[i+1:]}, input.Keys)
		if err == nil {
			a.name = name
			a.column = a.column[i+1:]
			return columns, a.check()
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, cmp.Or(firstErr, wholeErr)
}

// findWeight returns the column of wmean(COL).
func (a aggregateSpec) findWeight(input *pipeline.Input) (int, error) {
	columns, err := input.Find("--agg", []string{a.weight})
	if err != nil {
		return 0, err
	}
	if len(columns) != 1 {
		return 0, a.refuse("takes one column of weights, not " + fault.List(input.Names(columns)))
	}
	return columns[0], refuseText(input, columns)
}
