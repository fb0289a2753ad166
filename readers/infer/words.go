package infer

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// A sensor may report Bad for days before its first number. So a column of numbers and a few distinct words
// holds values, however rare or late the numbers are, and each column that starts out as a few words is watched.

// maxWords is how many distinct words a column of values may have.
const maxWords = 3

// wordColumns lists the text columns that have so few distinct words in the probe that numbers may yet make them numeric.
func (in *inference) wordColumns() []int {
	if in.input.DeclaresKinds {
		return nil
	}
	s := in.schema
	texts := s.OfKind(table.TextColumn, s.Measured(s.Except(s.TimeColumns, s.Keys)))
	return filter(texts, func(column int) bool {
		p := in.profiles[column]
		return p != nil && !in.learned.mixesUnits[s.Columns[column].Name] && !p.words.hasTooMany() && !s.Columns[column].Numerals
	})
}

// isMeasurement reports whether a cell is a number, other than a quoted one, a word such as NaN, or a code such as 045.
func isMeasurement(cell table.Cell) bool {
	text := bytes.TrimSpace(cell.Text)
	if cell.Kind == table.Number {
		return !number.IsNaNOrInfinity(text)
	}
	if cell.Kind != table.Untyped || number.EvidenceOf(text) == number.NoNumber {
		return false
	}
	return !number.IsNaNOrInfinity(text) && !number.LooksLikeIdentifier(text) && !number.LooksLikePhoneNumber(text)
}

// WordTally records the distinct words and the first number among some cells of a column. It copies the words that it keeps.
type WordTally struct {
	words     []string // distinct; at most maxWords+1 are kept
	hasNumber bool

	// These describe the first number.
	numberRow   int
	wordsBefore int // how many of words came before it
}

// Count resets the tally and counts a block's column, whose texts are given. Different tallies may count concurrently.
func (w *WordTally) Count(block Block, column int, texts *table.Texts) {
	*w = WordTally{words: w.words[:0]}
	for row := range block.Len() {
		text := texts.At(row)
		word := digestIfLong(text)
		if len(text) == 0 || w.has(word) || IsNullWord(text) || number.IsNaNOrInfinity(text) {
			continue
		}
		if !isMeasurement(block.Cell(column, row)) {
			w.addWord(word)
		} else if !w.hasNumber {
			w.hasNumber = true
			w.numberRow = row
			w.wordsBefore = len(w.words)
		}
		if w.hasTooMany() {
			return
		}
	}
}

// digestIfLong replaces a very long text by its digest. Every batch keeps the words of its tallies, so they must be small.
func digestIfLong(text []byte) []byte {
	const longest = 64 << 10
	if len(text) <= longest {
		return text
	}
	digest := sha256.Sum256(text)
	return digest[:]
}

// hasTooMany reports whether the column has too many distinct words to hold values.
func (w *WordTally) hasTooMany() bool { return len(w.words) > maxWords }

func (w *WordTally) has(text []byte) bool {
	for _, word := range w.words {
		if word == string(text) {
			return true
		}
	}
	return false
}

func (w *WordTally) addWord(text []byte) {
	if !w.hasTooMany() && !w.has(text) {
		w.words = append(w.words, string(text))
	}
}

func (w *WordTally) addWords(words []string) {
	for _, word := range words {
		w.addWord([]byte(word))
	}
}

// WordWatch adds up the tallies of one scan, to find the columns of words that prove to hold values. Blocks must be added in
// input order, one at a time.
type WordWatch struct {
	Columns      []int
	totals       []WordTally         // one for each of the Columns
	firstNumbers []*table.DoubtError // likewise; nil until the column has had a number
}

// NewWordWatch watches those of some columns that have only a few distinct words in the probe.
func (s *Schema) NewWordWatch(among []int) *WordWatch {
	columns := filter(s.wordColumns, func(column int) bool { return slices.Contains(among, column) })
	count := len(columns)
	return &WordWatch{Columns: columns, totals: make([]WordTally, count), firstNumbers: make([]*table.DoubtError, count)}
}

// Add takes a block's tally of each of the Columns. It returns each column's first number, if that lies in this block
// and only a few distinct words have come before it.
func (w *WordWatch) Add(block Block, tallies []WordTally) []*table.DoubtError {
	var doubts []*table.DoubtError
	for i, column := range w.Columns {
		tally := &tallies[i]
		total := &w.totals[i]
		if tally.hasNumber && w.firstNumbers[i] == nil {
			w.firstNumbers[i] = &table.DoubtError{
				Topic:  table.RareNumbers,
				Place:  block.Place(tally.numberRow),
				Column: column,
				Value:  string(block.Cell(column, tally.numberRow).Text),
			}
			total.addWords(tally.words[:tally.wordsBefore])
			if !total.hasTooMany() {
				doubts = append(doubts, w.firstNumbers[i])
			}
		}
		total.addWords(tally.words)
	}
	return doubts
}

// IsAllText reports that every column has too many words to hold values, whatever follows.
func (w *WordWatch) IsAllText() bool {
	return !slices.ContainsFunc(w.totals, func(total WordTally) bool { return !total.hasTooMany() })
}

// Doubts returns the first number of each column that holds values, going by the blocks so far.
func (w *WordWatch) Doubts() []*table.DoubtError {
	var doubts []*table.DoubtError
	for i, first := range w.firstNumbers {
		if first != nil && !w.totals[i].hasTooMany() {
			doubts = append(doubts, first)
		}
	}
	return doubts
}
