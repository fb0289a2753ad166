package parquetmeta

import (
	"slices"

	"tsthin/internal/arrowschema"
	"tsthin/internal/parquetrow"
)

const (
	extensionName     = "ARROW:extension:name"
	extensionMetadata = "ARROW:extension:metadata"
)

// uniteField returns the Arrow field that is true of every version of a column, and the categories of its leaves.
func uniteField(written *parquetrow.Node, versions []version) (*arrowschema.Field, []*Categories, error) {
	if written.IsFlat() {
		field, categories, err := uniteLeaf(written, versions)
		return field, []*Categories{categories}, err
	}
	// A nested field is only ever written as all inputs store it, so its leaves pair up with theirs.
	field := impliedField(written)
	if len(versions) > 0 && all(versions, func(v version) bool { return sameNesting(v.arrow, versions[0].arrow) }) {
		field = versions[0].arrow.Clone()
	}
	byLeaf := make([][]version, written.LeafCount)
	for _, v := range versions {
		for i, leaf := range v.leaves() {
			byLeaf[i] = append(byLeaf[i], leaf)
		}
	}
	nodes := written.Leaves()
	var categories []*Categories
	for i, leaf := range field.Leaves() {
		united, leafCategories, err := uniteLeaf(nodes[i], byLeaf[i])
		if err != nil {
			return nil, nil, err
		}
		leaf.Type = united.Type
		leaf.Dictionary = united.Dictionary
		leaf.Metadata = united.Metadata
		categories = append(categories, leafCategories)
	}
	return field, categories, nil
}

// sameNesting reports whether two fields have the same structure, types and metadata, apart from their leaves.
func sameNesting(a, b *arrowschema.Field) bool {
	if len(a.Children) == 0 {
		return len(b.Children) == 0
	}
	return a.Type == b.Type && slices.Equal(a.Metadata, b.Metadata) && slices.EqualFunc(a.Children, b.Children, sameNesting)
}

// uniteLeaf is uniteField for one leaf. Wherever the versions disagree, it uses what the written Parquet type implies.
func uniteLeaf(written *parquetrow.Node, versions []version) (*arrowschema.Field, *Categories, error) {
	field := impliedInstance(written)
	versions = slices.DeleteFunc(slices.Clone(versions), func(v version) bool { return v.isNullPlaceholderFor(written) })
	if len(versions) == 0 {
		return field, nil, nil
	}
	first := versions[0].arrow
	storedAlike := all(versions, func(v version) bool { return v.storedAs(written) })
	sameType := all(versions, func(v version) bool { return v.arrow.Type == first.Type })
	sameZone := all(versions, func(v version) bool { return v.arrow.Type.Zone == first.Type.Zone })
	switch {
	case storedAlike && sameType:
		field.Type = first.Type
	case field.Type.Zone != "" && first.Type.Zone != "" && sameZone:
		field.Type.Zone = first.Type.Zone
	}
	if storedAlike {
		field.Metadata = commonMetadata(versions)
	}
	if written.Width() == 0 {
		categories, err := uniteCategorical(field, written, versions)
		return field, categories, err
	}
	// No reader rebuilds a categorical of numbers from Parquet, so there are no categories to keep.
	if storedAlike && len(versions) == 1 {
		field.Dictionary = first.Dictionary
	}
	return field, nil, nil
}

// isNullPlaceholderFor reports whether the version has Parquet's null type while the written column has a real type.
// Such a version says nothing about the column.
func (v version) isNullPlaceholderFor(written *parquetrow.Node) bool {
	return v.node != nil && v.node.IsAlwaysNull() && !written.IsAlwaysNull()
}

// storedAs reports whether the version is a leaf that stores its values in the same way as the given leaf.
func (v version) storedAs(leaf *parquetrow.Node) bool {
	return v.node != nil && v.node.IsLeaf() && v.node.SameStorage(leaf)
}

// commonMetadata returns the items on which all versions agree. An extension type's name and parameters are kept only together.
func commonMetadata(versions []version) (common arrowschema.Metadata) {
	agreeOn := func(key string) bool {
		firstValue, firstHasKey := versions[0].arrow.Metadata.Lookup(key)
		return all(versions, func(v version) bool {
			value, found := v.arrow.Metadata.Lookup(key)
			return value == firstValue && found == firstHasKey
		})
	}
	sameExtension := agreeOn(extensionName) && agreeOn(extensionMetadata)
	for _, item := range versions[0].arrow.Metadata {
		isExtension := item.Key == extensionName || item.Key == extensionMetadata
		if agreeOn(item.Key) && (sameExtension || !isExtension) {
			common = append(common, item)
		}
	}
	return common
}
