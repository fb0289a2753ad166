package csv

import (
	"bytes"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// CellKind is what a cell looks like, before anything is known of its column.
type CellKind uint8

// The kinds. A word is whatever is none of the others.
const (
	Empty CellKind = iota
	NullWord
	Word
	Number
	Time
)

func (k CellKind) isTyped() bool { return k >= Number }

// row is one of the first rows of a file that is not blank.
type row struct {
	record
	start      int
	line       int64 // from the start of what is sniffed, from 0
	afterBlank bool
	comment    bool // it starts with #, which may yet prove to be data
	texts      [][]byte
	kinds      []CellKind
	typed      int
}

// sniffer reads the first rows of a file under one delimiter.
type sniffer struct {
	*Opener
	lexer *lexer
}

const (
	// enoughRows is far more than any export has above its table, comments aside.
	enoughRows  = 200
	enoughBytes = 1 << 20
)

// rows reads up to limit rows. An unfinished one counts only if the data has ended.
func (s *sniffer) rows(data []byte, at, limit int, ended bool) []row {
	var rows []row
	var ends []uint32
	cells := unquoter{lexer: s.lexer}
	for line, afterBlank, first := int64(0), false, at; at < len(data) && limit > 0 && (len(rows) < 8 || at-first < enoughBytes); {
		r := row{start: at, line: line, afterBlank: afterBlank, comment: data[at] == '#'}
		if r.record, ends = s.lexer.read(data, at, ends[:0], table.MaxColumns+1); r.comment && (r.unclosed || r.lines > 1) {
			r.record = physicalLine(data, at)
			ends = append(ends[:0], uint32(r.end))
		}
		if !r.whole && !ended {
			break
		}
		at, line, afterBlank = r.next, line+int64(r.lines), r.filled == 0 && !r.unclosed
		if afterBlank {
			continue
		}
		start := uint32(r.start)
		for _, end := range ends {
			text := bytes.TrimSpace(cells.cell(data[start:end]).Text)
			kind := s.Kind(text)
			if r.texts, r.kinds, start = append(r.texts, text), append(r.kinds, kind), end+1; kind.isTyped() {
				r.typed++
			}
		}
		if rows = append(rows, r); !r.comment || r.typed > 0 {
			limit--
		}
	}
	return rows
}

func physicalLine(data []byte, at int) record {
	end := len(data)
	if i := bytes.IndexAny(data[at:], "\r\n"); i >= 0 {
		end = at + i
	}
	return record{end: end, next: afterLineEnd(data, end), cells: 1, filled: 1, lines: 1, whole: end < len(data)}
}

// sniff reads more and more of a file until its layout shows.
func (o *Opener) sniff(src *source.Source) (*layout, error) {
	stream, err := src.Open(false)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	var head []byte
	for size := 32 << 10; ; size = max(size, min(4*len(head), text.MaxRecord+enoughBytes)) {
		var ended bool
		if head, ended, err = src.ReadMore(stream, head, size); err != nil {
			return nil, fmt.Errorf("%s: %w", src.Name, err)
		}
		var found *layout
		var rows []row
		if ended || bytes.ContainsAny(head, "\r\n") {
			found, rows = o.layoutOf(head, ended)
		}
		hasData := found != nil && found.hasData
		full := len(head) >= text.MaxRecord+enoughBytes
		switch {
		case len(rows) > 0 && rows[0].unclosed:
			return nil, fault.Data(fmt.Sprintf("%s:%d: a quote is never closed, in %s (--skip drops lines above the table)",
				src.Name, countLineEnds(head[:rows[0].start])+1, fault.Quote(head[rows[0].start:rows[0].end])))
		case ended, found != nil && full, hasData && (src.Live || len(rows) >= enoughRows || len(head) >= enoughBytes):
			return found, nil
		case full:
			return nil, fault.Data(fmt.Sprintf("%s:%d: %s", src.Name, countLineEnds(head[:1<<20])+1, tooLong))
		}
	}
}

var delimiters = []byte("\t;|,")

// layoutOf picks the delimiter under which the rows look most like a table.
func (o *Opener) layoutOf(head []byte, ended bool) (*layout, []row) {
	at := len(head) - len(bytes.TrimPrefix(head, []byte(bom)))
	for range o.Skip {
		at = physicalLine(head, at).next
	}
	candidates, hinted := delimiters, 0
	if hint := physicalLine(head, at); hint.whole || ended {
		if line := bytes.Trim(head[at:hint.end], `"`); len(line) >= 5 && bytes.EqualFold(line[:4], []byte("sep=")) {
			candidates, at, hinted = line[4:5], hint.next, 1
		}
	}
	if o.Delimiter != 0 {
		candidates = []byte{o.Delimiter}
	}
	var best *sniffer
	var bestRows []row
	bestScore := -1.0
	for i, delimiter := range candidates {
		last := i == len(candidates)-1
		if !last && bytes.IndexByte(head[at:], delimiter) < 0 {
			continue
		}
		s := &sniffer{o, newLexer(delimiter)}
		rows := s.rows(head, at, enoughRows, ended)
		if score := tableScore(rows); score > max(bestScore, 0) || last && best == nil {
			best, bestRows, bestScore = s, rows, score
		}
	}
	if len(bestRows) == 0 {
		return nil, nil
	}
	found := best.arrange(head, bestRows)
	found.headerLine += int64(countLineEnds(head[:at])) + 1
	if hinted == 1 {
		found.repeatable = append(found.repeatable, []byte("sep="+string(candidates[0])))
	}
	return found, bestRows
}

// usualWidth returns the number of cells that accounts for the most cells, and how many rows have it.
func usualWidth(rows []row) (width, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		if !r.comment || r.typed > 0 {
			counts[r.cells]++
			if counts[r.cells]*r.cells > count*width {
				width, count = r.cells, counts[r.cells]
			}
		}
	}
	return width, count
}

// tableScore rewards rows of one width, and cells that are numbers or times. A single column scores zero.
func tableScore(rows []row) float64 {
	width, count := usualWidth(rows)
	if width < 2 || 2*count < len(rows) && (rows[len(rows)-1].cells != width || count < 2 && rows[len(rows)-1].typed == 0) {
		return 0
	}
	typed, filled := 0, 1
	for _, r := range rows {
		for _, kind := range r.kinds {
			if r.cells == width && kind > NullWord {
				filled++
			}
		}
		if r.cells == width {
			typed += r.typed
		}
	}
	return float64(count)/float64(len(rows)) + float64(typed)/float64(filled)
}
