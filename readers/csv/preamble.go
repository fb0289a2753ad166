package csv

import (
	"bytes"
	"slices"

	"tsthin/readers/internal/source"
)

// preamble is all that stands above the data. It never changes, and files that start alike share it.
type preamble struct {
	schema     *schema
	text       []byte   // the file's bytes before the first row of data
	lines      int64    // in text
	headerLine int64    // from 1; of the first row if there is no header
	dropped    int      // title, comment and unit lines
	unitNames  []string // by column; nil without unit rows

	minCells       int    // a row with fewer cells is bad; a row that has these but ends early gets nulls
	mostRowsMisfit bool   // most of the first rows have too few or too many cells
	advice         string // see File.LayoutAdvice

	// Where files were joined, the preamble's lines come again among the rows.
	repeatable        map[string]lineKind
	repeatableLengths uint64 // bit n%64 is set if such a line has n bytes; this spares most lines the lookup
	longestRepeatable int
	mayStartNonData   [256]bool // the first bytes of the lines that may be blank or a repeat

	withoutUnits *preamble // the preamble if the unit rows count as data; nil if there are no unit rows
}

// lineKind is what a line below the preamble is.
type lineKind uint8

const (
	dataLine lineKind = iota
	blankLine
	repeatedLine  // the header, or a line from above it
	repeatedUnits // a unit row
)

// influxAnnotations start the lines above each table in an export of InfluxDB. The rest of such a line differs from table
// to table, so a repeat is recognised by its first cell alone.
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

		minCells:       found.minCells,
		mostRowsMisfit: found.mostRowsMisfit,
		advice:         found.advice,
	}
	for b := range p.mayStartNonData {
		p.mayStartNonData[b] = columns.lexer.mayBeBlank(byte(b))
	}
	p.mayStartNonData['#'] = true
	p.mayStartNonData[source.BOM[0]] = true
	p.addRepeatable(found.units, repeatedUnits)
	p.addRepeatable(found.repeatable, repeatedLine)
	if len(found.units) > 0 {
		p.withoutUnits = newPreamble(found.withoutUnits(), columns)
	}
	return p
}

func (p *preamble) allowsShortRows() bool { return p.minCells < len(p.schema.names) }

func (p *preamble) addRepeatable(lines [][]byte, kind lineKind) {
	for _, line := range lines {
		p.repeatable[string(line)] = kind
		p.mayStartNonData[line[0]] = true
		p.repeatableLengths |= 1 << (len(line) % 64)
		p.longestRepeatable = max(p.longestRepeatable, len(line))
	}
}

// kindOf classifies a record, given without its line end.
func (p *preamble) kindOf(line []byte) lineKind {
	if len(line) > 0 && !p.mayStartNonData[line[0]] {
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
