package sampling

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tsthin/internal/fault"
)

// samplerType is a kind of named sampler. Each has a file, which registers it.
type samplerType struct {
	name       string
	properties []string
	rule       func(*properties) Rule
}

var registry = map[string]samplerType{}

func register(t samplerType) { registry[normal(t.name)] = t }

func normal(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Sampler is an entry of the configuration.
type Sampler struct {
	Name string
	Rule Rule
}

// Config is the named samplers of one file.
type Config struct {
	Path     string
	Samplers []Sampler
}

// pinotTable is what is read of a Pinot table config.
type pinotTable struct {
	TableSamplers []struct {
		Name       string                     `json:"name"`
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
	} `json:"tableSamplers"`
	TableIndexConfig struct {
		SegmentPartitionConfig struct {
			ColumnPartitionMap map[string]json.RawMessage `json:"columnPartitionMap"`
		} `json:"segmentPartitionConfig"`
	} `json:"tableIndexConfig"`
}

// pinotFile is a table config, bare or under its table's type, as Pinot's controller returns it.
type pinotFile struct {
	pinotTable
	Offline  pinotTable `json:"OFFLINE"`
	Realtime pinotTable `json:"REALTIME"`
}

// ParseConfig checks every sampler in a file's content.
func ParseConfig(path string, content []byte) (*Config, error) {
	content, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	var file pinotFile
	if err := json.Unmarshal(content, &file); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			path += ":" + strconv.Itoa(bytes.Count(content[:syntax.Offset], []byte("\n"))+1)
		} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			field := strings.TrimPrefix(wrong.Field, "pinotTable.")
			err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(field, "the whole"), wrong.Value)
		}
		return nil, fault.Usage(fmt.Sprintf("%s: %v", path, err))
	}
	config := &Config{Path: path}
	for _, table := range []pinotTable{file.pinotTable, file.Offline, file.Realtime} {
		part, err := table.config(path)
		if err != nil {
			return nil, err
		}
		if err := config.merge(part); err != nil {
			return nil, err
		}
	}
	return config, nil
}

// merge adds the samplers of a hybrid table's other half. Files belong to neither half, so a name must mean the same in both.
func (c *Config) merge(other *Config) error {
	for _, sampler := range other.Samplers {
		switch i := c.index(sampler.Name); {
		case i < 0:
			c.Samplers = append(c.Samplers, sampler)
		case !reflect.DeepEqual(c.Samplers[i].Rule, sampler.Rule):
			return fault.Usage(fmt.Sprintf("%s: its table configs define sampler %s differently; keep one of OFFLINE and REALTIME", c.Path, fault.Quote(sampler.Name)))
		}
	}
	return nil
}

func (t pinotTable) config(path string) (*Config, error) {
	config := &Config{Path: path}
	partitioned := slices.Sorted(maps.Keys(t.TableIndexConfig.SegmentPartitionConfig.ColumnPartitionMap))
	for i, entry := range t.TableSamplers {
		p := properties{values: entry.Properties, partitioned: partitioned}
		sampler := Sampler{Name: strings.TrimSpace(entry.Name)}
		switch kind, known := registry[normal(entry.Type)]; {
		case sampler.Name == "":
			p.refuse("it has no name")
		case config.index(entry.Name) >= 0:
			p.refuse("an earlier sampler has that name")
		case !known:
			p.refuse(fmt.Sprintf("the type %s is not known; there are %s", fault.Quote(entry.Type), typeNames()))
		default:
			p.allowOnly(kind)
			sampler.Rule = kind.rule(&p)
		}
		if p.problem != "" {
			return nil, fault.Usage(fmt.Sprintf("%s: sampler %d (%s): %s", path, i+1, fault.Quote(entry.Name), p.problem))
		}
		config.Samplers = append(config.Samplers, sampler)
	}
	return config, nil
}

func typeNames() string {
	var names []string
	for _, kind := range registry {
		names = append(names, kind.name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func (c *Config) index(name string) int {
	return slices.IndexFunc(c.Samplers, func(s Sampler) bool { return normal(s.Name) == normal(name) })
}

// Find returns the rule of a named sampler.
func (c *Config) Find(name string) (Rule, error) {
	if i := c.index(name); i >= 0 {
		return c.Samplers[i].Rule, nil
	}
	var names []string
	for _, s := range c.Samplers {
		names = append(names, s.Name)
	}
	return Rule{}, fault.Usage(fmt.Sprintf("--sampler: %s has no sampler %s; its tableSamplers are: %s", c.Path, fault.Quote(name), cmp.Or(fault.List(names), "none")))
}

// properties reads an entry's properties, and keeps the first problem.
type properties struct {
	values      map[string]json.RawMessage
	partitioned []string // the table's partition columns
	problem     string
}

func (p *properties) refuse(problem string) { p.problem = cmp.Or(p.problem, problem) }

func (p *properties) allowOnly(kind samplerType) {
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		if !slices.Contains(kind.properties, name) {
			p.refuse(fmt.Sprintf("%s has no property %s; it has %s", kind.name, fault.Quote(name), strings.Join(kind.properties, ", ")))
		}
	}
}

func (p *properties) has(name string) bool { return p.values[name] != nil }

// text takes a string or a number.
func (p *properties) text(name string) string {
	var text string
	if json.Unmarshal(p.values[name], &text) != nil {
		text = string(p.values[name])
	}
	return strings.TrimSpace(text)
}

// integer is zero if the property is absent.
func (p *properties) integer(name string) int64 {
	n, err := strconv.ParseInt(p.text(name), 10, 64)
	if err != nil && p.has(name) {
		p.refuse(fmt.Sprintf("%s is %s, but must be a whole number", name, fault.Quote(p.text(name))))
	}
	return n
}

func (p *properties) count(name string) int64 {
	n := p.integer(name)
	if n <= 0 {
		p.refuse(name + " must be given, as a positive number")
	}
	return max(n, 1)
}
