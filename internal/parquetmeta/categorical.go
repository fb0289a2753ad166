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

// Categories are the values that a categorical column can have. Each of the column's dictionary pages must start with them,
// because Arrow and pandas take the categories and their order only from those pages.
type Categories struct {
	Values  []string
	Ordered bool
}

// maxUnorderedBytes limits the total size of the categories that are gathered for an unordered categorical.
const maxUnorderedBytes = 1 << 20

// Polars lists the categories of an Enum in the field's metadata, under the first key or, in older versions, the second.
var enumKeys = []string{"_PL_ENUM_VALUES2", "_PL_ENUM_VALUES"}

// uniteCategorical makes the field a categorical if all versions are categoricals, and returns its categories.
// Otherwise it returns nil, or an error if that would lose the order of an ordered version.
func uniteCategorical(field *arrowschema.Field, written *parquetrow.Node, versions []version) (*Categories, error) {
	firstOrdered := slices.IndexFunc(versions, version.isOrdered)
	firstPlain := slices.IndexFunc(versions, func(v version) bool { return v.arrow.Dictionary == nil || !v.storedAs(written) })
	anyOrdered := firstOrdered >= 0
	anyPlain := firstPlain >= 0
	if anyOrdered && anyPlain && firstPlain != firstOrdered {
		problem := fmt.Sprintf("is an ordered categorical in %s but not in %s",
			versions[firstOrdered].Name, versions[firstPlain].Name)
		return nil, conflict(written, problem)
	}
	if anyPlain {
		return nil, nil
	}
	values, complete, err := gatherCategories(written, versions, anyOrdered)
	if err != nil {
		return nil, err
	}
	setDictionary(field, versions, len(values), complete)
	if complete {
		addEnumItems(field, versions, values)
	}
	return &Categories{Values: values, Ordered: anyOrdered}, nil
}

// setDictionary marks a field as a categorical, with an index type that is wide enough for its categories.
func setDictionary(field *arrowschema.Field, versions []version, categoryCount int, complete bool) {
	first := versions[0].arrow.Dictionary
	isMarkedOrdered := func(v version) bool { return v.arrow.Dictionary.Ordered }
	field.Dictionary = &arrowschema.Dictionary{Index: first.Index, Ordered: slices.ContainsFunc(versions, isMarkedOrdered)}
	widenIndex(&field.Dictionary.Index, categoryCount, complete)
	if field.Dictionary.Index != first.Index {
		// These items of Polars name the old index type.
		field.Metadata = slices.DeleteFunc(field.Metadata, func(item format.KeyValue) bool {
			return strings.HasPrefix(item.Key, "_PL_CATEGORICAL")
		})
	}
}

// addEnumItems lists the united categories of a Polars Enum in the field's metadata, where the versions' lists differ.
// A list on which all versions agree is in the metadata already.
func addEnumItems(field *arrowschema.Field, versions []version, values []string) {
	for _, key := range enumKeys {
		_, agreed := field.Metadata.Lookup(key)
		if !agreed && slices.ContainsFunc(versions, func(v version) bool { return v.hasItem(key) }) {
			field.Metadata = append(field.Metadata, format.KeyValue{Key: key, Value: spellEnum(values)})
		}
	}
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

// widenIndex widens an index type until it can number count categories. If not all are known, it widens the type to 32 bits.
func widenIndex(index *arrowschema.Type, count int, complete bool) {
	bits := &index.Parameters[0]
	signBits := min(index.Parameters[1], 1)
	for *bits < 32 && (!complete || count >= 1<<(*bits-signBits)) {
		*bits *= 2
	}
}

// gatherCategories returns the categories of all versions, and reports whether that list is complete. Those of the ordered
// versions come first, in an order that agrees with each version. The rest follow in order of appearance.
// If no version is ordered and the categories exceed maxUnorderedBytes, it returns none.
func gatherCategories(written *parquetrow.Node, versions []version, anyOrdered bool) ([]string, bool, error) {
	var ranking ranking
	var unordered distinct
	complete := true
	for _, v := range versions {
		into := &unordered
		if v.isOrdered() {
			into = new(distinct)
		}
		isVersionComplete, err := v.visitCategories(func(value []byte) bool {
			into.add(string(value))
			return anyOrdered || into.bytes <= maxUnorderedBytes
		})
		if err != nil {
			return nil, false, err
		}
		complete = complete && isVersionComplete
		if v.isOrdered() {
			ranking.add(v.Name, into.values)
		} else if !anyOrdered && unordered.bytes > maxUnorderedBytes {
			return nil, false, nil
		}
	}
	united, err := ranking.sorted()
	if err != nil {
		return nil, false, conflict(written, err.Error())
	}
	for _, value := range unordered.values {
		united.add(value)
	}
	return united.values, complete, nil
}

// visitCategories visits the categories in a Polars Enum's list if there is one, and otherwise those in the dictionary pages.
func (v version) visitCategories(visit func(value []byte) bool) (complete bool, err error) {
	for _, key := range enumKeys {
		spelled, found := v.arrow.Metadata.Lookup(key)
		if values, isValid := parseEnum(spelled); found && isValid {
			return all(values, func(value string) bool { return visit([]byte(value)) }), nil
		}
	}
	return v.Dictionaries(v.leaf, visit)
}

// parseEnum reads Polars' list, in which each category follows its length in bytes and a semicolon, as in "3;low4;high".
func parseEnum(spelled string) (values []string, isValid bool) {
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
