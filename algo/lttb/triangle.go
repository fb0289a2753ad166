package lttb

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// triangle finds the point B of a bucket that makes the largest triangle with A and the mean C of the points ahead.
// It scores in floats, and leaves to exact arithmetic only the points within the rounding error of the best.
// One value serves for bucket after bucket.
type triangle struct {
	track         track
	a             point
	bucket, ahead *bucket

	line   simd.Line // from A to C
	margin float64   // twice the most that a score can be off; infinite if floats are no use

	best   float64
	second float64 // among the pieces that may win
	winner int64   // the row with the best score

	bounds []float64
}

// choose returns the row of B. Both buckets must have a finite point, unless the log's file has failed.
func (t *triangle) choose(track track, a point, bucket, ahead *bucket) int64 {
	if bucket.total.Count <= 1 || ahead.total.Count == 0 {
		return max(bucket.total.First.Row, bucket.rows.From)
	}
	t.track = track
	t.a = a
	t.bucket = bucket
	t.ahead = ahead
	t.aim()
	if t.isBlind() {
		return t.chooseExactly()
	}
	t.scanBucket()
	if t.second < t.best-t.margin {
		return t.winner
	}
	return t.chooseExactly()
}

// isBlind reports whether scores say nothing, since they may have overflowed.
func (t *triangle) isBlind() bool { return math.IsInf(t.margin, 1) }

// bound returns the highest score in a piece's bounding box, which one of two opposite corners has.
func (t *triangle) bound(p *piece) float64 {
	early, late := p.Low, p.High
	if (t.line.Run < 0) == (t.line.Rise < 0) {
		early, late = late, early
	}
	return max(t.line.Score(p.First.Time, early), t.line.Score(p.Last.Time, late))
}

// mayWin reports whether a piece with this bound may have a point as good as the best so far.
func (t *triangle) mayWin(bound float64) bool { return bound >= t.best-2*t.margin }

// timesAhead returns the sum of the times ahead, each counted from that of A.
func (t *triangle) timesAhead() number.Wide {
	ahead := &t.ahead.total
	return ahead.TimeSum.Sub(number.WideOf(ahead.Count).Mul(number.WideOf(t.a.time)))
}

// aim works out C and the margin. With u = 2^-53 and values up to size, a difference of values is off by at most
// 4u*size (the residuals of big integers included), the mean of n by n*u*size more, and each product by 4u of itself.
// The margin allows twice that.
func (t *triangle) aim() {
	const (
		largest   = 1e300     // leaves room for the sums and products of a score
		underflow = 0x1p-1000 // covers results that are too small for full precision
	)
	own, ahead := &t.bucket.total, &t.ahead.total
	count := float64(ahead.Count)
	t.line.Time = t.a.time
	t.line.Value = t.a.value.Float
	t.line.Run = t.timesAhead().Float() / count
	t.line.Rise = ahead.Sum/count - t.a.value.Float

	size := max(math.Abs(t.a.value.Float), -own.Low, own.High, -ahead.Low, ahead.High)
	reach := max(own.Last.Time, t.a.time) - min(own.First.Time, t.a.time) // negative if it overflows
	scale := size * (16*math.Abs(t.line.Run) + (count+16)*float64(reach))
	t.margin = math.Inf(1)
	if reach >= 0 && scale < largest && size*count < largest {
		t.margin = scale*0x1p-51 + underflow
	}
}

// scanBucket starts with the most promising piece, which lets the bounds rule out most of the others.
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
	top := 0
	for i := range pieces {
		t.bounds[i] = t.bound(&pieces[i])
		if t.bounds[i] > t.bounds[top] {
			top = i
		}
	}
	t.scanPiece(&pieces[top])
	for i, bound := range t.bounds {
		if i != top && t.mayWin(bound) {
			t.scanPiece(&pieces[i])
		}
	}
}

func (t *triangle) scanPiece(p *piece) {
	if !p.IsFlat() {
		t.scanRows(p.rows)
		return
	}
	// Along a level line, the area is largest at one of the ends.
	t.offer(p.First.Row, t.line.Score(p.First.Time, p.Low))
	if p.Last.Row != p.First.Row {
		t.offer(p.Last.Row, t.line.Score(p.Last.Time, p.Low))
	}
}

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
		times, values := t.track.log.FirstFloats(t.track.index, rows)
		if len(times) == 0 {
			return
		}
		winner, best, second := simd.Farthest(&t.line, times, values)
		t.offer(rows.From+int64(winner), best)
		t.second = max(t.second, second)
		rows.From += int64(len(times))
	}
}
