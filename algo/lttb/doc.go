// Package lttb is Largest-Triangle-Three-Buckets (Steinarsson, 2013), with areas compared exactly.
//
// Each column of each series is cut into buckets, and gives one point of each: the point B that makes the largest
// triangle with A, the point picked before it, and C, the mean of the next bucket. A bucket takes these steps:
//
//  1. While it is open, its rows only go to the series' row log. One reducer cuts buckets by counting
//     points, and the other takes a bucket for each window.
//  2. When it closes, it is summarized in pieces, each with its sums and its bounding box. For long runs the
//     workers have done most of that already. Its mean decides the bucket that was waiting, and it waits in turn.
//  3. To decide a bucket, a triangle scores its points in floats. It skips the pieces whose boxes cannot hold the best.
//  4. If several points lie within the rounding error of the best, their areas are compared as integers.
//
// Picks whose rows still lie in a batch are passed on together, by the end of the call that fed their last rows.
//
// Between buckets, a column's state is only its last pick and the row numbers of the bucket that waits.
package lttb
