package number

// Sum is a compensated sum of floats, as accurate as Neumaier's.
type Sum struct {
	Total float64
	Lost  float64 // what rounding has dropped from Total
}

// Plus returns the sum with v added. It finds the addition's rounding error without a branch, by Knuth's two-sum.
func (s Sum) Plus(v float64) Sum {
	total := s.Total + v
	taken := total - s.Total
	return Sum{Total: total, Lost: s.Lost + ((s.Total - (total - taken)) + (v - taken))}
}

// Merge adds a sum of later values.
func (s Sum) Merge(later Sum) Sum {
	s = s.Plus(later.Total)
	s.Lost += later.Lost
	return s
}

// Value returns the sum.
func (s Sum) Value() float64 {
	if !IsFinite(s.Lost) {
		return s.Total
	}
	return s.Total + s.Lost
}

// Interpolate returns the value that lies done/whole of the way from a to b.
// The float64 conversions keep the compiler from fusing a product with a sum, which would round differently on some processors.
func Interpolate(a, b float64, done, whole uint64) float64 {
	share := float64(done) / float64(whole)
	step := float64((b-a)*float64(done)) / float64(whole)
	switch {
	case a == b || done == 0:
		return a
	case 2*done == whole:
		return float64(a/2) + float64(b/2)
	case IsFinite(step):
		return a + step
	}
	return float64(a*(1-share)) + float64(b*share) // This form cannot overflow where the step does.
}
