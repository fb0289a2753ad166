// Package parquet reads Parquet page by page, so that memory does not grow with the row groups.
//
// A file has row groups. A row group has a column chunk for each leaf of the
// schema, and a chunk has pages. A page is a list of entries, each a value or a
// null. Package parquetrow explains entries, their levels and PLAIN values.
//
// Rows are read in these steps:
//
//  1. Opener.Inspect reads the footer, and Opener.Admit maps the leaves to a table's columns.
//  2. File.Open prunes the row groups by their statistics, and returns a cursor.
//  3. The cursor reads page headers, and cuts the rows into blocks that lie
//     within one page of every leaf that is read. Only this step is serial.
//  4. The first block that needs a page checks, decompresses and decodes it.
//     Whatever their encoding, the values end up as PLAIN or as dictionary indexes.
//  5. A block converts whole columns to numbers, times or texts, and copies
//     single rows into records, in the form that package parquetrow describes.
//  6. A splitter turns a record into cells, for output in another format.
//
// Thrift, the encodings and most codecs are left to parquet-go. Its page reader
// is not used, as it misreads wide INT32 deltas, skips some checksums, and does
// not return from a damaged LZ4 page.
package parquet
