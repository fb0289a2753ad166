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

// aggregateSpec is one SPEC of --agg. Its form is [NAME=][COL:]FUNC, as in high=price:max.
type aggregateSpec struct {
	text string // the whole SPEC, as typed
	name string // NAME; empty if there is none
	// column is COL. If it is empty, the SPEC applies to every value column. Until findColumns has run, it may
	// still start with NAME=, since only the input shows whether a=b:max is about a column "a=b" or a column "b".
	column    string
	functions []*aggregate.Function // several for ohlc
	weight    string                // the column of wmean(COL)
}

func (a aggregateSpec) takesEveryValue() bool { return a.column == "" }

// needsPointsBeyondWindows reports whether a window's result depends on points outside the window.
func (a aggregateSpec) needsPointsBeyondWindows() bool { return a.functions[0].LooksBeyond }

// refuse returns a usage error. problem completes a sentence that starts with the SPEC.
func (a aggregateSpec) refuse(problem string) error {
	return fault.Usage(fmt.Sprintf("--agg: %s %s", fault.Quote(a.text), problem))
}

// parseAggregates cuts the values of --agg into SPECs. A column's name may hold commas and colons,
// so a SPEC ends only at a comma that follows a function: a,b:max,min is the two SPECs a,b:max and min.
func parseAggregates(lists []string) ([]aggregateSpec, error) {
	var specs []aggregateSpec
	for _, list := range lists {
		var pending []string // the pieces between commas since the last SPEC
		pieces := strings.Split(list, ",")
		for i, piece := range pieces {
			pending = append(pending, piece)
			spec, ok := parseAggregate(strings.Join(pending, ","))
			// In m{a=max,b=c}:rate, the text before the comma looks like NAME=FUNC, but its bracket is still open.
			isInsideBrackets := hasUnclosedBracket(spec.name) || hasUnclosedBracket(spec.weight)
			hasMorePieces := i < len(pieces)-1
			if !ok || isInsideBrackets && hasMorePieces {
				continue
			}
			if err := spec.check(); err != nil {
				return nil, err
			}
			specs = append(specs, spec)
			pending = nil
		}
		if pending != nil {
			return nil, unknownFunction(strings.Join(pending, ","))
		}
	}
	return specs, nil
}

func hasUnclosedBracket(text string) bool {
	count := func(brackets string) int {
		return strings.Count(text, brackets[:1]) - strings.Count(text, brackets[1:])
	}
	return count("()") > 0 || count("[]") > 0 || count("{}") > 0
}

// parseAggregate reads one SPEC. FUNC is the whole text if possible, and otherwise the longest
// suffix after a colon or an equals sign that is a function.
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

// parseFunction reports whether the text is a FUNC, such as max or wmean(size). If so, it sets functions and weight.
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

// check refuses a wmean without weights, and a NAME with a comma. Such a comma most often follows
// a misspelled function, as in maen,high=max.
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

// findColumns returns the input's columns for a SPEC that has a COL. It first looks up a.column as a whole.
// If that fails, it splits a.column into NAME=COL at the first equals sign that leaves a known column, and updates the SPEC.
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
