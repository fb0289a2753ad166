package sampling

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tsthin/internal/fault"
)

// samplerType is a type of sampler that a configuration can name, such as firstN.
// Each type registers itself in a type_*.go file.
type samplerType struct {
	name       string
	properties []string // the names of the properties that it allows
	rule       func(*properties) Rule
}

var registry = map[string]samplerType{}

func register(t samplerType) { registry[foldName(t.name)] = t }

// foldName makes names compare without regard to case and surrounding spaces.
func foldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Sampler is an entry of the configuration.
type Sampler struct {
	Name string
	Rule Rule
}

// Config is the named samplers of one file. It does not change once parsed.
type Config struct {
	Path     string
	Samplers []Sampler
}

// pinotSampler is an entry of tableSamplers.
type pinotSampler struct {
	Name       string                    `json:"name"`
	Type       string                    `json:"type"`
	Properties map[string]jsontext.Value `json:"properties"`
}

// pinotTable is what is read of a Pinot table config.
type pinotTable struct {
	TableSamplers    []pinotSampler `json:"tableSamplers"`
	TableIndexConfig struct {
		SegmentPartitionConfig struct {
			ColumnPartitionMap map[string]jsontext.Value `json:"columnPartitionMap"`
		} `json:"segmentPartitionConfig"`
	} `json:"tableIndexConfig"`
}

// pinotFile is a table config, bare or under its table's type, as Pinot's controller returns it.
type pinotFile struct {
	pinotTable
	Offline  pinotTable `json:"OFFLINE"`
	Realtime pinotTable `json:"REALTIME"`
}

// lenientJSON accepts member names in any case, a repeated member, of which the last counts, and broken surrogate pairs.
var lenientJSON = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
)

// ParseConfig parses a Pinot table config, and checks every sampler in it. path is used only in messages.
func ParseConfig(path string, content []byte) (*Config, error) {
	// Editors on Windows may write a byte order mark, or UTF-16.
	content, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	var file pinotFile
	if err := json.Unmarshal(content, &file, lenientJSON); err != nil {
		return nil, fault.Usage(describeJSONError(path, content, err))
	}
	config := &Config{Path: path}
	for _, table := range []pinotTable{file.pinotTable, file.Offline, file.Realtime} {
		tableConfig, err := table.parseSamplers(path)
		if err != nil {
			return nil, err
		}
		if err := config.merge(tableConfig); err != nil {
			return nil, err
		}
	}
	return config, nil
}

var jsonKindNames = map[jsontext.Kind]string{'"': "string", '0': "number", 't': "bool", 'f': "bool", '[': "array", '{': "object"}

// describeJSONError names the line of a syntax error, or the member that has the wrong type.
func describeJSONError(path string, content []byte, err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(content[:syntax.ByteOffset], []byte("\n"))
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Sprintf("%s:%d: unexpected end of JSON input", path, line)
		}
		return fmt.Sprintf("%s:%d: %v", path, line, syntax.Err)
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		member := strings.Join(slices.Collect(mismatch.JSONPointer.Tokens()), ".")
		return fmt.Sprintf("%s: %s cannot be a JSON %s", path, cmp.Or(member, "the whole"), jsonKindNames[mismatch.JSONKind])
	}
	return fmt.Sprintf("%s: %v", path, err)
}

// merge adds the samplers of another table config. A hybrid table has two configs, OFFLINE and REALTIME.
// The files that are sampled belong to neither in particular, so a sampler's name must mean the same in both.
func (c *Config) merge(other *Config) error {
	for _, sampler := range other.Samplers {
		switch i := c.index(sampler.Name); {
		case i < 0:
			c.Samplers = append(c.Samplers, sampler)
		case !reflect.DeepEqual(c.Samplers[i].Rule, sampler.Rule):
			const problem = "%s: its table configs define sampler %s differently; keep one of OFFLINE and REALTIME"
			return fault.Usage(fmt.Sprintf(problem, c.Path, fault.Quote(sampler.Name)))
		}
	}
	return nil
}

// parseSamplers checks the samplers of one table config, and turns them into rules.
func (t pinotTable) parseSamplers(path string) (*Config, error) {
	config := &Config{Path: path}
	partitions := slices.Sorted(maps.Keys(t.TableIndexConfig.SegmentPartitionConfig.ColumnPartitionMap))
	for i, entry := range t.TableSamplers {
		p := properties{values: entry.Properties, tablePartitions: partitions}
		sampler := Sampler{Name: strings.TrimSpace(entry.Name)}
		switch kind, isKnown := registry[foldName(entry.Type)]; {
		case sampler.Name == "":
			p.refuse("it has no name")
		case config.index(entry.Name) >= 0:
			p.refuse("an earlier sampler has that name")
		case !isKnown:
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

// index returns the index in Samplers of the sampler with the given name, or -1.
func (c *Config) index(name string) int {
	return slices.IndexFunc(c.Samplers, func(s Sampler) bool { return foldName(s.Name) == foldName(name) })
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
	available := cmp.Or(fault.List(names), "none")
	problem := fmt.Sprintf("--sampler: %s has no sampler %s; its samplers are: %s", c.Path, fault.Quote(name), available)
	return Rule{}, fault.Usage(problem)
}
