// Package csv reads delimited text as people really save it.
//
// An Opener looks at the start of a file, in these steps:
//
//  1. It reads more and more of the file until the table shows (sniff.go).
//  2. It splits the first rows under each delimiter (sample.go), and keeps the one that makes the best table (dialect.go).
//  3. It learns what the rows of data look like (body.go), and looks above them for the header (header.go).
//     That may be a comment (commented.go), or be wider than the rows (widths.go).
//     If no delimiter fits, it tries the same with runs of blanks (aligned.go).
//  4. It sorts the lines above the data into titles, header and units (layout.go). These are the file's
//     preamble, whose lines may come again further down where files were joined (preamble.go).
//
// A pass then reads the rest in blocks:
//
//  1. A text.Cutter cuts it at the ends of records, which have to be told from quoted line ends (cut.go).
//  2. A block finds the bounds of its cells (block.go, bounds.go). It tries the index, which works on bit masks and
//     declines anything irregular (index.go). Aligned columns and rows that end early have a fast path of their own
//     (masks.go). It falls back on the lexer, which is slow and complete (lexer.go).
//  3. Package text converts whole columns. Single cells and kept records are unquoted here (cell.go).
package csv
