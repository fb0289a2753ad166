package simplify

import (
	"math"
	"math/bits"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// slots is a set of a beam's anchors, with a bit for each.
type slots uint16

func (s slots) first() int  { return bits.TrailingZeros32(uint32(s) | 1<<maxAnchors) }
func (s slots) rest() slots { return s & (s - 1) }
func (s slots) count() int  { return bits.OnesCount16(uint16(s)) }

// cones holds one column's cone for each anchor of its beam.
type cones struct {
	bound  float64
	blocks []simd.Cones
	// residuals is nil until the column has had a number that the vector kernel cannot take.
	residuals *[maxAnchors]coneResiduals
}

// coneResiduals completes the three values of a cone to numbers.
type coneResiduals struct{ apex, lower, upper int16 }

func locate(slot int) (block, lane uint) {
	return uint(slot) / simd.ConesPerBlock, uint(slot) % simd.ConesPerBlock
}

// admit must see each value before any other method does.
func (c *cones) admit(value number.Number) {
	isPlain := value.Residual == 0 && math.Abs(value.Float) <= simd.LargestInCone && c.bound <= simd.LargestInCone
	if !isPlain && c.residuals == nil {
		c.residuals = new([maxAnchors]coneResiduals)
	}
}

// makeRoom allocates no more blocks than a slot needs, since there may be very many series.
func (c *cones) makeRoom(r *reducer, slot int) {
	if slot >= len(c.blocks)*simd.ConesPerBlock {
		c.grow(r)
	}
}

func (c *cones) grow(r *reducer) {
	c.blocks = slices.Concat(c.blocks, make([]simd.Cones, 1))
	r.stateSize += blockSize
}

// open starts a cone that holds every slope.
func (c *cones) open(slot int, apex point) {
	index, lane := locate(slot)
	block := &c.blocks[index]
	block.Time[lane] = apex.time
	block.Value[lane] = apex.value.Float
	block.Lower.Slope[lane] = math.Inf(-1)
	block.Lower.Margin[lane] = 0
	block.Upper.Slope[lane] = math.Inf(1)
	block.Upper.Margin[lane] = 0
	if c.residuals != nil {
		c.residuals[slot].apex = apex.value.Residual
	}
}

func (c *cones) apexTime(slot int) int64 {
	block, lane := locate(slot)
	return c.blocks[block].Time[lane]
}

// narrow takes a later point into the live cones. It returns those that held its slope, and those that are now empty.
func (c *cones) narrow(live slots, p point) (holding, empty slots) {
	unsure := live
	if c.residuals == nil {
		used := (bits.Len16(uint16(live)) + simd.ConesPerBlock - 1) / simd.ConesPerBlock
		missed, emptied, declined := simd.NarrowCones(c.blocks[:used], p.time, p.value.Float, c.bound)
		unsure = live & slots(declined)
		holding = live &^ unsure &^ slots(missed)
		empty = live &^ unsure & slots(emptied)
	}
	for ; unsure != 0; unsure = unsure.rest() {
		slot := unsure.first()
		holds, isEmpty := c.narrowOne(slot, p)
		if holds {
			holding |= 1 << slot
		}
		if isEmpty {
			empty |= 1 << slot
		}
	}
	return holding, empty
}

// narrowOne is narrow for a single cone, and is never unsure.
func (c *cones) narrowOne(slot int, p point) (holds, isEmpty bool) {
	residuals := &coneResiduals{}
	if c.residuals != nil {
		residuals = &c.residuals[slot]
	}
	index, lane := locate(slot)
	block := &c.blocks[index]
	var s sight // It is filled field by field, as a copy of freshly written fields stalls the processor.
	s.bound = c.bound
	s.lane = lane
	s.point.set(p.time, p.value.Float, p.value.Residual)
	s.apex.set(block.Time[lane], block.Value[lane], residuals.apex)
	s.estimate()
	lower := edge{Edges: &block.Lower, residual: &residuals.lower, side: below}
	upper := edge{Edges: &block.Upper, residual: &residuals.upper, side: above}

	toLower := s.compare(through, lower)
	if toLower == 0 && c.bound == 0 {
		return true, false // The cone is a single line.
	}
	toUpper := s.compare(through, upper)
	if toLower < 0 && s.compare(above, lower) < 0 || toUpper > 0 && s.compare(below, upper) > 0 {
		return false, true
	}
	if toLower > 0 && s.compare(below, lower) > 0 {
		s.move(lower)
	}
	if toUpper < 0 && s.compare(above, upper) < 0 {
		s.move(upper)
	}
	return toLower >= 0 && toUpper <= 0, false
}

// A line passes a point on one of these sides, at the distance of the bound.
const (
	below   = -1.0
	through = 0.0
	above   = 1.0
)

// edge is the least or the greatest slope of a cone.
type edge struct {
	*simd.Edges
	residual *int16
	side     float64
}

// sight is a point as it is seen from the apex of one cone.
type sight struct {
	apex, point point
	bound       float64
	lane        uint

	slope  float64
	spread float64 // what the bound adds to the slope
	margin float64 // for the rounding in both
}

func (s *sight) estimate() {
	rise := (s.point.value.Float - s.apex.value.Float) + float64(s.point.value.Residual-s.apex.value.Residual)
	perTick := 1 / float64(uint64(s.point.time-s.apex.time))
	s.slope = rise * perTick
	s.spread = s.bound * perTick
	s.margin = (math.Abs(s.slope)+s.spread)*simd.ConeRounding + simd.ConeUnderflow
}

// compare returns the sign of the slope that passes on one side of the point, less that of an edge.
func (s *sight) compare(side float64, e edge) int {
	difference := s.slope + side*s.spread - e.Slope[s.lane]
	if math.Abs(difference) > s.margin+e.Margin[s.lane] {
		return sign(difference)
	}
	if isOpen := e.Margin[s.lane] == 0; isOpen {
		return -sign(e.side)
	}
	touched := point{time: e.Time[s.lane], value: number.Number{Float: e.Value[s.lane], Residual: *e.residual}}
	return compareSlopes(s.apex, target{point: s.point, shift: side * s.bound}, target{point: touched, shift: e.side * s.bound})
}

// move makes an edge pass the point.
func (s *sight) move(e edge) {
	e.Slope[s.lane] = s.slope + e.side*s.spread
	e.Margin[s.lane] = s.margin
	e.Time[s.lane] = s.point.time
	e.Value[s.lane] = s.point.value.Float
	*e.residual = s.point.value.Residual
}
