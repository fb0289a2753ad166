package aggregate

import (
	"math"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing"
)

func init() { register(Function{Name: "wmean", Weighted: true, attach: attachWmean}) }

// attachWmean gives each target a state of its own, since two targets may weight the same column differently.
func attachWmean(r *reducer, to target) {
	m := accumulatorOf(r, func(w *workspace) *wmeans { return &wmeans{summaries: summaries[weighted]{workspace: w}} })
	m.readings = append(m.readings, reading[weighted]{state: m.addState(to.column), slot: to.slot, read: (*weighted).mean})
	m.weights = append(m.weights, to.weight)
}

// wmeans is the accumulator of wmean.
type wmeans struct {
	summaries[weighted]
	readings []reading[weighted]
	weights  []algo.Column // by state
}

func (m *wmeans) add(rows *table.Rows, paneRows windowing.PaneRows) {
	states := m.ofPane(paneRows.Series, paneRows.PaneStart)
	for i := range states {
		weights := rows.Numbers[m.weights[i].Index].Floats[paneRows.Lo:paneRows.Hi]
		states[i].add(m.cells(i, rows, paneRows).floats(), weights)
	}
}

func (m *wmeans) close(row *windowRow) { readInto(row, m.readings, m.ofWindow(row.window)) }

// weighted is the two sums of a weighted mean. They keep what rounding loses, so the mean of equal values is that value.
type weighted struct {
	products, weights number.Sum
	// The rows that would overflow those sums, or vanish in them, are summed apart.
	unusualProducts, unusualWeights scaled
}

func (w *weighted) add(values, weights []float64) {
	const minUsual, maxUsual = 0x1p-900, 0x1p900
	// Locals stay in registers.
	productSum := w.products
	weightSum := w.weights
	for i, value := range values {
		weight := weights[i]
		product := float64(value * weight)
		size := math.Abs(product)
		isUsual := (size > minUsual && size < maxUsual || value == 0) && math.Abs(weight) < maxUsual
		if !isUsual {
			w.addUnusual(value, weight)
			continue
		}
		productSum = productSum.Plus(product)
		productSum.Lost += math.FMA(value, weight, -product)
		weightSum = weightSum.Plus(weight)
	}
	w.products = productSum
	w.weights = weightSum
}

// addUnusual takes a row that lacks a value or a weight, or whose product or weight is extremely large or small.
func (w *weighted) addUnusual(value, weight float64) {
	if math.IsNaN(value) || math.IsNaN(weight) || weight == 0 {
		return
	}
	w.unusualProducts = w.unusualProducts.plus(scaledOf(value).times(scaledOf(weight)))
	w.unusualWeights = w.unusualWeights.plus(scaledOf(weight))
}

func (w weighted) Merge(later weighted) weighted {
	return weighted{
		products:        w.products.Merge(later.products),
		weights:         w.weights.Merge(later.weights),
		unusualProducts: w.unusualProducts.plus(later.unusualProducts),
		unusualWeights:  w.unusualWeights.plus(later.unusualWeights),
	}
}

func (w *weighted) mean() result {
	weight := w.weights.Value()
	if w.unusualProducts.fraction != 0 || w.unusualWeights.fraction != 0 {
		return w.unusualProducts.plus(scaledOf(w.products.Value())).dividedBy(w.unusualWeights.plus(scaledOf(weight)))
	}
	if weight == 0 {
		return result{}
	}
	mean := w.products.Value() / weight
	// The remainder of the division corrects the last digit of the mean.
	remainder := math.FMA(-mean, w.weights.Total, w.products.Total) + math.FMA(-mean, w.weights.Lost, w.products.Lost)
	if number.IsFinite(remainder) {
		mean += remainder / weight
	}
	return floatResult(mean)
}
