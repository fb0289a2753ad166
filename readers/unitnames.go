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
		fileColumn := p.binding.columns[column]
		fileUnits := file.Units()
		if fileColumn < 0 || fileColumn >= len(fileUnits) {
			continue
		}
		if unit := fileUnits[fileColumn]; unit != "" && !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}
