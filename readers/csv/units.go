package csv

import "strings"

// Units returns each column's unit, as the dropped unit rows give it, or "" for none. It returns nil if there are no unit rows.
func (f *File) Units() []string { return f.unitNames }

// unitNamesOf joins each column's cells in the unit rows.
func unitNamesOf(rows []row, columns int) []string {
	if len(rows) == 0 {
		return nil
	}
	names := make([]string, columns)
	for column := range names {
		var parts []string
		for _, r := range rows {
			if kind := r.kind(column); kind == Word {
				parts = append(parts, withoutBrackets(r.uncommented(column)))
			}
		}
		names[column] = strings.Join(parts, ", ")
	}
	return names
}

// withoutBrackets turns [m/s] and (m/s) into m/s, and leaves (m)/(s) alone.
func withoutBrackets(unit string) string {
	for _, pair := range []string{"[]", "()"} {
		inner, opens := strings.CutPrefix(unit, pair[:1])
		inner, closes := strings.CutSuffix(inner, pair[1:])
		if opens && closes && !strings.ContainsAny(inner, pair) {
			return inner
		}
	}
	return unit
}
