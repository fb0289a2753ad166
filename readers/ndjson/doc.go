// Package ndjson reads one JSON object per line. Nested keys are columns named by their path.
//
// The columns are the keys that were added to Keys. A block reports any other key as a new column.
// For each line, a block stores where the values of the wanted columns lie (slots.go). Three readers find
// those bounds, and each takes what the one before it declines:
//
//  1. The vector kernel simd.Lines reads lines that are laid out just as one that was traced.
//  2. The scanner reads a line whose keys follow each other as in earlier lines (scanner.go). It walks
//     a graph of the text between values (graph.go), and checks each value itself (value.go).
//  3. The parser reads any line, with jsontext, and words the faults (parser.go). The scanner learns from it.
//
// A JSON array of objects is read in the same way, after each block has made a line of each element (array.go).
// What is wrong with an array is worded in diagnose.go, and an object that wraps a table in document.go and wrapped.go.
//
// Package text then converts whole columns. Single cells and kept records are unescaped here (cell.go).
package ndjson
