// Package csv reads delimited text as people really save it.
//
// An Opener sniffs the start of a file, in these steps:
//
//  1. It reads more and more of the file, until it has enough rows to judge by (sniff.go).
//  2. It splits the first rows under each delimiter (sample.go), and keeps the one that makes the best table (dialect.go).
//  3. It learns what the rows of data look like (body.go), and looks above them for the header (header.go, score.go).
//     The header may be a comment (commented.go), or be wider than the rows (widths.go).
//     If no delimiter fits, it repeats this step with runs of blanks as the delimiter (aligned.go).
//  4. It sorts the lines above the data into titles, header and units (layout.go). These are the file's
//     preamble, whose lines may come again further down where files were joined (preamble.go).
//
// A pass then reads the rest in blocks:
//
//  1. A text.Cutter cuts it at the ends of records. A line end within quotes does not end a record (cut.go).
//  2. A block finds the bounds of its cells (block.go, bounds.go). It tries the index, which works on bit masks and
//     declines anything irregular (index.go). Aligned columns and rows that end early have a fast path of their own
//     (masks.go). The block falls back on the lexer, which is slow and reads anything (lexer.go).
//  3. Package text converts whole columns. Single cells and kept records are unquoted here (cell.go).
//
// The sniffing code uses these terms:
//
//   - A typed cell is a number or a time. A typed column mostly holds such cells.
//   - Plain data is a row that has the usual width, a typed cell, and no word in a typed column.
//   - Dirty data is a row of data that does have a word in a typed column, and so resembles a header.
//   - A detail is a line about the export as a whole, such as "Date,2026-01-31".
//   - Prose is a comment with no typed cell.
package csv
