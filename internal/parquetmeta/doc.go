// Package parquetmeta decides what a Parquet output may say of itself.
//
// A footer holds items that describe the file: ARROW:schema its types, pandas its
// index and dtypes, and geo its geometries. Copied blindly, they make readers
// misread the output. So they are worked out anew, in three steps:
//
//  1. NewInput takes the items of each file that is opened.
//  2. Unite checks that the files' numbers mean the same, whatever the output is.
//  3. Inputs.Plan unites the items for the columns that a Parquet output has,
//     and Plan.Items completes them once a file's rows are known.
package parquetmeta
