package encode

import (
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Joiner makes lines of text from vectors. It first works out the text of each cell, column by column,
// and then joins the texts row by row.
//
// The texts of usual numbers, times and plain strings are just copied. All other cells, such as nulls and strings that
// need escapes, are slow cells, which AppendCell spells. Each goroutine needs its own Joiner.
type Joiner struct {
	Axis     *timestamp.Axis
	Prefixes [][]byte // by column: what comes before its cell
	Suffix   []byte   // ends each line; at most shortSize bytes
	// Quotes says that plain strings and times go between double quotes.
	Quotes bool
	// Special has the bytes that keep a string from being plain. Nor is a string plain if it is empty or padded.
	Special    *[256]bool
	AppendCell func(dst []byte, cell *table.Cell) ([]byte, error)

	columns     []columnText
	timeSpeller TimeSpeller
	slowRows    []int32 // the rows of the current column's slow cells
}

// columnText holds the texts of one column's cells.
type columnText struct {
	texts table.Texts
	times []byte // holds the texts of a time column
	// joinAddsQuotes says that the texts lack their quotes, which the join puts around every one of them.
	// If a column has slow cells, such as null, then each text that needs quotes includes them instead.
	joinAddsQuotes bool

	// prepareColumns sets these for the join.
	buffer      []byte    // of texts
	before      []byte    // all that lies between the previous column's text and this column's
	shortBefore shortText // the start of before
}

// shortText is as many bytes as one machine instruction copies. That is quicker than copying an exact length, so a shorter
// text is copied together with the bytes that follow it. The surplus is overwritten by the next copy.
type shortText [16]byte

const shortSize = len(shortText{})

// Join does the work of VectorEncoder.EncodeVectors, and has the same contract.
func (j *Joiner) Join(piece *Encoded, rows table.Vectors, sizeLimit int) bool {
	j.columns = table.Resize(j.columns, len(j.Prefixes))
	size := rows.Len() * len(j.Suffix)
	for column := range j.columns {
		columnSize, ok := j.spellColumn(&j.columns[column], rows, column, sizeLimit-size)
		if !ok {
			return false
		}
		size += columnSize
	}
	data := table.Resize(piece.Data, size+3*shortSize) // putRow needs this much room for its surplus.
	piece.Ends = table.Resize(piece.Ends, rows.Len())
	piece.Data = data[:j.joinColumns(data, piece.Ends)]
	for i := range j.columns {
		// These buffers may belong to the batch, which is about to be released.
		j.columns[i].texts.Base = nil
		j.columns[i].buffer = nil
	}
	return true
}

// spellColumn gives each cell of a column its text, and returns a bound on the bytes that the column takes in the lines.
// It fails if that bound exceeds sizeLimit, or if a cell cannot be spelled.
func (j *Joiner) spellColumn(col *columnText, rows table.Vectors, column, sizeLimit int) (size int, ok bool) {
	kind := table.Instant
	if times := rows.Times(column); times != nil {
		j.spellTimes(col, times)
	} else {
		kind = rows.Texts(column, &col.texts)
	}
	size = j.findSlowCells(&col.texts, kind) + rows.Len()*len(j.Prefixes[column])
	col.joinAddsQuotes = j.Quotes && kind != table.Number
	if col.joinAddsQuotes {
		size += rows.Len() * len(`""`)
	}
	if size > sizeLimit {
		return 0, false
	}
	if col.joinAddsQuotes && len(j.slowRows) > 0 {
		col.joinAddsQuotes = false
		quote(&col.texts)
	}
	slowSize, ok := j.spellSlowCells(&col.texts, rows, column, sizeLimit-size)
	return size + slowSize, ok
}

// findSlowCells lists a column's slow cells in j.slowRows, and returns the size of the other cells' texts.
// A slow cell has a span whose End is zero: it is either null or table.LeftOut. A string that is not plain is made LeftOut.
func (j *Joiner) findSlowCells(texts *table.Texts, kind table.CellKind) int {
	if kind == table.String {
		for row, span := range texts.Spans {
			if span.End != 0 && !j.isPlain(texts.At(row)) {
				texts.Spans[row] = table.LeftOut
			}
		}
	}
	j.slowRows = j.slowRows[:0]
	size, hasSlowCells := measure(texts.Spans)
	if !hasSlowCells {
		return size
	}
	for row, span := range texts.Spans {
		if span.End == 0 {
			j.slowRows = append(j.slowRows, int32(row))
		}
	}
	return size
}

// measure sums the sizes of the texts, and reports whether any is null or left out.
func measure(spans []table.Span) (size int, hasSlowCells bool) {
	for _, span := range spans {
		if span.End == 0 {
			hasSlowCells = true
		} else {
			size += int(span.End - span.Start)
		}
	}
	return size, hasSlowCells
}

// quote puts each text between quotes.
func quote(texts *table.Texts) {
	for row, span := range texts.Spans {
		if span.End != 0 {
			opened := append(texts.Room(), '"')
			texts.SetAppended(row, append(append(opened, texts.At(row)...), '"'))
		}
	}
}

// spellSlowCells spells the cells in j.slowRows with AppendCell, and returns the size of their texts.
func (j *Joiner) spellSlowCells(texts *table.Texts, rows table.Vectors, column, sizeLimit int) (size int, ok bool) {
	var null table.Span // the text of the first null, which the later nulls share
	for _, row := range j.slowRows {
		isNull := texts.Spans[row] != table.LeftOut
		if isNull && null.End != 0 {
			texts.Spans[row] = null
		} else if !j.spellCell(texts, int(row), rows.Cell(column, int(row))) {
			return 0, false
		}
		span := texts.Spans[row]
		if isNull {
			null = span
		}
		size += int(span.End - span.Start)
		if size > sizeLimit {
			return 0, false
		}
	}
	return size, true
}

func (j *Joiner) spellCell(texts *table.Texts, row int, cell *table.Cell) bool {
	if cell == nil {
		return false
	}
	room, err := j.AppendCell(texts.Room(), cell)
	if err != nil {
		return false
	}
	texts.SetAppended(row, room)
	return true
}

func (j *Joiner) spellTimes(col *columnText, times []int64) {
	col.texts.Reset(len(times), nil)
	spelled := col.times[:0]
	for row, time := range times {
		switch {
		case time == table.NoTime:
			col.texts.Spans[row] = table.LeftOut
		case row > 0 && time == times[row-1]:
			col.texts.Spans[row] = col.texts.Spans[row-1]
		default:
			start := len(spelled)
			spelled = j.timeSpeller.Append(spelled, j.Axis, time)
			col.texts.Spans[row] = table.Span{Start: uint32(start), End: uint32(len(spelled))}
		}
	}
	col.times = spelled
	col.texts.Base = spelled
}

func (j *Joiner) isPlain(text []byte) bool {
	special := j.Special
	for _, b := range text {
		if special[b] {
			return false
		}
	}
	return len(text) > 0 && text[0] > ' ' && text[len(text)-1] > ' '
}

// prepareColumns works out what comes before each column's text, and returns what follows the last column's text.
func (j *Joiner) prepareColumns() (end []byte) {
	closingQuote := ""
	for i := range j.columns {
		col := &j.columns[i]
		col.buffer = col.texts.Buffer()
		col.before = append(append(col.before[:0], closingQuote...), j.Prefixes[i]...)
		closingQuote = ""
		if col.joinAddsQuotes {
			col.before = append(col.before, '"')
			closingQuote = `"`
		}
		copy(col.shortBefore[:], col.before)
	}
	return append([]byte(closingQuote), j.Suffix...)
}

// joinColumns writes the lines, notes where each ends, and returns their size.
func (j *Joiner) joinColumns(data []byte, ends []int) int {
	var shortEnd shortText
	endSize := copy(shortEnd[:], j.prepareColumns())
	rest := data
	for row := range ends {
		rest = putRow(rest, j.columns, row)
		*(*shortText)(rest) = shortEnd
		rest = rest[endSize:]
		ends[row] = len(data) - len(rest)
	}
	return len(data) - len(rest)
}

// putRow writes the texts of a row, and returns the room that is left.
func putRow(room []byte, columns []columnText, row int) []byte {
	for i := range columns {
		col := &columns[i]
		span := col.texts.Spans[row]
		start, size := int(span.Start), int(span.End-span.Start)
		gap := len(col.before)
		if gap > shortSize || size > 2*shortSize || start+2*shortSize > len(col.buffer) {
			room = col.putSlowly(room, row)
			continue
		}
		from := (*[2 * shortSize]byte)(col.buffer[start : start+2*shortSize])
		to := (*[3 * shortSize]byte)(room)
		*(*shortText)(to[:]) = col.shortBefore
		*(*shortText)(to[gap:]) = *(*shortText)(from[:])
		if size > shortSize {
			*(*shortText)(to[gap+shortSize:]) = *(*shortText)(from[shortSize:])
		}
		room = room[gap+size:]
	}
	return room
}

func (col *columnText) putSlowly(room []byte, row int) []byte {
	room = room[copy(room, col.before):]
	return room[copy(room, col.texts.At(row)):]
}
