// Package simd holds the hand-written vector kernels. Each has a twin: a function in plain Go that gives the same results.
// A kernel may decline input that it cannot handle, which the caller then gives to the twin.
//
// The kernels serve the steps of reading text, and then the reducers:
//
//  1. Classify, AppendPositions and AppendSeparators find the delimiters and line ends of CSV.
//     Lines finds the values of JSON lines that are laid out alike.
//     JSONLexer and Squeeze find the structure of a JSON array, and drop its whitespace.
//  2. Decimals and Instants convert a column of Cells to numbers and to times. Scan reads the digits of longer numbers.
//  3. MinMax, SumIntegers and Contains scan a column of floats. Total and Farthest scan one beside its times.
//     AddColumns sums several columns side by side, and Prefetch loads what is about to be needed.
//     AreBelow checks the indexes into a Parquet dictionary. NarrowCones serves simplify --max-error.
//
// All have AVX2 versions, and Classify has a NEON version too. On other processors, and with the build tag purego,
// AppendSeparators, Lines, Decimals, Scan and Instants decline all their input, and the caller reads it with their twins.
// The rest fall back on twins in this package.
//
// Each kernel has a benchmark beside its twin, in the package that calls the twin.
// No kernel keeps any state or any of its arguments, so all may be called concurrently.
// A JSONLexer does have state, and belongs to one goroutine.
package simd
