package picture

import (
	"math"
	"slices"

	"tsthin/algo/measure"
	"tsthin/internal/table"
)

// drawing is a line through the finite candidates of a column, from which vertices can be removed.
// A removed vertex keeps its index. The vertices that are left form a doubly linked list.
type drawing struct {
	coordinates []coordinates // for each vertex
	vertices    []vertex
	count       int           // how many vertices are left
	originalInk []measure.Ink // for each pixel column: what the line inked before any vertex was removed
}

// coordinates is where a vertex lies: its time since the first candidate, and its height as a share of the chart's height.
type coordinates struct{ time, height float64 }

type vertex struct {
	pixel          measure.Pixel
	previous, next int32 // the neighbours that are left, or none
	isProtected    bool
	isRemoved      bool
}

// none stands for an index where there is none.
const none = -1

// draw resets the drawing to a line through the finite points. isProtected has an entry for each point, finite or not.
func (d *drawing) draw(f *frame, points []candidate, isProtected []bool) {
	raster := measure.Raster{Width: f.width, Height: f.height, Low: math.Inf(1), High: math.Inf(-1)}
	for _, point := range points {
		if isFinite(point) {
			raster.Low = min(raster.Low, point.value.Float)
			raster.High = max(raster.High, point.value.Float)
		}
	}
	d.coordinates = slices.Grow(d.coordinates[:0], len(points))
	d.vertices = slices.Grow(d.vertices[:0], len(points))
	d.originalInk = table.Resize(d.originalInk, f.width)
	clear(d.originalInk)
	for i, point := range points {
		if !isFinite(point) {
			continue
		}
		index := int32(len(d.vertices))
		pixel := measure.Pixel{X: f.windowOf(f.width, point.time), Y: raster.Row(point.value.Float)}
		if index > 0 {
			d.vertices[index-1].next = index
			measure.DrawLine(d.originalInk, d.vertices[index-1].pixel, pixel)
		}
		d.vertices = append(d.vertices, vertex{pixel: pixel, previous: index - 1, next: none, isProtected: isProtected[i]})
		elapsed := uint64(point.time - points[0].time)
		d.coordinates = append(d.coordinates, coordinates{time: float64(elapsed), height: raster.Share(point.value.Float)})
	}
	d.count = len(d.vertices)
}

// segments yields each vertex that is left, with the next one.
func (d *drawing) segments(yield func(from, to int32) bool) {
	for from := int32(0); d.vertices[from].next != none; from = d.vertices[from].next {
		if !yield(from, d.vertices[from].next) {
			return
		}
	}
}

// remove takes a vertex out of the line, and joins its neighbours. It must have two.
func (d *drawing) remove(i int32) {
	v := &d.vertices[i]
	v.isRemoved = true
	d.count--
	d.vertices[v.previous].next = v.next
	d.vertices[v.next].previous = v.previous
}

// restore puts a removed vertex between two neighbours.
func (d *drawing) restore(i, previous, next int32) {
	v := &d.vertices[i]
	v.isRemoved = false
	d.count++
	v.previous = previous
	v.next = next
	d.vertices[previous].next = i
	d.vertices[next].previous = i
}

// farthest returns the vertex between two others that lies farthest above or below a straight line through them,
// and its distance as a share of the height. Removed vertices count too.
func (d *drawing) farthest(from, to int32) (index int32, distance float64) {
	a, b := d.coordinates[from], d.coordinates[to]
	slope := 0.0
	if b.time > a.time {
		slope = (b.height - a.height) / (b.time - a.time)
	}
	index = (from + to) / 2
	for i, p := range d.coordinates[from+1 : to] {
		// The conversion keeps the compiler from fusing the product into the difference.
		if offset := math.Abs(p.height - a.height - float64(slope*(p.time-a.time))); offset > distance {
			index = from + 1 + int32(i)
			distance = offset
		}
	}
	return index, distance
}

// addedLoss returns how much the loss would grow if a vertex were removed. The vertex must have two neighbours.
// The result may be negative.
func (d *drawing) addedLoss(i int32) int {
	v := &d.vertices[i]
	a := d.vertices[v.previous].pixel
	p := v.pixel
	b := d.vertices[v.next].pixel
	added := 0
	for x := a.X; x <= b.X; x++ {
		var inkWith measure.Ink
		if x <= p.X {
			inkWith = measure.LineInk(a, p, x)
		}
		if x >= p.X {
			inkWith = inkWith.Join(measure.LineInk(p, b, x))
		}
		inkWithout := measure.LineInk(a, b, x)
		if inkWith == inkWithout {
			continue
		}
		// In the two outermost pixel columns, other segments may add ink too.
		if x == a.X || x == b.X {
			otherInk := d.inkBeside(v, x, inkWith.Join(inkWithout))
			inkWith = otherInk.Join(inkWith)
			inkWithout = otherInk.Join(inkWithout)
		}
		added += d.loss(x, inkWithout) - d.loss(x, inkWith)
	}
	return added
}

// inkBeside returns what the line inks in pixel column x, apart from the two segments that meet at v.
// It stops early once the result covers enough.
// It also stops after maxSteps, since a pixel column may hold any number of vertices.
func (d *drawing) inkBeside(v *vertex, x int, enough measure.Ink) measure.Ink {
	var ink measure.Ink
	left, right := &d.vertices[v.previous], &d.vertices[v.next]
	const maxSteps = 64
	for step := 0; step < maxSteps && ink.Join(enough) != ink; step++ {
		goesLeft := left.pixel.X == x && left.previous != none
		goesRight := right.pixel.X == x && right.next != none
		if !goesLeft && !goesRight {
			break
		}
		if goesLeft {
			outer := &d.vertices[left.previous]
			ink = ink.Join(measure.LineInk(outer.pixel, left.pixel, x))
			left = outer
		}
		if goesRight {
			outer := &d.vertices[right.next]
			ink = ink.Join(measure.LineInk(right.pixel, outer.pixel, x))
			right = outer
		}
	}
	return ink
}

// loss returns how far the top of the ink lies from the top of the original in pixel column x, plus the same for the bottom.
func (d *drawing) loss(x int, ink measure.Ink) int {
	originalInk := d.originalInk[x]
	return max(ink.From-originalInk.From, originalInk.From-ink.From) + max(ink.To-originalInk.To, originalInk.To-ink.To)
}
