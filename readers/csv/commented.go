package csv

import (
	"slices"
	"strings"
)

// moreUnitNames count as units only where two comments compete to be the header. Elsewhere they are as likely to be names.
var moreUnitNames = strings.Fields("- -- yr mo dy hr mn deg degt c f ft nmi kt kts mph mb mbar psi psu ppm ppb db dbm mhz mib")

// dropLoneHashes is for columns aligned by blanks, where the # of a header such as "# t v" becomes a cell of its own.
// It removes that cell from each comment that then has the width of the body.
func (b body) dropLoneHashes(rows []row) {
	for i := range rows {
		r := &rows[i]
		if r.startsWithLoneHash() && r.cells == b.width+1 && r.typed == 0 {
			r.texts = r.texts[1:]
			r.kinds = r.kinds[1:]
			r.cells--
			r.filled--
		}
	}
}

// markRemarks is for columns aligned by blanks, where a sentence such as "# made by hand" splits into cells as a header does.
// It marks such a comment as a remark if it differs from the body in width, or if it stands above a remark and names no time.
func (b body) markRemarks(rows []row) {
	isAboveRemark := false
	for i := len(rows) - 1; i >= 0; i-- {
		r := &rows[i]
		r.remark = r.startsWithLoneHash() && (r.cells != b.width || isAboveRemark && !b.namesTime(*r))
		isAboveRemark = r.remark
	}
}

// commentedHeader finds a header among the comments right above the data: the last one, or the one above a row of units.
func (s headerSearch) commentedHeader() (placement, bool) {
	data := s.afterComments()
	isWideComment := func(i int) bool { return i >= 0 && s.rows[i].isCommentedOut() && s.rows[i].cells == s.body.width }
	if !isWideComment(data-1) || !s.body.isMostlyData(s.rows[data]) {
		return placement{}, false
	}
	if isWideComment(data-2) && s.body.givesUnitsOf(s.rows[data-1], s.rows[data-2]) {
		return placement{header: data - 2, data: data}, true
	}
	return placement{header: data - 1, data: data}, true
}

// isMostlyData reports whether a row is data, allowing for words that stand for missing readings.
// Such words must not outnumber the typed cells, nor stand in the first typed column.
func (b body) isMostlyData(r row) bool {
	misplaced := 0
	for column, kind := range r.kinds {
		if kind == Word && b.kind(column).isTyped() {
			misplaced++
		}
	}
	return b.fits(r) && r.kind(b.firstTyped).isTyped() && misplaced <= r.typed
}

// givesUnitsOf reports whether the lower of two comments holds the units of the upper, rather than the names.
func (b body) givesUnitsOf(lower, upper row) bool {
	if lower.afterBlank || upper.typed > 0 || lower.typed > 0 || b.namesTime(lower) {
		return false
	}
	units := countUnits(lower)
	return b.namesTime(upper) || 2*units > lower.cells && units > countUnits(upper)
}

// namesTime reports whether a row, or a comment, calls a column of numbers or times "time", or the like.
func (b body) namesTime(r row) bool {
	if r.isDetail() {
		return false
	}
	for column := range r.texts {
		if b.kind(column).isTyped() && slices.Contains(timeNames, strings.ToLower(r.uncommented(column))) {
			return true
		}
	}
	return false
}

// countUnits counts the cells of a row that are empty or look like units.
func countUnits(r row) int {
	count := 0
	for column := range r.texts {
		name := strings.ToLower(r.uncommented(column))
		isListed := slices.Contains(unitNames, name) || slices.Contains(moreUnitNames, name)
		if name == "" || isListed || looksLikeUnit(name) || strings.ContainsAny(name, "/°") {
			count++
		}
	}
	return count
}

// uncommented returns the text of a cell, without the # that makes its row a comment.
func (r row) uncommented(column int) string {
	if column == 0 && r.comment {
		return strings.TrimLeft(string(r.firstText()), "# ")
	}
	return string(r.texts[column])
}
