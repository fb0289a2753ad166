package lttb

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// triangle finds the point B of a bucket that makes the largest triangle with A and with C, the mean of the next bucket.
// A point's score is twice the triangle's area, worked out in floats. Exact arithmetic is used only if several scores lie
// within the rounding error of the best. One triangle is reused for all buckets of a lane.
type triangle struct {
	source       seriesColumn
	a            point
	bucket, next *bucket

	line   simd.Line // from A to C
	margin float64   // twice the greatest rounding error of a score; infinite if scores may overflow

	best   float64 // the highest score so far
	second float64 // the second highest score in the pieces that were scanned
	winner int64   // the row with the best score

	bounds []float64 // the bound of each piece
}

// choose returns the row of B. Both buckets must have a finite point, unless the log's file has failed.
func (t *triangle) choose(source seriesColumn, a point, bucket, next *bucket) int64 {
	if bucket.total.Count <= 1 || next.total.Count == 0 {
		return max(bucket.total.First.Row, bucket.rows.From)
	}
	t.source = source
	t.a = a
	t.bucket = bucket
	t.next = next
	t.setLineAndMargin()
	if t.mayOverflow() {
		return t.chooseExactly()
	}
	t.scanBucket()
	if t.second < t.best-t.margin {
		return t.winner
	}
	return t.chooseExactly()
}

// mayOverflow reports whether the scores may overflow. They are then useless, and all points are compared exactly.
func (t *triangle) mayOverflow() bool { return math.IsInf(t.margin, 1) }

// bound returns the highest score that a point in a piece's bounding box could have.
// That score belongs to one of two opposite corners. Which two depends on whether the line from A to C rises or falls.
func (t *triangle) bound(p *piece) float64 {
	firstValue, lastValue := p.Low, p.High
	if (t.line.Run < 0) == (t.line.Rise < 0) {
		firstValue, lastValue = lastValue, firstValue
	}
	return max(t.line.Score(p.First.Time, firstValue), t.line.Score(p.Last.Time, lastValue))
}

// mayWin reports whether a piece with this bound may have a point as good as the best so far.
func (t *triangle) mayWin(bound float64) bool { return bound >= t.best-2*t.margin }

// sumOfNextTimes returns the sum of the times of the next bucket's finite points, each counted from the time of A.
func (t *triangle) sumOfNextTimes() number.Wide {
	next := &t.next.total
	return next.TimeSum.Sub(number.WideOf(next.Count).Mul(number.WideOf(t.a.time)))
}

// setLineAndMargin works out the line from A to C, and the margin.
//
// Let u be 2^-53, and m the greatest magnitude of a value. A difference of values is then off by at most 4*u*m, including the
// residuals of big integers. The mean of n values is off by n*u*m more, and each product by 4*u of itself. The margin allows
// for twice the resulting error.
func (t *triangle) setLineAndMargin() {
	const (
		maxSafe   = 1e300     // leaves room for the sums and products of a score
		underflow = 0x1p-1000 // covers results that are too small for full precision
	)
	current, next := &t.bucket.total, &t.next.total
	count := float64(next.Count)
	t.line.Time = t.a.time
	t.line.Value = t.a.value.Float
	t.line.Run = t.sumOfNextTimes().Float() / count
	t.line.Rise = next.Sum/count - t.a.value.Float

	maxMagnitude := max(math.Abs(t.a.value.Float), -current.Low, current.High, -next.Low, next.High)
	timeExtent := max(current.Last.Time, t.a.time) - min(current.First.Time, t.a.time) // negative if it overflows
	scale := maxMagnitude * (16*math.Abs(t.line.Run) + (count+16)*float64(timeExtent))
	t.margin = math.Inf(1)
	if timeExtent >= 0 && scale < maxSafe && maxMagnitude*count < maxSafe {
		t.margin = scale*0x1p-51 + underflow
	}
}

// scanBucket finds the best and the second best score. It starts with the piece that has the highest bound, since a high score
// rules out most of the other pieces.
func (t *triangle) scanBucket() {
	t.best = math.Inf(-1)
	t.second = math.Inf(-1)
	t.winner = t.bucket.total.First.Row
	pieces := t.bucket.pieces
	if len(pieces) == 1 {
		t.scanPiece(&pieces[0])
		return
	}
	t.bounds = table.Resize(t.bounds, len(pieces))
	mostPromising := 0
	for i := range pieces {
		t.bounds[i] = t.bound(&pieces[i])
		if t.bounds[i] > t.bounds[mostPromising] {
			mostPromising = i
		}
	}
	t.scanPiece(&pieces[mostPromising])
	for i, bound := range t.bounds {
		if i != mostPromising && t.mayWin(bound) {
			t.scanPiece(&pieces[i])
		}
	}
}

func (t *triangle) scanPiece(p *piece) {
	if !p.IsFlat() {
		t.scanRows(p.rows)
		return
	}
	// If all values are equal, the area is largest at the first or the last point.
	t.offer(p.First.Row, t.line.Score(p.First.Time, p.Low))
	if p.Last.Row != p.First.Row {
		t.offer(p.Last.Row, t.line.Score(p.Last.Time, p.Low))
	}
}

// offer updates the two best scores and the winner with one more point.
func (t *triangle) offer(row int64, score float64) {
	if score > t.best {
		t.second = t.best
		t.best = score
		t.winner = row
	} else if score > t.second {
		t.second = score
	}
}

func (t *triangle) scanRows(rows spill.Span) {
	for rows.From < rows.To {
		times, values := t.source.log.FirstFloats(t.source.numbersIndex, rows)
		if len(times) == 0 {
			return
		}
		winner, best, second := simd.Farthest(&t.line, times, values)
		t.offer(rows.From+int64(winner), best)
		t.second = max(t.second, second)
		rows.From += int64(len(times))
	}
}
