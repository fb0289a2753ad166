// Package ndjson reads one JSON object per line. Nested keys are columns named by their path.
//
// The columns are the keys that were added to Keys. A block reports any other key as a new column.
// For each line, a block stores where the values of the wanted columns lie (slots.go). Three readers find
// those bounds, and each takes what the one before it declines:
//
//  1. The vector kernel simd.Lines reads lines that have exactly the keys and spacing of a model line.
//     Turning a line into such a model is called tracing.
//  2. The scanner reads a line whose keys follow each other as in earlier lines (scanner.go). It walks
//     a graph of the text between values (graph.go), and checks each value itself (value.go).
//  3. The parser reads any line, with jsontext, and writes the messages for faults (parser.go).
//     The scanner learns its graph from the lines that the parser has read.
//
// A JSON array of objects is read in the same way, after each block has made a line of each element (array.go).
// diagnose.go writes the messages for a damaged array. An input that is one large object with a table inside cannot be read.
// For such an input, document.go and wrapped.go suggest a jq command that extracts the table.
//
// Package text then converts whole columns. Single cells and kept records are unescaped here (cell.go).
package ndjson
