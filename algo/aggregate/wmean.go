package aggregate

import (
	"math"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing"
)

func init() { register(Function{Name: "wmean", Weighted: true, attach: attachWmean}) }

// attachWmean gives each target a state of its own, since one column may be weighted by several.
func attachWmean(r *reducer, to target) {
	m := accumulatorOf(r, func(w *workspace) *wmeans { return &wmeans{summaries: summaries[weighted]{workspace: w}} })
	m.readings = append(m.readings, reading[weighted]{state: m.addState(to.column), slot: to.slot, read: (*weighted).mean})
	m.weights = append(m.weights, to.weight)
}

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
	farProducts, farWeights scaled
}

func (w *weighted) add(values, weights []float64) {
	const least, most = 0x1p-900, 0x1p900
	// Locals stay in registers.
	productSum := w.products
	weightSum := w.weights
	for i, value := range values {
		weight := weights[i]
		product := float64(value * weight)
		size := math.Abs(product)
		isUsual := (size > least && size < most || value == 0) && math.Abs(weight) < most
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

func (w *weighted) addUnusual(value, weight float64) {
	if math.IsNaN(value) || math.IsNaN(weight) || weight == 0 {
		return
	}
	w.farProducts = w.farProducts.plus(scaledOf(value).times(scaledOf(weight)))
	w.farWeights = w.farWeights.plus(scaledOf(weight))
}

func (w weighted) Merge(later weighted) weighted {
	return weighted{
		products:    w.products.Merge(later.products),
		weights:     w.weights.Merge(later.weights),
		farProducts: w.farProducts.plus(later.farProducts),
		farWeights:  w.farWeights.plus(later.farWeights),
	}
}

func (w *weighted) mean() result {
	weight := w.weights.Value()
	if w.farProducts.fraction != 0 || w.farWeights.fraction != 0 {
		return w.farProducts.plus(scaledOf(w.products.Value())).over(w.farWeights.plus(scaledOf(weight)))
	}
	if weight == 0 {
		return result{}
	}
	mean := w.products.Value() / weight
	remainder := math.FMA(-mean, w.weights.Total, w.products.Total) + math.FMA(-mean, w.weights.Lost, w.products.Lost)
	if number.IsFinite(remainder) {
		mean += remainder / weight
	}
	return floatResult(mean)
}
