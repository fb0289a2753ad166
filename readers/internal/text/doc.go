// Package text is what CSV and NDJSON share: cutting a stream into blocks of whole records,
// and converting the columns of cells that lie in such a block.
//
// A block passes through these steps:
//
//  1. Cutter.Claim assigns it the next stretch of bytes, which starts and ends anywhere within a record.
//  2. Block.Load reads those bytes, in parallel with other blocks. It then waits for the carry, which is the
//     unfinished record at the end of the block before, puts it in front, and hands its own carry to the next.
//  3. The format finds the bounds of the cells, and describes each column as a Column.
//  4. A Column converts its cells, with a vector kernel first and then one by one. What it does not know
//     how to read is a miss, which the caller reads slowly.
//
// A JSON array has no line ends to cut at. Its blocks outline their brackets before they wait for the carry (outline.go).
package text
