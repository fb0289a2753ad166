// Package text is what CSV and NDJSON share: cutting a stream into blocks of whole records,
// and converting the columns of cells that lie in such a block.
//
// A block passes through these steps:
//
//  1. Cutter.Claim assigns it the next range of bytes, which may start and end in the middle of a record.
//  2. Block.Load reads the bytes, in parallel with other blocks. It then waits for the carry, which is the unfinished
//     record at the end of the previous block. It puts that carry in front of its bytes, and sends its own carry on.
//  3. The format finds the bounds of the cells, and describes each column as a Column.
//  4. A Column converts its cells, with a vector kernel first and then one by one. A cell that it cannot convert
//     is a miss, which the caller reads slowly.
//
// A JSON array has no line ends to cut at, so its blocks are cut after an element's closing bracket.
// Each block finds its brackets before it waits for the carry (outline.go).
package text
