package infer

import (
	"cmp"
	"context"
	"math"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

const (
	// maxTicks is a little less than what 64 bits hold.
	maxTicks = 9.2e18
	// defaultPlaces is how many decimal places a time keeps, unless it is an epoch count.
	defaultPlaces = 9
	// growthRoom is the factor by which times may grow before a scale finer than defaultPlaces no longer fits a tick.
	growthRoom = 1000
	// tinyStep is the step between times below which they keep more than defaultPlaces.
	tinyStep = 1e-6
	// livePlaces is how many places whole numbers below maxLiveTime keep under --stream.
	livePlaces  = 6
	maxLiveTime = 1e9
)

// inferTicks settles the unit of numeric time, and how many decimal places its ticks keep.
func (in *inference) inferTicks(ctx context.Context, column int) error {
	times, err := in.probeTimes(ctx, column)
	if err != nil {
		return err
	}
	axis := &in.schema.Axis
	epochUnit := timestamp.EpochUnit(times.first)
	if in.schema.Columns[column].Unit != "" && epochUnit != axis.Unit {
		epochUnit = 0 // The cells state another unit than the one in which they would be epoch counts.
	}
	isEpoch := epochUnit != 0
	axis.Unit = cmp.Or(axis.Unit, epochUnit)
	in.schema.Columns[column].Epochs = isEpoch
	if in.profiles[column].cells == 0 {
		axis.Unit = cmp.Or(axis.Unit, time.Nanosecond) // There are no times. With a unit, no duration in a flag is refused.
	}
	usualPlaces := defaultPlaces
	if isEpoch && epochUnit == axis.Unit {
		usualPlaces = timestamp.PlacesOfNanosecond(epochUnit)
	}
	hasDecimals := times.hasDecimals || in.learned.timeHasDecimals
	largest := max(times.largest, in.learned.largestTime)
	hasTinySteps := times.leastStep > 0 && times.leastStep < tinyStep

	// Whole numbers get no places, since the job can start over if 0 is followed by 0.5. Under --stream it cannot.
	switch {
	case hasDecimals && hasTinySteps && usualPlaces == defaultPlaces:
		axis.Scale = max(usualPlaces, placesThatFit(growthRoom*largest))
	case hasDecimals, in.input.IsLive && isEpoch:
		axis.Scale = usualPlaces
	case in.input.IsLive && largest < maxLiveTime:
		axis.Scale = livePlaces
	}
	for _, flag := range in.flags.TimeFlags {
		axis.Scale = max(axis.Scale, axis.PlacesFor(flag))
	}
	axis.Scale = min(axis.Scale, placesThatFit(largest))
	if axis.Unit != 0 {
		axis.Scale = min(axis.Scale, defaultPlaces+timestamp.PlacesOfNanosecond(axis.Unit))
	}
	in.schema.Time.Rounds = axis.Scale >= usualPlaces && (hasDecimals || isEpoch)
	in.schema.Time.MayRefine = !hasDecimals
	if axis.Unit == 0 {
		in.schema.Time.Advice, err = in.numbersAdvice(ctx, column)
	}
	return err
}

// placesThatFit returns the most decimal places with which a number still fits a tick.
func placesThatFit(largest float64) int {
	places := 0
	for places < timestamp.MaxScale && largest*math.Pow10(places+1) < maxTicks {
		places++
	}
	return places
}

// numericTimes sums up the times of the probe.
type numericTimes struct {
	count       int
	first, last float64
	largest     float64 // in magnitude
	leastStep   float64 // between neighbours that differ; zero if none do
	hasDecimals bool
}

func (in *inference) probeTimes(ctx context.Context, column int) (numericTimes, error) {
	var times numericTimes
	var plain []byte
	err := in.input.Sample.Probe(ctx, []int{column}, func(block Block, row int) {
		cell, power, hasUnit := in.schema.BareTime(block.Cell(column, row))
		var isNumber bool
		plain, isNumber = PlainNumber(plain[:0], cell, in.schema.markOf(block, column))
		if hasUnit && isNumber && !in.schema.Nulls.IsMissing(plain) {
			times.add(Shift(plain, power))
		}
	})
	return times, err
}

func (t *numericTimes) add(plain []byte) {
	parsed, _ := number.Parse(plain)
	value := parsed.Float
	// A time that is NaN or beyond 64 bits is bad at any scale, so it must not decide the scale of the others.
	if math.IsNaN(value) || math.Abs(value) > math.MaxInt64 {
		return
	}
	step := math.Abs(value - t.last)
	switch {
	case t.count == 0:
		t.first = value
	case step > 0 && (t.leastStep == 0 || step < t.leastStep):
		t.leastStep = step
	}
	t.count++
	t.last = value
	t.largest = max(t.largest, math.Abs(value))
	t.hasDecimals = t.hasDecimals || number.Places(plain) > 0
}
