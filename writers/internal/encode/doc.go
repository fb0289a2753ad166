// Package encode is the interface between the output targets and the package of each file format.
//
// A Format is made for a Schema. Workers each take an Encoder from it, and turn rows into bytes, which they
// collect in an Encoded. One goroutine then offers those to a File, which takes as many rows as fit in its limit.
// Lines makes the files of CSV and NDJSON, plain or compressed.
package encode
