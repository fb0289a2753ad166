package csv

import (
	"bytes"
	"slices"
	"strings"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// layout is how a file's table starts.
type layout struct {
	lexer      *lexer
	above      []byte // all before the first row of data
	header     []byte
	headerLine int64
	headerEnd  int // in above
	names      []string
	dropped    int      // titles and comments
	repeatable [][]byte // the header and the lines above it
	units      [][]byte
	hasData    bool
}

func (l *layout) withoutUnits() *layout {
	plain := *l
	plain.above = l.above[:l.headerEnd]
	plain.units = nil
	return &plain
}

// body is what the rows of data look like.
type body struct {
	width int
	typed []bool // by column: it holds numbers or times
	timed []bool // by column: it holds times
	first int    // the first typed column, or -1
}

const (
	bodyRows     = 15
	mostUnitRows = 3
)

// bodyOf judges by the first stretch of rows that export details could not be mistaken for.
func bodyOf(rows []row) body {
	var sample []row
	for i, r := range rows {
		leads := len(r.kinds) > 0 && r.kinds[0].isTyped() || r.filled > 2 && slices.Contains(r.kinds, Time)
		if leads && (i == len(rows)-1 || rows[i+1].cells == r.cells) {
			sample = rows[i:min(i+bodyRows, len(rows))]
			break
		}
	}
	width, _ := usualWidth(sample)
	if sample == nil {
		width, _ = usualWidth(rows)
		sample = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.cells != width })
		sample = sample[max(min(1, len(sample)-1), len(sample)-bodyRows, 0):]
	}
	b := body{width: width, typed: make([]bool, min(width, table.MaxColumns+1))}
	b.timed = make([]bool, len(b.typed))
	for column := range b.typed {
		var counts [Time + 1]int
		for _, r := range sample {
			if r.cells == width && column < len(r.kinds) {
				counts[r.kinds[column]]++
			}
		}
		b.timed[column] = counts[Time] > 0 && 4*counts[Time] >= counts[Word]
		b.typed[column] = b.timed[column] || counts[Number] >= max(counts[Word], 1)
	}
	b.first = slices.Index(b.typed, true)
	return b
}

// fits allows for a trailing separator that only some rows have.
func (b body) fits(r row) bool {
	return r.filled <= b.width && r.cells >= b.width-1 && (r.cells >= b.width || b.width > 2)
}

// typedWords counts the words that a row has where numbers and times belong.
func (b body) typedWords(r row) (words int) {
	for column, kind := range r.kinds {
		if column < len(b.typed) && b.typed[column] && kind == Word {
			words++
		}
	}
	return words
}

func (b body) isData(r row) bool {
	return b.fits(r) && r.typed > 0 && b.typedWords(r) == 0 && (!r.comment || !bytes.HasPrefix(r.texts[0], []byte("# ")))
}

// holdsTime reports a row that has a date-time where the body has them, which no header does.
func (b body) holdsTime(r row) bool {
	for column, kind := range r.kinds {
		if column < len(b.timed) && b.timed[column] && kind == Time {
			return b.fits(r)
		}
	}
	return false
}

func (b body) isUnits(r row) bool {
	return r.typed == 0 && r.filled <= b.width && b.typedWords(r) > 0 && !slices.ContainsFunc(r.texts, number.IsWord)
}

var (
	timeNames = strings.Fields("time timestamp ts datetime date _time t x x-axis")
	unitNames = strings.Fields("s sec second seconds ms us µs ns min h v mv volt volts a ma w kw kwh hz khz degc degf °c °f " +
		"k % pa hpa kpa bar m mm cm km m/s km/h g kg rpm rn smp avg unit units")
)

// headerScore says how much a row looks like names, rather than a title, export details, units or data.
func (b body) headerScore(r row) (score float64) {
	var hasTimeName, hasUnit, repeats bool
	seen := map[string]bool{}
	for column, text := range r.texts[:min(len(r.texts), b.width)] {
		name := strings.ToLower(string(text))
		if name == "" {
			score -= 4 / float64(b.width)
			continue
		}
		typed := column < len(b.typed) && b.typed[column]
		hasTimeName = hasTimeName || typed && slices.Contains(timeNames, name)
		hasUnit = hasUnit || len(name) > 1 && slices.Contains(unitNames, name) || name[0] == '[' || name[0] == '('
		repeats, seen[name] = repeats || seen[name], true
	}
	isDirtyData := b.first >= 0 && b.first < len(r.kinds) && r.kinds[b.first].isTyped()
	for _, clue := range []struct {
		found  bool
		weight float64
	}{{hasTimeName, 4}, {hasUnit, -0.5}, {repeats, -2}, {r.typed > 0, -1}, {isDirtyData, -5}, {r.cells < b.width, -1}, {r.filled == 1 && b.width > 1, -3}} {
		if clue.found {
			score += clue.weight
		}
	}
	return score
}

