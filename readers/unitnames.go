package readers

import "slices"

// fileWithUnits is a file whose dropped unit rows may name the units of its columns.
type fileWithUnits interface {
	Units() []string
}

// UnitsOf returns the units that dropped unit rows give a column. There are several if the files disagree.
func (t *Table) UnitsOf(column int) []string {
	var units []string
	for _, p := range t.parts {
		file, mayHaveUnits := p.file.(fileWithUnits)
		if !mayHaveUnits {
			continue
		}
		own := p.binding.columns[column]
		if names := file.Units(); own >= 0 && own < len(names) && names[own] != "" && !slices.Contains(units, names[own]) {
			units = append(units, names[own])
		}
	}
	return units
}
