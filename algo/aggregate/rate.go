package aggregate

import (
	"math"
	"time"
)

func init() {
	register(Function{Name: "rate", PerSecond: true, LooksBeyond: true, filling: withZero, attach: attachRate})
}

func attachRate(r *reducer, to target) {
	// Ticks may be so fine that those of a second do not fit 64 bits.
	ticksPerSecond := float64(time.Second/r.axis.Unit) * math.Pow10(r.axis.Scale)
	followCounter(r, to, func(window *rises) result { return window.rate(ticksPerSecond) })
}

// rate is the increase per second, over the time that the rises took. It is null if they took none.
func (r *rises) rate(ticksPerSecond float64) result {
	if r.from == r.to {
		return result{}
	}
	sum := r.total()
	return floatResult(sum.dividedBy(float64(uint64(r.to-r.from)) / ticksPerSecond))
}