// findHeader picks the header among the rows above the first that is plainly data, or returns -1.
func (b body) findHeader(above []row) int {
	best, bestScore := -1, 0.0
	for i, r := range above {
		bareMark := len(r.texts) > 0 && string(r.texts[0]) == "#"
		if !b.fits(r) || r.comment && !bareMark && (i < len(above)-1 || r.cells != b.width) {
			continue
		}
		score := b.headerScore(r)
		if r.comment && !bareMark {
			score -= 6
		}
		below := above[i+1:]
		if slices.ContainsFunc(below, func(r row) bool { return r.afterBlank }) {
			score -= 2
		}
		if slices.ContainsFunc(below, func(r row) bool { return !r.comment && (r.typed > 0 || !b.fits(r)) }) {
			score -= 0.75
		}
		if best < 0 || score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// locate returns the header, or -1, and the first row that is read as data.
func (s *sniffer) locate(rows []row) (header, data int) {
	b := bodyOf(rows)
	plain := slices.IndexFunc(rows, b.isData)
	firstUncommented := slices.IndexFunc(rows, func(r row) bool { return !r.comment || b.isData(r) })
	switch {
	case s.NoHeader && (s.Skip >= 0 || plain < 0):
		return -1, max(firstUncommented, 0)
	case s.NoHeader:
		return -1, min(slices.IndexFunc(rows, func(r row) bool { return b.fits(r) && !r.comment || b.isData(r) }), plain)
	case plain == 0 && b.first == 0 && rows[0].kinds[0] == Empty:
		return 0, 1 // pandas leaves the index without a name, and numbers the columns that have none.
	case plain == 0:
		return -1, 0
	case s.Skip >= 0 && !rows[0].comment:
		header = 0
	case plain < 0:
		header = slices.IndexFunc(rows, func(r row) bool { return b.fits(r) && !r.comment && (r.cells == 1 || r.filled > 1) })
		header = max(header, firstUncommented, 0)
	default:
		header = b.findHeader(rows[:plain])
	}
	if header < 0 {
		// A line of another width right above the data is more likely a header that does not fit than a title.
		if header = plain - 1; rows[plain].afterBlank || rows[header].comment {
			return -1, plain
		}
	}
	if len(rows) > 1 && b.holdsTime(rows[header]) && !rows[header].comment {
		for header > 0 && b.holdsTime(rows[header-1]) && !rows[header].afterBlank {
			header--
		}
		return -1, header
	}
	data = header + 1
	for data < plain && b.isUnits(rows[data]) {
		data++
	}
	if data-header-1 > mostUnitRows {
		return header, header + 1
	}
	return header, data
}

func (s *sniffer) arrange(head []byte, rows []row) *layout {
	header, data := s.locate(rows)
	found := &layout{lexer: s.lexer, hasData: data < len(rows)}
	if data == 0 {
		found.above = bytes.Clone(head[:rows[0].start])
	} else {
		found.above = bytes.Clone(head[:rows[data-1].next])
	}
	for i, r := range rows[:data] {
		line := found.above[r.start:r.end]
		if header >= 0 && i > header {
			found.units = append(found.units, line)
		} else {
			found.repeatable = append(found.repeatable, line)
		}
	}
	found.dropped = len(found.repeatable)
	if header < 0 {
		found.names, found.headerLine = make([]string, rows[data].cells), rows[data].line
	} else {
		r := rows[header]
		found.header, found.headerLine = found.above[r.start:r.end], r.line
		found.headerEnd = r.next
		found.dropped--
		if r.comment && string(r.texts[0]) != "#" {
			found.header = bytes.TrimLeft(found.header, "# ")
			r = s.rows(found.header, 0, 1, true)[0]
		}
		for _, text := range r.texts {
			found.names = append(found.names, string(text))
		}
	}
	// What a trailing separator leaves is no column.
	for n := len(found.names); n > 1 && found.names[n-1] == ""; n-- {
		if slices.ContainsFunc(rows[data:], func(r row) bool { return r.filled >= n }) {
			break
		}
		found.names = found.names[:n-1]
	}
	return found
}
