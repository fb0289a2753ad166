// Package lttb is Largest-Triangle-Three-Buckets (Steinarsson, 2013), with areas compared exactly.
//
// Each column of each series is cut into buckets, and one point is picked from each bucket: the point B that makes the
// largest triangle with A, the point picked before it, and C, the mean of the next bucket. A bucket takes these steps:
//
//  1. While the bucket is open, its rows only go to the series' row log. The countedReducer cuts buckets by counting
//     points, and the windowedReducer makes a bucket of each window.
//  2. When the bucket closes, it is summarized in pieces, each with its sums and its bounding box (bucket.go). For long
//     runs, the workers have done most of that already. The bucket's mean is the C that the bucket before it was
//     waiting for, so that earlier bucket is now decided. The new bucket waits in turn (lttb.go).
//  3. To decide a bucket, its points are scored in floats. A piece is skipped if its bounding box shows
//     that it cannot hold the best point (triangle.go).
//  4. If several scores lie within the rounding error of the best, the areas of those points are compared as
//     integers (exact.go, areas.go).
//  5. The pick goes to the lane's Selection, alone or with the other picks of its window (results.go).
//
// Where most runs are short, a gatherer first joins the runs of many batches (gather.go).
// A series that is short enough to be kept whole takes none of these steps (short.go).
//
// Between buckets, a column's state is only A and the row numbers of the waiting bucket.
// A row's number counts the rows of its series from 0, as the row log does.
package lttb
