// Package parquetmeta derives the metadata of a Parquet output from that of its inputs.
//
// A footer holds items, each a key with a value. The item ARROW:schema describes the
// file's types, pandas its index and dtypes, and geo its geometries. If these were copied
// blindly, readers would misread the output. So they are worked out anew, in three steps:
//
//  1. NewInput takes the items of each file that is opened.
//  2. Unite checks that each column has the same unit in all files. This is done for any output format.
//  3. Inputs.Plan unites the items for the columns that a Parquet output has,
//     and Plan.Items completes them once a file's rows are known.
//
// A version is a column as one input has it. To unite versions, or items, is to find
// one description that is true of them all.
package parquetmeta
