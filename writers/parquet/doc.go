// Package parquet writes Parquet.
//
// Rows get into a file in these steps:
//
//  1. New gives each column a Parquet type. A column from Parquet keeps its own,
//     and any other gets the narrowest that is known to hold its cells.
//  2. Encoders, one for each goroutine, turn rows into records, in the form that
//     package parquetrow describes. A cell that does not fit its type widens the
//     type in Types and fails with encode.ErrOutgrown, so that the run starts over.
//  3. A file takes a row group's worth of records apart into a chunk for each
//     leaf, and encodes the chunks in memory. If they would pass the file's size
//     limit, it tries again with fewer rows.
//  4. Close writes the footer, with the metadata that package parquetmeta allows.
//
// Thrift, the encodings and the codecs are left to parquet-go. Its writer is not
// used, as it can neither repeat every input schema nor tell a row group's size
// before it is written.
package parquet
