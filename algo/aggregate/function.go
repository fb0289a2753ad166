package aggregate

import (
	"maps"
	"slices"
	"strings"
)

// Function is an aggregate as a user names it. It holds settings only, and is shared by all lanes.
type Function struct {
	Name        string
	TakesText   bool
	Counts      bool // it gives an integer, and zero for an empty window
	KeepsType   bool // it gives integers for integers
	LooksBeyond bool // it needs the nearest points beyond --from and --to
	Weighted    bool // it takes a column of weights
	PerSecond   bool // it needs the unit of time

	filling filling
	// between, unless it is nil, interpolates under FillLinear in place of number.Interpolate.
	between func(a, b float64, done, whole uint64) float64
	// wrap, unless it is nil, brings a rounded result back into the range of the function.
	wrap func(float64) float64
	// attach sets up one of the reducer's accumulators to compute the function for a target.
	attach func(r *reducer, to target)
}

// These are filled while the program starts, and only read afterwards.
var (
	functionsByName = map[string][]*Function{}
	familiesByName  = map[string]func(name string) *Function{}
)

// register makes a function known by its name.
func register(f Function) { registerGroup(f.Name, &f) }

// registerGroup makes one name stand for several functions.
func registerGroup(name string, functions ...*Function) { functionsByName[name] = functions }

// registerFamily makes known the functions whose names hold a setting, such as pNN. parse returns nil for other names.
func registerFamily(pattern string, parse func(name string) *Function) {
	familiesByName[pattern] = parse
}

// FindFunctions returns the functions that a name stands for, or none. They must not be changed.
func FindFunctions(name string) []*Function {
	name = strings.TrimSpace(name)
	for _, parse := range familiesByName {
		if f := parse(name); f != nil {
			return []*Function{f}
		}
	}
	return functionsByName[strings.ToLower(name)]
}

// FunctionNames lists the names for a message.
func FunctionNames() []string {
	names := slices.Sorted(maps.Keys(functionsByName))
	for i, name := range names {
		if functionsByName[name][0].Weighted {
			names[i] += "(COL)"
		}
	}
	return append(names, slices.Sorted(maps.Keys(familiesByName))...)
}
