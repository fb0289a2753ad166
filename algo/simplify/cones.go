package simplify

import (
	"math"
	"math/bits"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// slotSet is a set of a beam's anchors, with a bit for each slot.
type slotSet uint16

// first returns the lowest slot in the set, or maxAnchors if the set is empty. rest returns the set without that slot.
func (s slotSet) first() int    { return bits.TrailingZeros32(uint32(s) | 1<<maxAnchors) }
func (s slotSet) rest() slotSet { return s & (s - 1) }
func (s slotSet) count() int    { return bits.OnesCount16(uint16(s)) }

// cones holds one column's cone for each anchor of its beam.
type cones struct {
	bound  float64
	blocks []simd.Cones
	// residuals is nil until the column has had a number that the vector kernel cannot take. The kernel is not used after that.
	residuals *[maxAnchors]coneResiduals
}

// coneResiduals holds the residuals of a cone's three values: that of its apex, and those of the points that set its edges.
type coneResiduals struct{ apex, lower, upper int16 }

// locate returns where a slot's cone lies in the blocks. Here, a lane is one element of a vector.
func locate(slot int) (block, lane uint) {
	return uint(slot) / simd.ConesPerBlock, uint(slot) % simd.ConesPerBlock
}

// prepareFor turns the vector kernel off if it cannot take a value.
// It must be called before the value goes to any other method.
func (c *cones) prepareFor(value number.Number) {
	fitsKernel := value.Residual == 0 && math.Abs(value.Float) <= simd.LargestInCone && c.bound <= simd.LargestInCone
	if !fitsKernel && c.residuals == nil {
		c.residuals = new([maxAnchors]coneResiduals)
	}
}

// makeRoom adds a block if a slot needs one. Blocks are added one by one, since there may be very many series.
func (c *cones) makeRoom(r *reducer, slot int) {
	if slot >= len(c.blocks)*simd.ConesPerBlock {
		c.grow(r)
	}
}

func (c *cones) grow(r *reducer) {
	c.blocks = slices.Concat(c.blocks, make([]simd.Cones, 1))
	r.stateBytes += blockBytes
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

// narrow narrows the live cones with a later point.
// It returns the cones that held the slope to that point, and the cones that are now empty.
func (c *cones) narrow(live slotSet, p point) (holding, empty slotSet) {
	unsure := live
	if c.residuals == nil {
		usedBlocks := (bits.Len16(uint16(live)) + simd.ConesPerBlock - 1) / simd.ConesPerBlock
		missed, emptied, declined := simd.NarrowCones(c.blocks[:usedBlocks], p.time, p.value.Float, c.bound)
		unsure = live & slotSet(declined)
		holding = live &^ unsure &^ slotSet(missed)
		empty = live &^ unsure & slotSet(emptied)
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

// narrowOne is narrow for a single cone. Unlike the vector kernel, it always decides, in exact arithmetic if need be.
func (c *cones) narrowOne(slot int, p point) (holds, isEmpty bool) {
	residuals := &coneResiduals{}
	if c.residuals != nil {
		residuals = &c.residuals[slot]
	}
	index, lane := locate(slot)
	block := &c.blocks[index]
	var s slopeToPoint // It is filled field by field, as a copy of freshly written fields stalls the processor.
	s.bound = c.bound
	s.lane = lane
	s.point.set(p.time, p.value.Float, p.value.Residual)
	s.apex.set(block.Time[lane], block.Value[lane], residuals.apex)
	s.estimate()
	lower := edge{Edges: &block.Lower, residual: &residuals.lower, side: below}
	upper := edge{Edges: &block.Upper, residual: &residuals.upper, side: above}

	// toLower and toUpper say whether the slope to the point is less or greater than each edge.
	toLower := s.compare(through, lower)
	if toLower == 0 && c.bound == 0 {
		return true, false // The cone is a single line.
	}
	toUpper := s.compare(through, upper)
	// The cone is empty if even the top of the point's bound lies below it, or the bottom of the bound lies above it.
	if toLower < 0 && s.compare(above, lower) < 0 || toUpper > 0 && s.compare(below, upper) > 0 {
		return false, true
	}
	if toLower > 0 && s.compare(below, lower) > 0 {
		s.moveEdge(lower)
	}
	if toUpper < 0 && s.compare(above, upper) < 0 {
		s.moveEdge(upper)
	}
	return toLower >= 0 && toUpper <= 0, false
}

// A side says where a line passes a point: the bound below it, through it, or the bound above it.
const (
	below   = -1.0
	through = 0.0
	above   = 1.0
)

// edge is the least or the greatest slope of a cone.
type edge struct {
	*simd.Edges
	residual *int16
	side     float64 // below for the lower edge, and above for the upper
}

// slopeToPoint is the slope from the apex of one cone to a new point. It is estimated in floats.
type slopeToPoint struct {
	apex, point point
	bound       float64
	lane        uint

	slope  float64
	spread float64 // how much the slope changes if the point moves by the bound
	margin float64 // the greatest rounding error of slope and spread together
}

func (s *slopeToPoint) estimate() {
	rise := (s.point.value.Float - s.apex.value.Float) + float64(s.point.value.Residual-s.apex.value.Residual)
	perTick := 1 / float64(uint64(s.point.time-s.apex.time))
	s.slope = rise * perTick
	s.spread = s.bound * perTick
	s.margin = (math.Abs(s.slope)+s.spread)*simd.ConeRounding + simd.ConeUnderflow
}

// compare takes the line from the apex that passes the point on the given side.
// It returns -1, 0 or 1 if that line's slope is less than, equal to or greater than the edge.
func (s *slopeToPoint) compare(side float64, e edge) int {
	difference := s.slope + side*s.spread - e.Slope[s.lane]
	if math.Abs(difference) > s.margin+e.Margin[s.lane] {
		return sign(difference)
	}
	if isUnbounded := e.Margin[s.lane] == 0; isUnbounded {
		return -sign(e.side)
	}
	edgePoint := point{time: e.Time[s.lane], value: number.Number{Float: e.Value[s.lane], Residual: *e.residual}}
	return compareSlopes(s.apex, target{point: s.point, shift: side * s.bound}, target{point: edgePoint, shift: e.side * s.bound})
}

// moveEdge narrows the cone, so that the edge passes the point at the distance of the bound.
func (s *slopeToPoint) moveEdge(e edge) {
	e.Slope[s.lane] = s.slope + e.side*s.spread
	e.Margin[s.lane] = s.margin
	e.Time[s.lane] = s.point.time
	e.Value[s.lane] = s.point.value.Float
	*e.residual = s.point.value.Residual
}
