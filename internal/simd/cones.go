package simd

import "math"

// ConesPerBlock is how many cones are narrowed at once.
const ConesPerBlock = 4

// These constants bound the rounding error of a cone's slopes. Let slope lead from the apex to a point, and let spread be
// the error bound divided by the time between the two. Computed in floats, slope and slope ± spread are
// off by less than (|slope| + spread) * ConeRounding + ConeUnderflow.
const (
	ConeRounding  = 0x1p-49
	ConeUnderflow = 0x1p-1000
)

// LargestInCone is the greatest magnitude of a value or a bound that NarrowCones takes. Nothing overflows below it.
const LargestInCone = 0x1p1000

// Cones is a block of cones, with an element of each array for each cone. A cone starts at a point, its apex (Time, Value).
// It holds the lines from the apex that pass within an error bound of all later points so far.
// Their slopes lie between those of its Lower and Upper edge.
type Cones struct {
	Time         [ConesPerBlock]int64
	Value        [ConesPerBlock]float64
	Lower, Upper Edges
}

// Edges is the least or the greatest slope of each cone in a block.
type Edges struct {
	Slope  [ConesPerBlock]float64 // infinite at first
	Margin [ConesPerBlock]float64 // the greatest possible rounding error of Slope; zero at first
	// Time and Value are the point that last narrowed the edge. The edge passes that point at the distance of the bound.
	Time  [ConesPerBlock]int64
	Value [ConesPerBlock]float64
}

// narrowConesPortable is the twin of the kernel. The float64 conversions keep the compiler from
// fusing a product with a sum, which would round differently on some processors.
func narrowConesPortable(blocks []Cones, time int64, value, bound float64) (missed, emptied, declined uint64) {
	for i := range len(blocks) * ConesPerBlock {
		block := &blocks[i/ConesPerBlock]
		lane := i % ConesPerBlock
		perTick := 1 / float64(uint64(time-block.Time[lane]))
		slope := float64((value - block.Value[lane]) * perTick)
		spread := float64(bound * perTick)
		margin := float64((math.Abs(slope)+spread)*ConeRounding) + ConeUnderflow
		overLower := slope - block.Lower.Slope[lane]
		underUpper := block.Upper.Slope[lane] - slope
		isLowerClear := isClear(overLower, spread, margin+block.Lower.Margin[lane])
		isUpperClear := isClear(underUpper, spread, margin+block.Upper.Margin[lane])
		if !isLowerClear || !isUpperClear {
			declined |= 1 << i
			continue
		}
		if overLower < 0 || underUpper < 0 {
			missed |= 1 << i
		}
		if overLower+spread < 0 || underUpper+spread < 0 {
			emptied |= 1 << i
		}
		if overLower > spread {
			block.Lower.set(lane, slope-spread, margin, time, value)
		}
		if underUpper > spread {
			block.Upper.set(lane, slope+spread, margin, time, value)
		}
	}
	return missed, emptied, declined
}

// isClear reports whether a slope's distance from an edge differs from 0, spread and -spread by more than the margin.
// If so, rounding cannot have changed how it compares with them.
func isClear(distance, spread, margin float64) bool {
	return math.Abs(distance) > margin && math.Abs(math.Abs(distance)-spread) > margin
}

func (e *Edges) set(lane int, slope, margin float64, time int64, value float64) {
	e.Slope[lane] = slope
	e.Margin[lane] = margin
	e.Time[lane] = time
	e.Value[lane] = value
}
