package readers

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/internal/source"
)

// A sensor may report Bad for days before its first number. So a column of numbers and a few
// distinct words holds values, however rare or late the numbers are, and every such column is watched.

// mostWords is how many distinct words a column of values may have.
const mostWords = 3

// wordTally sums up some cells of a column.
type wordTally struct {
	words     []string // distinct, and no more than it takes to be too many
	numberRow int      // the first cell that is a number
	hasNumber bool
}

func (w *wordTally) isText() bool { return len(w.words) > mostWords }

func (w *wordTally) has(text []byte) bool {
	for _, word := range w.words {
		if word == string(text) {
			return true
		}
	}
	return false
}

func (w *wordTally) addWord(text []byte) {
	if !w.isText() && !w.has(text) {
		w.words = append(w.words, string(text))
	}
}

func isReading(cell table.Cell) bool {
	text := bytes.TrimSpace(cell.Text)
	if cell.Kind == table.Number {
		return !number.IsWord(text)
	}
	return cell.Kind == table.Untyped && number.EvidenceOf(text) != number.NoNumber &&
		!number.IsWord(text) && !number.LooksLikeIdentifier(text) && !number.LooksLikePhoneNumber(text)
}

// tallyWords runs in the workers.
func (c *converter) tallyWords() {
	s := c.slot
	s.words = table.Resize(s.words, len(c.watched))
	for i, column := range c.watched {
		tally := &s.words[i]
		*tally = wordTally{words: tally.words[:0]}
		c.fillTexts(column, &c.texts, true)
		for row := 0; row < s.Len && !tally.isText(); row++ {
			text := c.texts.At(row)
			switch {
			case len(text) == 0 || tally.has(text) || isNullWord(text) || number.IsWord(text):
			case !isReading(s.cell(column, row)):
				tally.addWord(text)
			case !tally.hasNumber:
				tally.hasNumber = true
				tally.numberRow = row
			}
		}
	}
}

// wordWatch adds up the tallies of a scan. A nil one watches nothing.
type wordWatch struct {
	columns []int
	tallies []wordTally
	numbers []*table.DoubtError // the first of each column
}

func (t *Table) newWordWatch() *wordWatch {
	w := new(wordWatch)
	s := t.Schema
	for _, column := range s.OfKind(table.TextColumn, s.Measured(s.Except(s.TimeColumns, t.Keys))) {
		if p := t.profiles[column]; t.format != table.Parquet && p != nil && !p.words.isText() && !s.Columns[column].Numerals {
			w.columns = append(w.columns, column)
		}
	}
	w.tallies = make([]wordTally, len(w.columns))
	w.numbers = make([]*table.DoubtError, len(w.columns))
	return w
}

func (w *wordWatch) add(s *slot) {
	if w == nil {
		return
	}
	for i, column := range w.columns {
		own := &s.words[i]
		for _, word := range own.words {
			w.tallies[i].addWord([]byte(word))
		}
		if own.hasNumber && w.numbers[i] == nil {
			text := s.cell(column, own.numberRow).Text
			w.numbers[i] = &table.DoubtError{Topic: table.RareNumbers, Place: s.Place(own.numberRow), Column: column, Value: string(text)}
		}
	}
}

// found returns the first number of each column that has proved to hold values.
func (w *wordWatch) found() (numbers []*table.DoubtError) {
	for i := range w.columns {
		if w.numbers[i] != nil && !w.tallies[i].isText() {
			numbers = append(numbers, w.numbers[i])
		}
	}
	return numbers
}

func (w *wordWatch) doubt() error {
	if w == nil || len(w.found()) == 0 {
		return nil
	}
	return w.found()[0]
}

// FindRareNumbers reads all of the columns that start out as a few words. If it reports news, Describe must follow.
func (t *Table) FindRareNumbers(ctx context.Context) (news bool, err error) {
	if t.options.Live || t.profiles == nil || t.learned.searchedWords {
		return false, nil
	}
	t.learned.searchedWords = true
	watch := t.newWordWatch()
	if len(watch.columns) == 0 {
		return false, nil
	}
	err = t.scan(ctx, scanSpec{watched: watch.columns, stopAtCap: true}, func(s *slot) error {
		watch.add(s)
		if !slices.ContainsFunc(watch.tallies, func(w wordTally) bool { return !w.isText() }) {
			return table.ErrStop
		}
		return nil
	})
	for _, first := range watch.found() {
		t.learned.hasValues[t.Schema.Columns[first.Column].Name] = true
		news = true
	}
	if errors.Is(err, source.ErrCap) {
		err = nil
	}
	return news, err
}

// FindNumerals marks the text columns of Parquet whose cells read as numbers. Those of other formats are marked already.
func (t *Table) FindNumerals(ctx context.Context) error {
	texts := t.Schema.OfKind(table.TextColumn, t.Schema.Except(t.Schema.TimeColumns, t.Keys))
	if err := t.probe(ctx, texts); err != nil {
		return err
	}
	for _, column := range texts {
		t.Schema.Columns[column].Numerals = t.profiles[column].isNumerals()
	}
	return nil
}
