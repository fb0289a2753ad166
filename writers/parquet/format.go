package parquet

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/fault"
	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// Options are the settings of an output.
type Options struct {
	Compression encode.Compression
	Pinned      map[int]Type // by column: the types that the user chose
	Omitted     []int        // the columns that are not written, because the names of folders hold their values
	Types       *Types
	Threads     int
	Budget      *spill.Budget
	Version     string // of tsthin
	// Unlimited promises that all rows go to one file with no size limit. The encoders then hand over columns rather than records.
	Unlimited bool
}

// Format writes the rows of one schema as Parquet.
// Its encoders may run concurrently. Its files share its buffers, so calls to them must not overlap.
type Format struct {
	Options
	schema   encode.Schema
	columns  []column
	verbatim bool              // the input's records can be copied to the output unchanged
	footer   pq.FileMetaData   // the part that all files have
	metadata *parquetmeta.Plan // nil unless the inputs are Parquet
	labels   *labels           // nil unless the records end in labels

	leaves []*leaf

	// These are kept from file to file.
	spareGroups      []*group
	chunkEncoders    chan *chunkEncoder // the idle ones
	compressionRatio float64            // the encoded size of a limitedFile's latest row group, over the size of its records
}

// column says how a cell gets into a record. Just one of copiedLeaves, copiesValue and convertedTo is set.
type column struct {
	cell         int               // the index of the column in schema.Columns, and of its cell in a row
	copiedLeaves []parquetrow.Leaf // the cell is copied with its levels, because its whole top-level field is copied
	copiesValue  bool              // the cell's value is copied into a flat, optional field
	convertedTo  Type
	pinned       bool // the user chose convertedTo
	// timeLayout is set if the cells are the text of timestamps whose units differ between the inputs.
	timeLayout string
}

// field is a top-level field of the output, and the columns that fill it.
type field struct {
	elements []pq.SchemaElement
	columns  []column
}

// New chooses the Parquet schema for some rows.
func New(schema encode.Schema, options Options) (*Format, error) {
	f := &Format{Options: options, schema: schema, compressionRatio: 0.5, chunkEncoders: newChunkEncoders(options)}
	fields := f.planFields()
	if len(fields) == 0 && len(schema.Columns) > 0 {
		return nil, fault.Usage("--split-by leaves no column for the Parquet files")
	}
	elements := []pq.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}}
	for _, field := range fields {
		elements = append(elements, field.elements...)
		f.columns = append(f.columns, field.columns...)
	}
	root, err := parquetrow.Tree(elements)
	if err != nil {
		return nil, err
	}
	f.footer = pq.FileMetaData{Version: 1, Schema: elements, CreatedBy: createdBy(options.Version)}
	for _, node := range root.Children {
		for _, leafNode := range node.Leaves() {
			f.leaves = append(f.leaves, newLeaf(leafNode))
			f.footer.ColumnOrders = append(f.footer.ColumnOrders, pq.ColumnOrder{Value: new(pq.TypeDefinedOrder)})
		}
	}
	f.verbatim = f.copiesWholeRecords()
	if err := f.planMetadata(root.Children, fields); err != nil {
		return nil, err
	}
	return f, schema.CheckNames()
}

// createdBy names the writer in the form that Parquet specifies.
// With any other form, parquet-mr distrusts the file's statistics.
func createdBy(version string) string { return "tsthin version " + strings.TrimPrefix(version, "v") }

// newChunkEncoders makes an encoder for each thread, or fewer if the memory budget is small.
func newChunkEncoders(options Options) chan *chunkEncoder {
	const baseEncoders, maxEncoders, budgetPerEncoder = 2, 16, 32 << 20
	affordable := int(min(baseEncoders+options.Budget.Limit/budgetPerEncoder, maxEncoders))
	encoders := make(chan *chunkEncoder, max(1, min(options.Threads, affordable)))
	for range cap(encoders) {
		encoders <- &chunkEncoder{idle: encoders, codec: newCodec(options.Compression)}
	}
	return encoders
}

