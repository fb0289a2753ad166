// Package parquetrow is the form in which Parquet rows travel from reader to writer.
//
// Tree links a file's schema into nodes. Each leaf node has a Meaning, which
// says what its bytes stand for, and a Leaf, which walks its part of a record.
//
// Parquet stores a leaf as a list of entries, each a value or a null, with two levels.
// The definition level counts how many of the optional or repeated nodes on the way to
// the leaf are present, so only an entry at the leaf's MaxDefinition has a value.
// The repetition level is zero if the entry starts a row, and otherwise says which
// list the entry continues. PLAIN is Parquet's simplest encoding of values: numbers
// are little-endian, and a byte array follows its length in 4 bytes.
//
// A record is one row, and holds each leaf in turn:
//
//   - A leaf outside any list has one entry. That is a byte for the definition level,
//     followed by the PLAIN value if there is one. A boolean takes a whole byte.
//   - A leaf inside a list has a uvarint count, and then that many entries.
//     Each starts with an extra byte for its repetition level.
//
// For example, an optional INT32 is the bytes 1 7 0 0 0 if it is 7, and the byte 0 if it is null.
// After its leaves, a record may have a label from a pandas index.
//
// A Column holds the same entries for one leaf and many rows.
package parquetrow
