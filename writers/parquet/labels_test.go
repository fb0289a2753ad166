package parquet

import (
	"bytes"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/arrowschema"
	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// rangedFormat copies a file of one empty column, whose four rows are labelled from 10 on.
func rangedFormat(t *testing.T) *Format {
	elements := []pq.SchemaElement{{}, newElement("v", Int, false)}
	elements[0].NumChildren.Set(1)
	root, err := parquetrow.Tree(elements)
	if err != nil {
		t.Fatal(err)
	}
	const index = `{"index_columns": [{"kind": "range", "name": "shot", "start": 10, "stop": 14, "step": 1}]}`
	items := arrowschema.Metadata{{Key: "pandas", Value: index}}
	inputs, err := parquetmeta.Unite([]*parquetmeta.Input{parquetmeta.NewInput("in", root, items, 4)})
	if err != nil {
		t.Fatal(err)
	}
	schema := encode.Schema{
		Columns:    []table.Column{{Name: "v", Leaf: root.Children[0], Field: root.Children[0]}},
		Origin:     table.Origin{VerbatimColumns: 1, Parquet: inputs},
		HasRecords: true,
		Native:     true,
	}
	format, err := New(schema, Options{Compression: encode.Zstd, Budget: ampleBudget()})
	if err != nil {
		t.Fatal(err)
	}
	return format
}

func TestEarlierRowGroupsGetTheirLabels(t *testing.T) {
	for _, labels := range [][]int64{{10, 11, 13, 12}, {10, 11, 12}, {13, 11}} {
		format := rangedFormat(t)
		var out bytes.Buffer
		file := format.NewFile(&out, 0)
		for _, label := range labels {
			row, err := format.NewEncoder().Append(nil, parquetrow.AppendLabel([]byte{parquetrow.Absent}, label), nil)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := file.Write(encode.Encoded{Data: row, Ends: []int{len(row)}}); err != nil {
				t.Fatal(err)
			}
			file.(*unlimitedFile).endGroup()
		}
		if err := file.Close(); err != nil {
			t.Fatal(err)
		}
		type labelled struct {
			Shot int64 `parquet:"shot,optional"`
		}
		rows, err := library.Read[labelled](bytes.NewReader(out.Bytes()), int64(out.Len()))
		if err != nil || !slices.EqualFunc(rows, labels, func(row labelled, label int64) bool { return row.Shot == label }) {
			t.Errorf("%v come back as %v, %v", labels, rows, err)
		}
	}
}
