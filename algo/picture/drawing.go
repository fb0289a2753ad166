package picture

import (
	"math"
	"slices"

	"tsthin/algo/measure"
	"tsthin/internal/table"
)

// drawing is a line through the finite candidates of a column, from which vertices can be removed.
type drawing struct {
	places   []place
	vertices []vertex
	count    int           // of the vertices that are left
	original []measure.Ink // for each pixel column: what the line inked before any vertex was removed
}

// place is where a vertex lies: its time since the first one, and its share of the picture's height.
type place struct{ time, share float64 }

type vertex struct {
	pixel          measure.Pixel
	previous, next int32 // the neighbours that are left, or none
	isProtected    bool
	isRemoved      bool
}

const none = -1

// draw starts anew with the finite ones of some points.
func (d *drawing) draw(f *frame, points []candidate, isProtected []bool) {
	raster := measure.Raster{Width: f.width, Height: f.height, Low: math.Inf(1), High: math.Inf(-1)}
	for _, point := range points {
		if isFinite(point) {
			raster.Low = min(raster.Low, point.value.Float)
			raster.High = max(raster.High, point.value.Float)
		}
	}
	d.places = slices.Grow(d.places[:0], len(points))
	d.vertices = slices.Grow(d.vertices[:0], len(points))
	d.original = table.Resize(d.original, f.width)
	clear(d.original)
	for i, point := range points {
		if !isFinite(point) {
			continue
		}
		index := int32(len(d.vertices))
		pixel := measure.Pixel{X: f.columnOf(f.width, point.time), Y: raster.Row(point.value.Float)}
		if index > 0 {
			d.vertices[index-1].next = index
			measure.DrawLine(d.original, d.vertices[index-1].pixel, pixel)
		}
		d.vertices = append(d.vertices, vertex{pixel: pixel, previous: index - 1, next: none, isProtected: isProtected[i]})
		elapsed := uint64(point.time - points[0].time)
		d.places = append(d.places, place{time: float64(elapsed), share: raster.Share(point.value.Float)})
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

// remove joins the neighbours of a vertex, which must have two.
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
	a, b := d.places[from], d.places[to]
	slope := 0.0
	if b.time > a.time {
		slope = (b.share - a.share) / (b.time - a.time)
	}
	index = (from + to) / 2
	for i, p := range d.places[from+1 : to] {
		// The conversion keeps the compiler from fusing the product into the difference.
		if off := math.Abs(p.share - a.share - float64(slope*(p.time-a.time))); off > distance {
			index = from + 1 + int32(i)
			distance = off
		}
	}
	return index, distance
}

// addedLoss returns how many more pixels would be wrong without a vertex, which must have two neighbours. It may be negative.
func (d *drawing) addedLoss(i int32) int {
	v := &d.vertices[i]
	a := d.vertices[v.previous].pixel
	p := v.pixel
	b := d.vertices[v.next].pixel
	added := 0
	for x := a.X; x <= b.X; x++ {
		var with measure.Ink
		if x <= p.X {
			with = measure.LineInk(a, p, x)
		}
		if x >= p.X {
			with = with.Join(measure.LineInk(p, b, x))
		}
		without := measure.LineInk(a, b, x)
		if with == without {
			continue
		}
		if x == a.X || x == b.X {
			rest := d.inkBeside(v, x, with.Join(without))
			with = rest.Join(with)
			without = rest.Join(without)
		}
		added += d.loss(x, without) - d.loss(x, with)
	}
	return added
}

// inkBeside returns what the line inks in a pixel column before a vertex's previous one and after its next one.
// It stops looking once that covers some ink, or after a while, since a column may hold any number of vertices.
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

// loss is how far the top of some ink lies from that of the original in a pixel column, plus the same for the bottom.
func (d *drawing) loss(x int, ink measure.Ink) int {
	original := d.original[x]
	return max(ink.From-original.From, original.From-ink.From) + max(ink.To-original.To, original.To-ink.To)
}
