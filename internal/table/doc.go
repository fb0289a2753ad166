// Package table holds the types that pass between readers, reducers and writers.
//
// A reader describes its input with a Schema, is told by a ReadPlan which columns to convert, and fills
// Batches. A batch is Rows: columns of times, numbers and texts, and a Source from which any row can be
// copied as a record, in its input's own form. Grouping then cuts the batch into Runs, each of one series.
//
// Reducers read those columns, hold single rows in a RowPool, and hand their results to an Output
// or a Selection. Only a Decoder takes a record apart again, into Cells.
//
// No type here may be changed concurrently, unless it says so.
package table
