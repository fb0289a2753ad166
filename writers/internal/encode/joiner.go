package encode

import (
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Joiner makes lines of text from vectors. It first settles the text of each column's cells, and then joins them row by row.
// Usual numbers, times and plain strings are copied. The format spells all other cells itself.
// Each goroutine needs its own.
type Joiner struct {
	Axis     *timestamp.Axis
	Prefixes [][]byte // by column: what comes before its cell
	Suffix   []byte   // ends a line, in a few bytes
	// Quotes says that plain strings and times go between double quotes.
	Quotes bool
	// Special has the bytes that keep a string from being plain. An empty one is not plain either, nor one with padding.
	Special    *[256]bool
	AppendCell func(dst []byte, cell *table.Cell) ([]byte, error)

	fields []field
	latest LatestTime
	odd    []int32 // the rows of a column that the format has to spell
}

// field is the text of one column.
type field struct {
	texts table.Texts
	times []byte // holds the texts of a time column
	// lacksQuotes says that every text is to go between quotes. If only some are, each has its own.
	lacksQuotes bool

	// These are ready for the join.
	buffer      []byte // of texts
	before      []byte // all that lies between the previous text and this one
	shortBefore shortText
}

// shortText is what one move copies. A shorter text is copied with whatever follows it, which is overwritten later.
type shortText [16]byte

const shortSize = len(shortText{})

// Join is VectorEncoder.EncodeVectors.
func (j *Joiner) Join(piece *Encoded, rows table.Vectors, sizeLimit int) bool {
	j.fields = table.Resize(j.fields, len(j.Prefixes))
	size := rows.Len() * len(j.Suffix)
	for column := range j.fields {
		columnSize, ok := j.spell(&j.fields[column], rows, column, sizeLimit-size)
		if !ok {
			return false
		}
		size += columnSize
	}
	data := table.Resize(piece.Data, size+3*shortSize)
	piece.Ends = table.Resize(piece.Ends, rows.Len())
	piece.Data = data[:j.joinFields(data, piece.Ends)]
	for i := range j.fields {
		// They may belong to the batch, which is about to be released.
		j.fields[i].texts.Base = nil
		j.fields[i].buffer = nil
	}
	return true
}

// spell gives each cell of a column its text, and returns a bound on the bytes that they take in the lines.
func (j *Joiner) spell(f *field, rows table.Vectors, column, sizeLimit int) (size int, ok bool) {
	kind := table.Instant
	if times := rows.Times(column); times != nil {
		j.spellTimes(f, times)
	} else {
		kind = rows.Texts(column, &f.texts)
	}
	size = j.findOdd(&f.texts, kind) + rows.Len()*len(j.Prefixes[column])
	f.lacksQuotes = j.Quotes && kind != table.Number
	if f.lacksQuotes {
		size += rows.Len() * len(`""`)
	}
	if size > sizeLimit {
		return 0, false
	}
	if f.lacksQuotes && len(j.odd) > 0 {
		f.lacksQuotes = false
		quote(&f.texts)
	}
	oddSize, ok := j.spellOdd(&f.texts, rows, column, sizeLimit-size)
	return size + oddSize, ok
}

// findOdd lists the nulls and the cells that cannot be copied, of which it drops the text. It returns the size of the others.
func (j *Joiner) findOdd(texts *table.Texts, kind table.CellKind) int {
	if kind == table.String {
		for row, span := range texts.Spans {
			if span.End != 0 && !j.isPlain(texts.At(row)) {
				texts.Spans[row] = table.LeftOut
			}
		}
	}
	j.odd = j.odd[:0]
	size, hasOdd := measure(texts.Spans)
	if !hasOdd {
		return size
	}
	for row, span := range texts.Spans {
		if span.End == 0 {
			j.odd = append(j.odd, int32(row))
		}
	}
	return size
}

// measure sums the sizes of the texts, and reports whether any is null or left out.
func measure(spans []table.Span) (size int, hasOdd bool) {
	for _, span := range spans {
		if span.End == 0 {
			hasOdd = true
		} else {
			size += int(span.End - span.Start)
		}
	}
	return size, hasOdd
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

// spellOdd has the format spell the cells that findOdd listed, and returns their size.
func (j *Joiner) spellOdd(texts *table.Texts, rows table.Vectors, column, sizeLimit int) (size int, ok bool) {
	var null table.Span // once one is spelled
	for _, row := range j.odd {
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

func (j *Joiner) spellTimes(f *field, times []int64) {
	f.texts.Reset(len(times), nil)
	spelled := f.times[:0]
	for row, time := range times {
		switch {
		case time == table.NoTime:
			f.texts.Spans[row] = table.LeftOut
		case row > 0 && time == times[row-1]:
			f.texts.Spans[row] = f.texts.Spans[row-1]
		default:
			start := len(spelled)
			spelled = j.latest.Append(spelled, j.Axis, time)
			f.texts.Spans[row] = table.Span{Start: uint32(start), End: uint32(len(spelled))}
		}
	}
	f.times = spelled
	f.texts.Base = spelled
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

// prepareFields works out what lies between the texts, and returns what follows the last.
func (j *Joiner) prepareFields() (end []byte) {
	closing := ""
	for i := range j.fields {
		f := &j.fields[i]
		f.buffer = f.texts.Buffer()
		f.before = append(append(f.before[:0], closing...), j.Prefixes[i]...)
		closing = ""
		if f.lacksQuotes {
			f.before = append(f.before, '"')
			closing = `"`
		}
		copy(f.shortBefore[:], f.before)
	}
	return append([]byte(closing), j.Suffix...)
}

// joinFields writes the lines, notes where each ends, and returns their size.
func (j *Joiner) joinFields(data []byte, ends []int) int {
	var shortEnd shortText
	endSize := copy(shortEnd[:], j.prepareFields())
	rest := data
	for row := range ends {
		rest = putRow(rest, j.fields, row)
		*(*shortText)(rest) = shortEnd
		rest = rest[endSize:]
		ends[row] = len(data) - len(rest)
	}
	return len(data) - len(rest)
}

// putRow writes the texts of a row, and returns the room that is left.
func putRow(room []byte, fields []field, row int) []byte {
	for i := range fields {
		f := &fields[i]
		span := f.texts.Spans[row]
		start, size := int(span.Start), int(span.End-span.Start)
		gap := len(f.before)
		if gap > shortSize || size > 2*shortSize || start+2*shortSize > len(f.buffer) {
			room = f.putSlowly(room, row)
			continue
		}
		from := (*[2 * shortSize]byte)(f.buffer[start : start+2*shortSize])
		to := (*[3 * shortSize]byte)(room)
		*(*shortText)(to[:]) = f.shortBefore
		*(*shortText)(to[gap:]) = *(*shortText)(from[:])
		if size > shortSize {
			*(*shortText)(to[gap+shortSize:]) = *(*shortText)(from[shortSize:])
		}
		room = room[gap+size:]
	}
	return room
}

func (f *field) putSlowly(room []byte, row int) []byte {
	room = room[copy(room, f.before):]
	return room[copy(room, f.texts.At(row)):]
}
