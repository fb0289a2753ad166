// Package parquet writes Parquet.
//
// Rows get into a file in these steps:
//
//  1. New gives each column a Parquet type. A column from Parquet keeps its own,
//     and any other gets the narrowest that is known to hold its cells.
//  2. Encoders, one for each goroutine, turn rows into records, in the form that
//     package parquetrow describes. A cell that does not fit its type widens the
//     type in Types and fails with encode.ErrTypeTooNarrow, so that the run starts over.
//     Rows that come as vectors go straight into columns. If one of their cells does not
//     fit, they are encoded again as records, and that reports the error.
//  3. A file gathers the rows of a row group into a chunk for each leaf. Workers
//     encode the chunks, each with the encoding that does best on a sample of it.
//     Once no chunk is left, idle workers take over single pages from busy ones.
//     A file with no size limit fills the next row group meanwhile. One with a
//     limit waits, and tries again with fewer rows if the row group would pass it.
//  4. Close writes the footer, with the metadata that package parquetmeta allows.
//
// Thrift, the encodings and the codecs are left to parquet-go. Its writer is not
// used, as it can neither repeat every input schema nor tell a row group's size
// before it is written.
package parquet
