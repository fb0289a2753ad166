// Package encode is the interface between the output targets and the package of each file format.
//
// A Format is made for a Schema. Workers each take an Encoder from it, and turn rows into bytes, which they
// collect in an Encoded. One goroutine then offers the rows to a File, which takes as many as fit in its limit.
//
// CSV and NDJSON share two helpers. Lines makes their files, plain or compressed. A Joiner encodes many rows at once.
package encode
