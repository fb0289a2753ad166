package measure

import "math"

// stepBits is how many bits of a step, after its leading one, choose its bin. Steps in one bin are within 1% of each other.
const stepBits = 7

// stepHistogram counts the steps between times in fixed memory, closely enough to tell their median.
type stepHistogram struct {
	bins [64 << stepBits]stepBin
}

type stepBin struct {
	count uint64
	least uint64 // the shortest step in the bin
}

func (b *stepBin) add(step, count uint64) {
	if count > 0 && (b.count == 0 || step < b.least) {
		b.least = step
	}
	b.count += count
}

// add counts a step, which must be above zero, so many times.
func (h *stepHistogram) add(step, count uint64) {
	// The top bits of a float are its exponent and the leading bits of its fraction.
	const fractionBits, exponentBias = 52, 1023
	bin := math.Float64bits(float64(step))>>(fractionBits-stepBits) - exponentBias<<stepBits
	// The longest steps round up to 2^64, which is past the last bin.
	h.bins[min(bin, uint64(len(h.bins)-1))].add(step, count)
}

func (h *stepHistogram) merge(other *stepHistogram) {
	for i, bin := range &other.bins {
		h.bins[i].add(bin.least, bin.count)
	}
}

// median returns the shortest step in the bin of the median, or zero if there is no step.
func (h *stepHistogram) median() uint64 {
	var total uint64
	for _, bin := range &h.bins {
		total += bin.count
	}
	var soFar uint64
	for _, bin := range &h.bins {
		soFar += bin.count
		if bin.count > 0 && 2*soFar >= total {
			return bin.least
		}
	}
	return 0
}
