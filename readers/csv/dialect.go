package csv

import "bytes"

// usualDelimiters are tried in this order, and a tie goes to the earlier. The comma is last, since it also
// stands within the numbers and text of files that use another delimiter.
var usualDelimiters = []byte("\t;|,")

const hintPrefix = "sep="

// delimiterHint is a first line such as sep=; by which a file tells Excel its delimiter.
type delimiterHint struct {
	delimiter byte
	next      int // where the line after it starts
}

func findDelimiterHint(head []byte, pos int, ended bool) (delimiterHint, bool) {
	line := physicalLine(head, pos)
	if !line.hasLineEnd && !ended {
		return delimiterHint{}, false
	}
	text := bytes.Trim(head[pos:line.end], `"`)
	if len(text) <= len(hintPrefix) || !bytes.EqualFold(text[:len(hintPrefix)], []byte(hintPrefix)) {
		return delimiterHint{}, false
	}
	return delimiterHint{delimiter: text[len(hintPrefix)], next: line.next}, true
}

// pickDelimiter returns a sampler for the candidate under which head[start:] looks most like a table, and the sampled rows.
// If no candidate gives a table of several columns, it picks the last candidate.
func (o *Opener) pickDelimiter(candidates, head []byte, start int, ended bool) (sampler, []row) {
	var best sampler
	var bestRows []row
	bestScore := 0.0
	for i, delimiter := range candidates {
		isFallback := i == len(candidates)-1 && bestScore == 0
		if !isFallback && bytes.IndexByte(head[start:], delimiter) < 0 {
			continue
		}
		s := o.sampler(newLexer(delimiter))
		rows := s.rows(head, start, sampleRows, ended)
		if score := tableScore(rows); score > bestScore || isFallback {
			best = s
			bestRows = rows
			bestScore = score
		}
	}
	return best, bestRows
}

// tableScore adds the share of rows that have the usual width to the share of their cells that are numbers or times.
// It is zero for a single column, and for rows that are no table.
func tableScore(rows []row) float64 {
	width, count := usualWidth(rows)
	if width < 2 {
		return 0
	}
	isMajority := 2*count >= len(rows)
	if !isMajority && !endsInTable(rows, width, count) {
		return 0
	}
	return float64(count)/float64(len(rows)) + typedShare(rows, width)
}

// endsInTable recognises a short table below a long preamble. count is how many rows have the given width.
// The last row must be one of them. If it is the only one, it must hold a number or a time.
func endsInTable(rows []row, width, count int) bool {
	last := rows[len(rows)-1]
	return last.cells == width && (count > 1 || last.typed > 0)
}

// typedShare returns roughly what share of the values in the rows of this width are numbers or times.
func typedShare(rows []row, width int) float64 {
	typed := 0
	values := 1 // It starts at one, so that there is no division by zero.
	for _, r := range rows {
		if r.cells != width {
			continue
		}
		typed += r.typed
		for _, kind := range r.kinds {
			if kind != Empty && kind != NullWord {
				values++
			}
		}
	}
	return float64(typed) / float64(values)
}
