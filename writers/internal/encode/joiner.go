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
	Suffix   []byte   // ends a line
	// Quotes says that plain strings and times go between double quotes.
	Quotes bool
	// Special has the bytes that keep a string from being plain. An empty one is not plain either, nor one with padding.
	Special    *[256]bool
	AppendCell func(dst []byte, cell *table.Cell) ([]byte, error)

	fields  []field
	latest  LatestTime
	scratch []byte
}

// field is the text of one column.
type field struct {
	prefix    []byte
	texts     table.Texts
	quotedEnd uint32 // the texts that end up to here still lack their quotes
	times     []byte // holds the texts of a time column
}

// shortText is the size up to which a text is copied in one move, with whatever follows it.
const shortText = 16

// Join is VectorEncoder.EncodeVectors.
func (j *Joiner) Join(piece *Encoded, rows table.Vectors, sizeLimit int) bool {
	if j.fields == nil {
		j.fields = make([]field, len(j.Prefixes))
		for i, prefix := range j.Prefixes {
			j.fields[i].prefix = append(make([]byte, 0, shortText), prefix...)
		}
	}
	size := rows.Len() * len(j.Suffix)
	for column := range j.fields {
		columnSize, ok := j.spell(&j.fields[column], rows, column, sizeLimit-size)
		if !ok {
			return false
		}
		size += columnSize
	}
	data := table.Resize(piece.Data, size+shortText)
	piece.Ends = table.Resize(piece.Ends, rows.Len())
	piece.Data = data[:j.joinFields(data, piece.Ends)]
	for i := range j.fields {
		j.fields[i].texts.Base = nil // It belongs to a batch, which is about to be released.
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
	texts := &f.texts
	f.quotedEnd = 0
	size = len(texts.Spans) * len(f.prefix)
	if j.Quotes && kind != table.Number {
		f.quotedEnd = uint32(texts.Size())
		size += len(texts.Spans) * len(`""`)
	}
	var null table.Span
	for row, span := range texts.Spans {
		switch {
		case span.End != 0 && (kind != table.String || j.isPlain(texts.At(row))):
		case span == table.Span{} && null.End != 0:
			texts.Spans[row] = null
		default:
			if size > sizeLimit || !j.spellCell(texts, row, rows.Cell(column, row)) {
				return 0, false
			}
			if span == (table.Span{}) {
				null = texts.Spans[row]
			}
		}
		size += int(texts.Spans[row].End - texts.Spans[row].Start)
	}
	return size, size <= sizeLimit
}

func (j *Joiner) spellCell(texts *table.Texts, row int, cell *table.Cell) bool {
	if cell == nil {
		return false
	}
	var err error
	j.scratch, err = j.AppendCell(j.scratch[:0], cell)
	texts.Set(row, j.scratch)
	return err == nil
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

// joinFields writes the lines, notes where each ends, and returns their size.
func (j *Joiner) joinFields(data []byte, ends []int) int {
	at := 0
	fields := j.fields
	suffix := append(make([]byte, 0, shortText), j.Suffix...)
	for row := range ends {
		for i := range fields {
			f := &fields[i]
			at = put(data, at, f.prefix)
			if f.texts.Spans[row].End > f.quotedEnd {
				at = put(data, at, f.texts.At(row))
				continue
			}
			data[at] = '"'
			at = put(data, at+1, f.texts.At(row))
			data[at] = '"'
			at++
		}
		at = put(data, at, suffix)
		ends[row] = at
	}
	return at
}

// put copies text to a place in data, and returns its end. It may overwrite shortText bytes.
func put(data []byte, at int, text []byte) int {
	if len(text) <= shortText && cap(text) >= shortText {
		*(*[shortText]byte)(data[at:]) = [shortText]byte(text[:shortText])
	} else {
		copy(data[at:], text)
	}
	return at + len(text)
}
