package csv

import (
	"slices"
	"strings"
)

// These are what each clue adds to the score of a row that may be the header.
const (
	timeNameWeight      = 4    // the row calls a column of numbers or times "time", or the like
	emptyNamesWeight    = -4   // if all its cells are empty; fewer count in proportion
	unitWeight          = -0.5 // a cell looks like a unit
	duplicateNameWeight = -2
	typedCellWeight     = -1 // a cell is a number or a time
	dirtyDataWeight     = -5 // the row's cell in the first typed column is a number or a time
	shortRowWeight      = -1
	titleWeight         = -3 // only the first of several cells is filled
	commentWeight       = -6
	blankBelowWeight    = -2    // a blank line stands between the row and the data
	detailsBelowWeight  = -0.75 // a row that is neither units nor a comment stands between the row and the data
)

var (
	timeNames = strings.Fields("time timestamp ts datetime date _time t x x-axis")
	unitNames = strings.Fields("s sec second seconds ms us µs ns min h v mv volt volts a ma w kw kwh hz khz degc degf °c °f " +
		"k % pa hpa kpa bar m mm cm km m/s km/h g kg rpm rn smp avg unit units")
)

// bestHeader returns the index of the row above the data that scores highest, or noRow if none may be the header.
// A tie goes to the earlier row.
func (b body) bestHeader(above []row) int {
	best := noRow
	bestScore := 0.0
	for i, r := range above {
		below := above[i+1:]
		if !b.mayBeHeader(r, below) {
			continue
		}
		score := b.nameScore(r) + b.shapeScore(r) + b.placeScore(below)
		if best == noRow || score > bestScore {
			best = i
			bestScore = score
		}
	}
	return best
}

// mayBeHeader reports whether a row has the width of a header. below is the rows between it and the data.
// A comment qualifies only if it stands right above the data and has exactly its width, as in the files of NumPy.
func (b body) mayBeHeader(r row, below []row) bool {
	if r.isCommentedOut() {
		return len(below) == 0 && r.cells == b.width
	}
	return b.fits(r)
}

// nameScore says how much a row's cells read like the names of columns.
func (b body) nameScore(r row) float64 {
	var hasTimeName, hasUnit, hasDuplicate bool
	empty := 0
	seen := map[string]bool{}
	for column, text := range r.texts[:min(len(r.texts), b.width)] {
		name := strings.ToLower(string(text))
		if name == "" {
			empty++
			continue
		}
		hasTimeName = hasTimeName || b.kind(column).isTyped() && slices.Contains(timeNames, name)
		hasUnit = hasUnit || looksLikeUnit(name)
		hasDuplicate = hasDuplicate || seen[name]
		seen[name] = true
	}
	return emptyNamesWeight*float64(empty)/float64(b.width) +
		weigh(hasTimeName && !r.isDetail(), timeNameWeight) +
		weigh(hasUnit, unitWeight) +
		weigh(hasDuplicate, duplicateNameWeight)
}

// looksLikeUnit reports whether a name is in brackets or is a known unit. Single letters do not count: they may well be names.
func looksLikeUnit(name string) bool {
	isBracketed := name[0] == '[' || name[0] == '('
	return isBracketed || len(name) > 1 && slices.Contains(unitNames, name)
}

// shapeScore counts against a row whose cells make it look like data, a title or a comment.
func (b body) shapeScore(r row) float64 {
	return weigh(r.typed > 0, typedCellWeight) +
		weigh(r.kind(b.firstTyped).isTyped(), dirtyDataWeight) +
		weigh(r.cells < b.width, shortRowWeight) +
		weigh(r.filled == 1 && b.width > 1, titleWeight) +
		weigh(r.isCommentedOut(), commentWeight)
}

// placeScore counts against a row for the lines that stand between it and the data.
func (b body) placeScore(below []row) float64 {
	hasBlank := slices.ContainsFunc(below, func(r row) bool { return r.afterBlank })
	hasDetails := slices.ContainsFunc(below, func(r row) bool { return !r.comment && (r.typed > 0 || !b.fits(r)) })
	return weigh(hasBlank, blankBelowWeight) + weigh(hasDetails, detailsBelowWeight)
}

func weigh(found bool, weight float64) float64 {
	if found {
		return weight
	}
	return 0
}