func (f *Format) planFields() []field {
	var fields []field
	next := 0
	for next < len(f.schema.Columns) {
		if slices.Contains(f.Omitted, next) {
			next++
			continue
		}
		planned, isCopied := f.copiedField(next)
		if !isCopied {
			planned = f.flatField(next)
		}
		fields = append(fields, planned)
		next += len(planned.columns)
	}
	return fields
}

// copiedField returns the input's top-level field that starts at a column, if all of that field can be copied.
func (f *Format) copiedField(first int) (field, bool) {
	source := f.schema.Columns[first].Field
	if !f.schema.Native || !f.schema.HasRecords || source == nil {
		return field{}, false
	}
	copied := field{elements: source.Elements()}
	// Another input may have a plain column where this one has a struct, and two fields must not share a name.
	name := copied.elements[0].Name
	isNamesake := func(c table.Column) bool { return c.Name == name }
	if table.IsFieldOf(f.schema.Columns[first].Name, name) && slices.ContainsFunc(f.schema.Columns, isNamesake) {
		return field{}, false
	}
	for i, node := range source.Columns() {
		c := column{cell: first + i}
		if !f.canCopy(c.cell, node, source) {
			return field{}, false
		}
		for _, leaf := range node.Leaves() {
			c.copiedLeaves = append(c.copiedLeaves, leaf.Leaf())
		}
		copied.columns = append(copied.columns, c)
	}
	return copied, true
}

// canCopy reports whether a column is the given node of an input's field, and is to be written as it is.
func (f *Format) canCopy(cell int, node, source *parquetrow.Node) bool {
	if cell >= len(f.schema.Columns) || f.Pinned[cell] != noType || slices.Contains(f.Omitted, cell) {
		return false
	}
	c := f.schema.Columns[cell]
	// Only a prefix is compared, because the reader adds a suffix to a name that the input has twice.
	return c.Field != nil && c.Field.Equal(source) && strings.HasPrefix(c.Name, node.DottedPath())
}

// flatField makes an optional field of one column.
func (f *Format) flatField(cell int) field {
	c := f.schema.Columns[cell]
	pinned := f.Pinned[cell]
	if f.schema.Native && c.Leaf != nil && pinned == noType {
		element := c.Leaf.Element
		element.Name = c.Name
		element.RepetitionType = thrift.New(pq.Optional)
		element.FieldID = 0
		return field{elements: []pq.SchemaElement{element}, columns: []column{{cell: cell, copiesValue: true}}}
	}
	converted := column{cell: cell, convertedTo: pinned, pinned: pinned != noType}
	utc := f.schema.Axis.Offsets
	if areTimestamps, areInstants := f.storedTimestamps(cell); areTimestamps {
		c.Kind = table.TimeColumn
		utc = areInstants
		converted.timeLayout = timeLayout(utc)
	}
	if pinned == noType {
		converted.convertedTo = f.Types.choose(c)
	}
	return field{elements: []pq.SchemaElement{newElement(c.Name, converted.convertedTo, utc)}, columns: []column{converted}}
}

// storedTimestamps reports whether all inputs store a column as timestamps, and the job leaves its values as they are.
// If so, utc tells whether the timestamps are instants rather than clock readings.
func (f *Format) storedTimestamps(cell int) (areTimestamps, utc bool) {
	inputs := f.schema.Origin.Parquet
	if inputs == nil || f.Pinned[cell] != noType || slices.Contains(f.schema.Retimed, cell) {
		return false, false
	}
	c := f.schema.Columns[cell]
	areTimestamps, utc = inputs.Timestamps(c.Name)
	// The time column may change its meaning: --input-tz turns its clock readings into instants.
	keepsMeaning := c.Kind == table.TextColumn || c.Kind == table.TimeColumn && utc == f.schema.Axis.Offsets
	return areTimestamps && keepsMeaning, utc
}

func (f *Format) copiesWholeRecords() bool {
	hasJustInputColumns := f.schema.HasWholeRecords() && len(f.columns) == len(f.schema.Columns)
	return hasJustInputColumns && !slices.ContainsFunc(f.columns, func(c column) bool { return c.copiedLeaves == nil })
}

// Verbatim implements encode.Format.
func (f *Format) Verbatim() bool { return f.verbatim }
