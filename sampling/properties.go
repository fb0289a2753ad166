package sampling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/fault"
)

// properties reads the properties of one sampler in a configuration.
// It notes the first problem and carries on, so that its callers need no error checks.
type properties struct {
	values          map[string]jsontext.Value
	tablePartitions []string // the table's partition columns
	problem         string
}

// refuse notes a problem, unless there is an earlier one.
func (p *properties) refuse(problem string) { p.problem = cmp.Or(p.problem, problem) }

func (p *properties) allowOnly(kind samplerType) {
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		if !slices.Contains(kind.properties, name) {
			p.refuse(fmt.Sprintf("%s has no property %s; it has %s", kind.name, fault.Quote(name), strings.Join(kind.properties, ", ")))
		}
	}
}

func (p *properties) has(name string) bool { return p.values[name] != nil }

// text returns a property without surrounding spaces. A JSON string is unquoted, and any other value is taken as it is written.
func (p *properties) text(name string) string {
	var text string
	if err := json.Unmarshal(p.values[name], &text, lenientJSON); err != nil {
		text = string(p.values[name])
	}
	return strings.TrimSpace(text)
}

// integer reads a property that must be a whole number. It returns zero if the property is absent.
func (p *properties) integer(name string) int64 {
	n, err := strconv.ParseInt(p.text(name), 10, 64)
	if err != nil && p.has(name) {
		p.refuse(fmt.Sprintf("%s is %s, but must be a whole number", name, fault.Quote(p.text(name))))
	}
	return n
}

// count reads a property that must be there and be positive. After a problem it returns 1.
func (p *properties) count(name string) int64 {
	n := p.integer(name)
	if n <= 0 {
		p.refuse(name + " must be given, as a positive number")
	}
	return max(n, 1)
}
