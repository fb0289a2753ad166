// Package readers reads the inputs as one table, and turns it into batches.
//
// The files come from package discover. They are then read in four steps:
//
//  1. Open looks at the start of each input, in parallel, and returns a Dataset (open.go). It also chooses the code
//     for the input's format (formats.go), and for reading with or without --stream (mode.go).
//  2. Dataset.Describe matches the files' columns by name (union.go), gives the probe (the first rows) to
//     package infer, which works out what the columns hold (sample.go), and returns a Table (describe.go).
//     A Table has a part for each input file: the file, and how its columns map to the table's.
//  3. Table.Scan (table.go) cuts the files into blocks, which workers load in parallel (scan.go). Each worker converts
//     the wanted columns of its block into a batch (convert.go), and the batches are then numbered, checked and
//     handed over in input order (sequence.go).
//  4. A row that is kept is copied as a record, in its input's own form. Table.NewDecoder turns records into cells.
//
// --where is bound to the schema in step 2 (where_bind.go) and applied by the workers in step 3 (where.go).
// Files and row groups in which no row can match are spared: they are not read (where_spare.go).
//
// A Table never changes. When a row does not fit it, its batch lists it as a bad row with a doubt (a table.DoubtError).
// Table.Settle then reads on until it can correct the schema, and returns a new Table, with which the caller starts over.
//
// Package catalog records facts about files, so that later jobs can prune the files that have no wanted rows.
// A pruned file adds its columns to the table, but is not opened (pruned.go).
package readers
