package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"
)

const arrowKey = "ARROW:schema"

// metadata leaves out what describes the input's columns and no longer fits, as it would hide the others from its readers.
func (f *Format) metadata(fields []arrowField) (kept []pq.KeyValue) {
	copiesRows := f.shape.Native && f.shape.Rows && !slices.ContainsFunc(f.columns, func(c column) bool { return c.leaf })
	for _, item := range f.shape.Origin.Metadata {
		fits := true
		switch {
		case f.verbatim:
		case item.Key == arrowKey && copiesRows:
			item.Value, fits = withFields(item.Value, fields, f.shape.Axis.Offsets)
		case item.Key == "pandas":
			fits = copiesRows && !slices.ContainsFunc(f.columns, func(c column) bool { return c.typed != 0 && c.cell < f.shape.Origin.Verbatim }) && f.shape.Origin.Verbatim > 0
		case slices.Contains([]string{arrowKey, "org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema"}, item.Key):
			fits = false
		}
		if fits {
			kept = append(kept, item)
		}
	}
	return kept
}
