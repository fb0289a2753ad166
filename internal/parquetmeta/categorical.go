package parquetmeta

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"tsthin/internal/arrowschema"
	"tsthin/internal/fault"
	"tsthin/internal/parquetrow"
)

// Categories are what each dictionary page of a categorical starts with.
// Arrow and pandas take the categories and their order from those pages, and from nowhere else.
type Categories struct {
	Values  []string
	Ordered bool
}

// maxUnorderedBytes bounds the categories that are gathered when their order means nothing.
const maxUnorderedBytes = 1 << 20

// Polars lists the categories of an Enum in the field's metadata, under the first key or, in older versions, the second.
var enumKeys = []string{"_PL_ENUM_VALUES2", "_PL_ENUM_VALUES"}

// uniteCategorical makes the field a categorical if all versions are one.
func uniteCategorical(field *arrowschema.Field, written *parquetrow.Node, versions []version) (*Categories, error) {
	ordered := slices.IndexFunc(versions, version.isOrdered)
	plain := slices.IndexFunc(versions, func(v version) bool { return v.arrow.Dictionary == nil || !v.storedAs(written) })
	if ordered >= 0 && plain >= 0 && plain != ordered {
		problem := fmt.Sprintf("is an ordered categorical in %s but not in %s", versions[ordered].Name, versions[plain].Name)
		return nil, conflict(written, problem)
	}
	if plain >= 0 {
		return nil, nil
	}
	values, complete, err := gatherCategories(written, versions, ordered >= 0)
	if err != nil {
		return nil, err
	}
	first := versions[0].arrow.Dictionary
	isMarkedOrdered := func(v version) bool { return v.arrow.Dictionary.Ordered }
	field.Dictionary = &arrowschema.Dictionary{Index: first.Index, Ordered: slices.ContainsFunc(versions, isMarkedOrdered)}
	widenIndex(&field.Dictionary.Index, len(values), complete)
	if field.Dictionary.Index != first.Index {
		// Polars' own items name the index type.
		field.Metadata = slices.DeleteFunc(field.Metadata, func(item format.KeyValue) bool {
			return strings.HasPrefix(item.Key, "_PL_CATEGORICAL")
		})
	}
	for _, key := range enumKeys {
		_, agreed := field.Metadata.Lookup(key)
		if !agreed && complete && slices.ContainsFunc(versions, func(v version) bool { return v.hasItem(key) }) {
			field.Metadata = append(field.Metadata, format.KeyValue{Key: key, Value: spellEnum(values)})
		}
	}
	return &Categories{Values: values, Ordered: ordered >= 0}, nil
}

func conflict(written *parquetrow.Node, problem string) error {
	name := written.Path[0]
	return fault.Data(fmt.Sprintf("column %s %s; --type %s writes it as plain text",
		fault.Quote(name), problem, fault.Argument(name+"=string")))
}

func (v version) hasItem(key string) bool {
	_, found := v.arrow.Metadata.Lookup(key)
	return found
}

func (v version) isOrdered() bool {
	return v.arrow.Dictionary != nil && (v.arrow.Dictionary.Ordered || slices.ContainsFunc(enumKeys, v.hasItem))
}

// widenIndex makes an index type hold all categories, or as many as a row group can have if they are not all known.
func widenIndex(index *arrowschema.Type, count int, complete bool) {
	bits := &index.Parameters[0]
	signBits := min(index.Parameters[1], 1)
	for *bits < 32 && (!complete || count >= 1<<(*bits-signBits)) {
		*bits *= 2
	}
}

// gatherCategories returns those of the ordered versions in an order that fits them all, and then the rest as they come.
// It also reports whether those are all the categories.
func gatherCategories(written *parquetrow.Node, versions []version, ordered bool) ([]string, bool, error) {
	var ranking ranking
	var rest distinct
	complete := true
	for _, v := range versions {
		into := &rest
		if v.isOrdered() {
			into = new(distinct)
		}
		whole, err := v.visitCategories(func(value []byte) bool {
			into.add(string(value))
			return ordered || into.bytes <= maxUnorderedBytes
		})
		if err != nil {
			return nil, false, err
		}
		complete = complete && whole
		if v.isOrdered() {
			ranking.add(v.Name, into.values)
		} else if !ordered && rest.bytes > maxUnorderedBytes {
			return nil, false, nil
		}
	}
	united, err := ranking.sorted()
	if err != nil {
		return nil, false, conflict(written, err.Error())
	}
	for _, value := range rest.values {
		united.add(value)
	}
	return united.values, complete, nil
}

func (v version) visitCategories(visit func(value []byte) bool) (complete bool, err error) {
	for _, key := range enumKeys {
		spelled, found := v.arrow.Metadata.Lookup(key)
		if values, sound := parseEnum(spelled); found && sound {
			return all(values, func(value string) bool { return visit([]byte(value)) }), nil
		}
	}
	return v.Dictionaries(v.leaf, visit)
}

// parseEnum reads Polars' list, in which each category follows its length in bytes and a semicolon.
func parseEnum(spelled string) (values []string, sound bool) {
	for spelled != "" {
		digits, rest, found := strings.Cut(spelled, ";")
		length, err := strconv.Atoi(digits)
		if !found || err != nil || length < 0 || length > len(rest) {
			return nil, false
		}
		values = append(values, rest[:length])
		spelled = rest[length:]
	}
	return values, true
}

func spellEnum(values []string) string {
	var spelled strings.Builder
	for _, value := range values {
		fmt.Fprintf(&spelled, "%d;%s", len(value), value)
	}
	return spelled.String()
}
