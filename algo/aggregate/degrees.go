package aggregate

import "math"

// This file replaces the trigonometry of package math, whose last bits differ on processors that fuse a product with a sum.
// Package math also takes radians, in which a right angle is not exact.

const radiansPerDegree = math.Pi / 180

// These are the Taylor series of sin(x)/x and cos(x) in x², the highest power first. They suffice up to 45 degrees.
var (
	sineSeries = [...]float64{
		1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
		1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1,
	}
	cosineSeries = [len(sineSeries)]float64{
		1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800,
		1.0 / 40320, -1.0 / 720, 1.0 / 24, -1.0 / 2, 1,
	}
)

// sinCos returns the sine and the cosine of an angle of at most a few turns.
// It splits the angle into whole quarter turns and a rest of at most 45 degrees, for which it sums the series.
func sinCos(degrees float64) (sine, cosine float64) {
	quarters := math.RoundToEven(degrees / 90)
	x := float64((degrees - float64(quarters*90)) * radiansPerDegree)
	square := float64(x * x)
	for i := range sineSeries {
		sine = float64(sine*square) + sineSeries[i]
		cosine = float64(cosine*square) + cosineSeries[i]
	}
	sine = float64(sine * x)
	switch int(quarters) & 3 {
	case 1:
		return cosine, -sine
	case 2:
		return -sine, -cosine
	case 3:
		return -cosine, sine
	}
	return sine, cosine
}

// atan2Degrees returns the angle of the vector (x, y), from -135 to 225 degrees. The vector must not be zero.
// The first guess is the nearest axis. Each step adds the tangent of the remaining error, which triples the correct digits.
func atan2Degrees(y, x float64) float64 {
	degrees := 0.0
	switch {
	case math.Abs(y) > math.Abs(x):
		degrees = math.Copysign(90, y)
	case x < 0:
		degrees = 180
	}
	for range 5 {
		sine, cosine := sinCos(degrees)
		across := float64(y*cosine) - float64(x*sine)
		along := float64(x*cosine) + float64(y*sine)
		degrees += across / along / radiansPerDegree
	}
	return degrees
}
