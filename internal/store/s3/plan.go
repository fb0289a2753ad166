package s3

import (
	"cmp"
	"iter"
	"slices"

	"tsthin/internal/store"
)

const (
	// minPiece bounds the number of requests where a stage has very many spans.
	minPiece = 128 << 10
	// maxGap is how many unwanted bytes between two spans cost less than another request.
	maxGap = 4 << 10
)

// planRequests cuts the stages of Reader.Expect into ranges to ask for, in the order in which they will be needed.
// The ranges are up to maxLength long. In a stage with many spans they are shorter, so that room bytes hold a few
// ranges of every span. But they are never cut shorter than minPiece.
func planRequests(stages iter.Seq[[]store.Span], objectSize, maxLength, room int64) []store.Span {
	const piecesPerSpan = 3
	var requests []store.Span
	for spans := range stages {
		length := max(min(maxLength, room/piecesPerSpan/int64(max(len(spans), 1))), minPiece)
		for _, next := range interleave(spans, objectSize, length) {
			if last := len(requests) - 1; last >= 0 && canJoin(requests[last], next, length) {
				requests[last].End = max(requests[last].End, next.End)
			} else {
				requests = append(requests, next)
			}
		}
	}
	return requests
}

func canJoin(first, second store.Span, length int64) bool {
	follows := first.Start <= second.Start && second.Start <= first.End+maxGap
	return follows && second.End-first.Start <= length
}

// interleave cuts spans into pieces of a length, and orders the pieces by how far into its span each one starts.
// For example, spans A and B of two pieces each give A1, B1, A2, B2.
// The spans may come from a damaged footer, so it drops what lies outside the object.
func interleave(spans []store.Span, objectSize, length int64) []store.Span {
	type placed struct {
		store.Span
		progress float64
	}
	var pieces []placed
	for _, span := range spans {
		span = store.Span{Start: max(span.Start, 0), End: min(span.End, objectSize)}
		for start := span.Start; start < span.End; start += length {
			piece := store.Span{Start: start, End: min(start+length, span.End)}
			pieces = append(pieces, placed{Span: piece, progress: float64(start-span.Start) / float64(span.Len())})
		}
	}
	slices.SortStableFunc(pieces, func(a, b placed) int { return cmp.Compare(a.progress, b.progress) })
	ordered := make([]store.Span, len(pieces))
	for i, piece := range pieces {
		ordered[i] = piece.Span
	}
	return ordered
}
