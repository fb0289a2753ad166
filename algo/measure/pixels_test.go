package measure

import (
	"math"
	"slices"
	"testing"
)

// bresenham is the slow twin of DrawLine. It goes from pixel to pixel.
func bresenham(columns []Ink, at, to Pixel) {
	across := to.X - at.X
	up := to.Y - at.Y
	direction := 1
	if up < 0 {
		up = -up
		direction = -1
	}
	balance := across - up
	columns[at.X] = Dot(at.Y)
	for at != to {
		twice := 2 * balance
		if twice >= -up {
			balance -= up
			at.X++
		}
		if twice <= across {
			balance += across
			at.Y += direction
		}
		columns[at.X] = columns[at.X].Join(Dot(at.Y))
	}
}

func TestLinesAreThoseOfBresenham(t *testing.T) {
	const side = 90
	from := Pixel{X: 3, Y: side / 2}
	for x := from.X; x < side; x++ {
		for y := range side {
			got, want := make([]Ink, side), make([]Ink, side)
			DrawLine(got, from, Pixel{X: x, Y: y})
			bresenham(want, from, Pixel{X: x, Y: y})
			if !slices.Equal(got, want) {
				t.Fatalf("to %d, %d:\n got %v\nwant %v", x, y, got, want)
			}
		}
	}
}

func TestRowsSpanTheWidestAndTheNarrowestRange(t *testing.T) {
	for _, r := range []Raster{{Height: 9, Low: -math.MaxFloat64, High: math.MaxFloat64}, {Height: 9, High: 5e-324}} {
		if r.Row(r.Low) != 0 || r.Row(r.High) != 8 {
			t.Errorf("%+v has the rows %d to %d", r, r.Row(r.Low), r.Row(r.High))
		}
	}
}
