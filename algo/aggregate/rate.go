package aggregate

import (
	"math"
	"time"
)

func init() {
	register(Function{Name: "rate", PerSecond: true, LooksBeyond: true, filling: withZero, attach: attachRate})
}

func attachRate(r *reducer, to target) {
	// This is a float, since ticks may be so fine that their number in a second does not fit 64 bits.
	ticksPerSecond := float64(time.Second/r.axis.Unit) * math.Pow10(r.axis.Scale)
	followCounter(r, to, func(window *rises) result { return window.rate(ticksPerSecond) })
}

// rate is the increase per second, from the starting point to the latest point. It is null if no time has passed.
func (r *rises) rate(ticksPerSecond float64) result {
	if r.from == r.to {
		return result{}
	}
	sum := r.total()
	return floatResult(sum.dividedBy(float64(uint64(r.to-r.from)) / ticksPerSecond))
}
