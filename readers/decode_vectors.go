package readers

import (
	"encoding/binary"
	"math"
	"math/bits"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// vectors implements table.Vectors for the rows of one block.
// The block converts whole columns, of which it gives only the cells that the decoder would not change.
type vectors struct {
	*decoder
	batch *blockBatch
	marks *infer.Marks
	rows  []int32
	times []int64 // by the block's rows

	// convertsColumns is false if converting whole columns would cost more than it saves, or could not be trusted.
	convertsColumns bool
	copiesColumns   bool // the cells go from CSV to CSV
	fileKinds       map[*binding][]table.Column

	cell     table.Cell
	misses   []int32
	numbers  table.Numbers
	numerals table.Texts
	integers []int64
}

// Vectors implements table.VectorDecoder.
func (d *decoder) Vectors(source table.Source, rows []int32, times []int64) table.Vectors {
	const minShare = 4 // of the block's rows, one in so many
	b, isBlock := source.(*blockBatch)
	if !isBlock || !d.hasVectors {
		return nil
	}
	if !d.load(b) {
		return nil
	}
	if d.vectors == nil {
		d.vectors = &vectors{decoder: d, fileKinds: map[*binding][]table.Column{}}
	}
	v := d.vectors
	v.batch = b
	v.marks = d.schema.Marks[b.partIndex]
	v.rows = rows
	v.times = times
	hasEnoughRows := minShare*len(rows) >= b.block.Len()
	v.convertsColumns = !d.isNative && !d.schema.Nulls.HasTokens() && hasEnoughRows
	v.copiesColumns = d.isNative && d.isDelimited && hasEnoughRows
	return v
}

// columnBlock is a format.LeafBlock whose columns can be decoded and copied one by one.
type columnBlock interface {
	LoadColumn(column int) bool
	AppendColumn(column int, leaves []parquetrow.Column, rows []int32, sizeLimit int) bool
}

// load reports whether the block has all of the decoder's columns at hand. If the block has pages, it decodes them.
func (d *decoder) load(b *blockBatch) bool {
	var isAtHand func(column int) bool
	switch block := b.block.(type) {
	case columnBlock:
		isAtHand = block.LoadColumn
	case format.MixedBlock:
		isAtHand = block.Holds
	default:
		return true
	}
	for _, column := range d.columns {
		if own := b.part.binding.columns[column]; own >= 0 && !isAtHand(own) {
			return false
		}
	}
	return true
}

func (v *vectors) Len() int { return len(v.rows) }

func (v *vectors) AppendRecord(dst []byte, row int) []byte {
	return v.batch.block.AppendRecord(dst, int(v.rows[row]))
}

func (v *vectors) AppendLeaves(columns []parquetrow.Column, sizeLimit int) bool {
	stored, ok := v.batch.block.(format.LeafBlock)
	return ok && stored.LoadAll() && stored.AppendLeaves(columns, v.rows, sizeLimit)
}

func (v *vectors) AppendColumn(column int, leaves []parquetrow.Column, sizeLimit int) bool {
	stored, ok := v.batch.block.(columnBlock)
	own := v.batch.part.binding.columns[column]
	return ok && own >= 0 && stored.AppendColumn(own, leaves, v.rows, sizeLimit)
}

func (v *vectors) Cell(column, row int) *table.Cell {
	row = int(v.rows[row])
	time := int64(table.NoTime)
	if len(v.times) > 0 {
		time = v.times[row]
	}
	v.cell = v.batch.cell(column, row)
	v.plain = v.plain[:0]
	isStored := v.batch.part.binding.columns[column] >= 0
	if inDoubt := v.decode(&v.cell, column, isStored, time, v.marks); inDoubt {
		return nil
	}
	return &v.cell
}

// convertible returns the block's own number for a column of one kind, or -1 if the block is not to convert it as that.
func (v *vectors) convertible(column int, kind table.Kind) int {
	binding := v.batch.part.binding
	own := binding.columns[column]
	isRespelled := column == v.instantColumn || v.showsSeconds[column]
	if own < 0 || !v.convertsColumns || v.schema.Columns[column].Kind != kind || isRespelled {
		return -1
	}
	if v.schema.Columns[column].Unit != "" {
		return -1 // Its cells stay text, even a bare zero.
	}
	if v.fileKinds[binding] == nil {
		v.fileKinds[binding] = binding.schema.Columns()
	}
	if declared := v.fileKinds[binding][own].Kind; declared != "" && declared != kind {
		return -1
	}
	return own
}

// gather moves the items of some rows, which rise, to the front.
func gather[T any](items []T, rows []int32) []T {
	if len(rows) < len(items) {
		for i, row := range rows {
			items[i] = items[row]
		}
	}
	return items[:len(rows)]
}

func (v *vectors) Times(column int) []int64 {
	if column != v.instantColumn || len(v.times) == 0 || v.isNative {
		return nil
	}
	v.integers = append(v.integers[:0], v.times...)
	return gather(v.integers, v.rows)
}

func (v *vectors) Floats(column int) []float64 {
	own := v.convertible(column, table.NumberColumn)
	mark := v.marks.Columns[column]
	if own < 0 || mark == number.Unclear {
		return nil
	}
	block := v.batch.block
	v.numbers.Reset(block.Len())
	v.misses = block.Numbers(own, mark, &v.numbers, v.misses[:0])
	v.missOtherKinds(own, table.Number)
	for _, row := range v.misses {
		v.numbers.Floats[row] = math.NaN()
	}
	floats := gather(v.numbers.Floats, v.rows)
	if v.schema.Columns[column].Integers {
		// Among integers, 007 is an identifier.
		v.usualNumbers(own, &v.numerals)
		for row, span := range v.numerals.Spans {
			if span == table.LeftOut {
				floats[row] = math.NaN()
			}
		}
	}
	return floats
}

func (v *vectors) Integers(column int) []int64 {
	own := v.convertible(column, table.NumberColumn)
	if own < 0 || v.marks.Columns[column] == number.Unclear {
		return nil
	}
	texts := &v.numerals
	v.blockTexts(own, table.Number, texts)
	v.integers = table.Resize(v.integers, len(v.rows))
	for row, span := range texts.Spans {
		switch {
		case span.End != 0:
			v.integers[row] = usualInteger(texts.At(row))
		case span == table.LeftOut:
			v.integers[row] = table.NoInteger
		default:
			v.integers[row] = table.NullInteger
		}
	}
	return v.integers
}

// usualInteger reads an integer that has no plus, separator or needless zero. For other text it returns table.NoInteger.
func usualInteger(text []byte) int64 {
	const maxDigits = 19 // that fit a uint64, whatever they are
	sign := int64(1)
	if len(text) > 1 && text[0] == '-' {
		sign = -1
		text = text[1:]
	}
	if len(text) == 0 || len(text) > maxDigits || text[0] == '0' && len(text) > 1 {
		return table.NoInteger
	}
	var magnitude uint64
	for _, b := range text {
		if b-'0' > 9 {
			return table.NoInteger
		}
		magnitude = 10*magnitude + uint64(b-'0')
	}
	if magnitude >= math.MaxInt64 {
		return table.NoInteger
	}
	return sign * int64(magnitude)
}

func (v *vectors) Texts(column int, out *table.Texts) table.CellKind {
	if own := v.batch.part.binding.columns[column]; own >= 0 && v.copiesColumns {
		v.rawTexts(own, out)
		return table.Untyped
	}
	if own := v.convertible(column, table.TextColumn); own >= 0 {
		v.blockTexts(own, table.String, out)
		return table.String
	}
	if own := v.convertible(column, table.NumberColumn); own >= 0 && readsPoint(v.marks.Columns[column]) {
		v.usualNumbers(own, out)
		return table.Number
	}
	out.Reset(len(v.rows), nil)
	span := table.LeftOut
	if v.batch.part.binding.columns[column] < 0 && column != v.instantColumn {
		// The cell is from the path, or the file lacks the column, so all rows have the same.
		switch cell := v.Cell(column, 0); {
		case cell == nil:
		case cell.Kind == table.Null:
			span = table.Span{}
		case cell.Kind == table.String:
			out.Set(0, cell.Text)
			span = out.Spans[0]
		}
	}
	for row := range out.Spans {
		out.Spans[row] = span
	}
	return table.String
}

// missOtherKinds adds to the misses the cells that JSON gives another kind, such as the string "7" among numbers.
func (v *vectors) missOtherKinds(own int, kind table.CellKind) {
	if mixed, ok := v.batch.block.(format.MixedBlock); ok {
		v.misses = mixed.AppendOtherKinds(own, kind, v.misses)
	}
}

// blockTexts gives the text of the cells as the block has it. It leaves out those that are known to be of another kind.
func (v *vectors) blockTexts(own int, kind table.CellKind, out *table.Texts) {
	v.misses = v.batch.block.Texts(own, out, v.misses[:0])
	v.missOtherKinds(own, kind)
	for _, row := range v.misses {
		out.Spans[row] = table.LeftOut
	}
	out.Spans = gather(out.Spans, v.rows)
}

// rawTexts is blockTexts for CSV, with the quotes that the block has taken off.
func (v *vectors) rawTexts(own int, out *table.Texts) {
	v.blockTexts(own, table.Untyped, out)
	data := out.Base
	for row, span := range out.Spans {
		switch {
		case span.End == 0:
		case int(span.End) >= len(data):
			out.Spans[row] = table.LeftOut
		case data[span.End] == '"':
			out.Spans[row] = table.Span{Start: span.Start - 1, End: span.End + 1}
		}
	}
}

// usualNumbers is blockTexts, with all but the usual numbers left out.
func (v *vectors) usualNumbers(own int, out *table.Texts) {
	v.blockTexts(own, table.Number, out)
	_, areTyped := v.batch.block.(format.LeafBlock)
	buffer := out.Buffer()
	spans := out.Spans
	for row, span := range spans {
		start, size := int(span.Start), int(span.End-span.Start)
		switch {
		case span.End == 0:
		case areTyped && int(span.End) <= len(buffer) && buffer[span.End-1] <= '9':
			// The block has spelled a number itself, and it is neither NaN nor an infinity.
		case size <= 8 && start+8 <= len(buffer) && isUsualWord(binary.LittleEndian.Uint64(buffer[start:]), size):
		case !number.IsUsual(out.At(row)):
			spans[row] = table.LeftOut
		}
	}
}

// isUsualWord is number.IsUsual for a text of up to eight bytes, which it looks at all at once.
func isUsualWord(word uint64, size int) bool {
	const asciiZeros, pastNine, highBits = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080
	if byte(word) == '-' {
		word >>= 8
		size--
	}
	// Digits become their values. Adding pastNine then sets the high bit of every other byte.
	word = (word ^ asciiZeros) & (math.MaxUint64 >> ((64 - 8*size) & 63))
	nonDigits := (word + pastNine | word) & highBits
	whole := min(bits.TrailingZeros64(nonDigits)/8, size)
	if whole <= 0 || byte(word) == 0 && whole > 1 {
		return false
	}
	return nonDigits == 0 || nonDigits&(nonDigits-1) == 0 && whole < size-1 && byte(word>>(8*whole&63)) == '.'^'0'
}
