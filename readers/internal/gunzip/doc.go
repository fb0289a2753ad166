// Package gunzip reads gzip streams (RFC 1952 and 1951).
//
// A stream can only be unpacked by one goroutine, so its speed bounds a whole run. A Reader takes these steps:
//
//  1. It reads the header of a member (member.go), and then that of each block, which defines two Huffman codes (block.go).
//  2. A kernel in assembly decodes the block's symbols through lookup tables (code.go). It leaves the rare cases
//     to decodeSymbol (symbol.go): long codes, the end of the block or of the buffered input, and any damage.
//  3. It checks the member's checksum and length, and goes on to the next member.
//
// Where there is no kernel, New returns a reader that is built on klauspost/compress. Both fail with that library's errors.
package gunzip
