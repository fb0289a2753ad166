package csv

import (
	"bytes"
	"slices"

	"tsthin/readers/internal/source"
)

// preamble is all that stands above the data. It never changes, and files that start alike share it.
type preamble struct {
	schema     *schema
	text       []byte
	lines      int64
	headerLine int64    // from 1; of the first row if there is no header
	dropped    int      // title, comment and unit lines
	unitNames  []string // by column; nil without unit rows

	fewestCells int  // a row with fewer is bad; one that lacks only later cells has nulls there
	isMisfit    bool // most of the first rows have too few or too many cells
	advice      string

	// Where files were joined, the preamble's lines come again among the rows.
	repeatable        map[string]lineKind
	repeatableLengths uint64 // a bit for each, modulo 64, which spares most lines the lookup
	longestRepeatable int
	suspicious        [256]bool // the first bytes of the lines that may be blank or a repeat

	withoutUnits *preamble // the same with its unit rows taken for data; nil if it has none
}

// lineKind is what a line below the preamble is.
type lineKind uint8

const (
	dataLine lineKind = iota
	blankLine
	repeatedLine  // the header, or a line from above it
	repeatedUnits // a unit row
)

// InfluxDB starts each table of an export with these, and their content differs from table to table.
var influxAnnotations = []string{"#group", "#datatype", "#default"}

func newPreamble(found *layout, columns *schema) *preamble {
	p := &preamble{
		schema:     columns,
		text:       found.above,
		lines:      int64(countLineEnds(found.above)),
		headerLine: found.headerLine,
		dropped:    found.titles + len(found.units),
		unitNames:  found.unitNames,
		repeatable: map[string]lineKind{},

		fewestCells: found.fewestCells,
		isMisfit:    found.isMisfit,
		advice:      found.advice,
	}
	for b := range p.suspicious {
		p.suspicious[b] = columns.lexer.mayBeBlank(byte(b))
	}
	p.suspicious['#'] = true
	p.suspicious[source.BOM[0]] = true
	p.addRepeatable(found.units, repeatedUnits)
	p.addRepeatable(found.repeatable, repeatedLine)
	if len(found.units) > 0 {
		p.withoutUnits = newPreamble(found.withoutUnits(), columns)
	}
	return p
}

func (p *preamble) allowsShortRows() bool { return p.fewestCells < len(p.schema.names) }

func (p *preamble) addRepeatable(lines [][]byte, kind lineKind) {
	for _, line := range lines {
		p.repeatable[string(line)] = kind
		p.suspicious[line[0]] = true
		p.repeatableLengths |= 1 << (len(line) % 64)
		p.longestRepeatable = max(p.longestRepeatable, len(line))
	}
}

// kindOf classifies a record, given without its line end.
func (p *preamble) kindOf(line []byte) lineKind {
	if len(line) > 0 && !p.suspicious[line[0]] {
		return dataLine
	}
	line = bytes.TrimPrefix(line, []byte(source.BOM))
	lexer := p.schema.lexer
	for _, b := range line {
		if !lexer.mayBeBlank(b) {
			return p.kindOfFilled(line)
		}
	}
	if len(p.schema.names) == 1 && string(line) == `""` {
		return dataLine // This is the only way to write a null in a table of one column.
	}
	if r, _ := lexer.read(line, 0, nil, 0); r.isBlank() {
		return blankLine
	}
	return dataLine
}

// kindOfFilled classifies a record that is known not to be blank.
func (p *preamble) kindOfFilled(line []byte) lineKind {
	if line[0] == '#' {
		firstCell := line[:p.schema.lexer.nextStop(line, 0)]
		if slices.Contains(influxAnnotations, string(firstCell)) {
			return repeatedLine
		}
	}
	if len(line) > p.longestRepeatable || p.repeatableLengths>>(len(line)%64)&1 == 0 {
		return dataLine
	}
	return p.repeatable[string(line)]
}

// mayBeBlank reports whether a byte can stand in a record whose cells are all blank.
func (l *lexer) mayBeBlank(b byte) bool { return l.stops[b] || l.padding[b] || b == '"' }
