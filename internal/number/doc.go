// Package number reads, compares and writes the numbers in cells.
//
// A cell becomes a number in up to three steps:
//
//  1. While a file is probed, [EvidenceOf] tells what each cell shows about the decimal mark, and the reader settles on a [Mark].
//  2. [Short], [Long] and [Scan] read the usual cells straight from the block, eight digits at a time.
//     They decline whatever they cannot read exactly.
//  3. For a declined cell, [Mark.AppendPlain] takes out the separators. Then [Parse] reads a value, or [Fixed] a numeric time.
//
// A [Number] holds every float64, int64 and uint64 exactly, and [Wide] is the 128-bit integer for exact sums and areas.
// [Number.Append], [AppendFloat] and [AppendFixed] write results.
//
// The package has no state and keeps no slice that it is given, so everything in it may be called concurrently.
package number
