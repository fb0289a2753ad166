// Package parquetrow is the form in which Parquet rows travel from reader to writer.
//
// Tree links a file's schema into nodes. Each leaf node has a Meaning, which
// says what its bytes stand for, and a Leaf, which walks its part of a record.
//
// A record holds each leaf in turn. A leaf outside any list is one entry; a leaf
// inside one is a uvarint count and then as many entries, each after its
// repetition level. An entry is a definition level and, if that is the leaf's
// highest, the value in PLAIN encoding (a boolean takes a byte). After its
// leaves, a record may have a label from a pandas index.
package parquetrow
