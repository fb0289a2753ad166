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

// vectors implements table.Vectors for some rows of one block. It belongs to its decoder, and owns the slices that it returns.
//
// Its methods for whole columns use the block's fast paths, and leave out every cell that the decoder would change.
// The caller gets those cells one by one, from Cell.
type vectors struct {
	*decoder
	batch *blockBatch
	marks *infer.Marks
	rows  []int32 // the block's rows that are wanted, in rising order
	times []int64 // by the block's rows

	// convertsColumns is false if converting whole columns would cost more than it saves, or could not be trusted.
	convertsColumns bool
	copiesColumns   bool                        // the cells go from CSV to CSV
	fileKinds       map[*binding][]table.Column // caches the columns as each file declares them

	// These buffers are reused.
	cell     table.Cell
	misses   []int32
	numbers  table.Numbers
	numerals table.Texts
	integers []int64
}

// Vectors implements table.VectorDecoder.
func (d *decoder) Vectors(source table.Source, rows []int32, times []int64) table.Vectors {
	b, isBlock := source.(*blockBatch)
	if !isBlock || !d.hasVectors {
		return nil
	}
	if !d.loadColumns(b) {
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
	// The block converts all its rows, which pays only if at least a quarter of them are wanted.
	hasEnoughRows := 4*len(rows) >= b.block.Len()
	v.convertsColumns = !d.isNative && !d.schema.Nulls.HasTokens() && hasEnoughRows
	v.copiesColumns = d.isNative && d.isDelimited && hasEnoughRows
	return v
}

// columnBlock is a format.LeafBlock whose columns can be decoded and copied one by one.
type columnBlock interface {
	LoadColumn(column int) bool
	AppendColumn(column int, leaves []parquetrow.Column, rows []int32, sizeLimit int) bool
}

// loadColumns reports whether the block can convert all of the decoder's columns. For Parquet, it decodes their pages first.
func (d *decoder) loadColumns(b *blockBatch) bool {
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
		if fileColumn := b.part.binding.columns[column]; fileColumn >= 0 && !isAtHand(fileColumn) {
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
	fileColumn := v.batch.part.binding.columns[column]
	return ok && fileColumn >= 0 && stored.AppendColumn(fileColumn, leaves, v.rows, sizeLimit)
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

// convertibleColumn returns the file's number for one of the table's columns, if the block may convert that column as a
// whole to the given kind. Otherwise it returns -1.
func (v *vectors) convertibleColumn(column int, kind table.Kind) int {
	binding := v.batch.part.binding
	fileColumn := binding.columns[column]
	isRespelled := column == v.instantColumn || v.showsSeconds[column]
	if fileColumn < 0 || !v.convertsColumns || v.schema.Columns[column].Kind != kind || isRespelled {
		return -1
	}
	if v.batch.part.fillsNullsFromPath(column) {
		return -1
	}
	if v.schema.Columns[column].Unit != "" {
		return -1 // The cells of a column with a unit stay text, even a zero that lacks the unit.
	}
	if v.fileKinds[binding] == nil {
		v.fileKinds[binding] = binding.schema.Columns()
	}
	if declared := v.fileKinds[binding][fileColumn].Kind; declared != "" && declared != kind {
		return -1
	}
	return fileColumn
}

// gather moves the items of some rows to the front, and returns that part of items. The rows must be in rising order.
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
	fileColumn := v.convertibleColumn(column, table.NumberColumn)
	mark := v.marks.Columns[column]
	if fileColumn < 0 || mark == number.Unclear {
		return nil
	}
	block := v.batch.block
	v.numbers.Reset(block.Len())
	v.misses = block.Numbers(fileColumn, mark, &v.numbers, v.misses[:0])
	v.addMissesOfOtherKinds(fileColumn, table.Number)
	for _, row := range v.misses {
		v.numbers.Floats[row] = math.NaN()
	}
	floats := gather(v.numbers.Floats, v.rows)
	if v.schema.Columns[column].Integers {
		// Among integers, a cell such as 007 is an identifier, which must stay text.
		v.usualNumbers(fileColumn, &v.numerals)
		for row, span := range v.numerals.Spans {
			if span == table.LeftOut {
				floats[row] = math.NaN()
			}
		}
	}
	return floats
}

func (v *vectors) Integers(column int) []int64 {
	fileColumn := v.convertibleColumn(column, table.NumberColumn)
	if fileColumn < 0 || v.marks.Columns[column] == number.Unclear {
		return nil
	}
	texts := &v.numerals
	v.blockTexts(fileColumn, table.Number, texts)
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

// usualInteger reads an integer that has no plus sign, separator or leading zero. For other text it returns table.NoInteger.
func usualInteger(text []byte) int64 {
	const maxDigits = 19 // Any number with so many digits fits a uint64.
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
	if fileColumn := v.batch.part.binding.columns[column]; fileColumn >= 0 && v.copiesColumns {
		v.rawTexts(fileColumn, out)
		return table.Untyped
	}
	if fileColumn := v.convertibleColumn(column, table.TextColumn); fileColumn >= 0 {
		v.blockTexts(fileColumn, table.String, out)
		return table.String
	}
	if fileColumn := v.convertibleColumn(column, table.NumberColumn); fileColumn >= 0 && readsPoint(v.marks.Columns[column]) {
		v.usualNumbers(fileColumn, out)
		return table.Number
	}
	out.Reset(len(v.rows), nil)
	span := table.LeftOut
	if v.batch.part.binding.columns[column] < 0 && column != v.instantColumn {
		// The cell is from the path, or the file lacks the column, so all rows have the same.
		switch cell := v.Cell(column, 0); {
		case cell == nil: // It stays left out.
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

// addMissesOfOtherKinds adds to v.misses the cells that have another kind in JSON, such as the string "7" among numbers.
func (v *vectors) addMissesOfOtherKinds(fileColumn int, kind table.CellKind) {
	if mixed, ok := v.batch.block.(format.MixedBlock); ok {
		v.misses = mixed.AppendOtherKinds(fileColumn, kind, v.misses)
	}
}

// blockTexts fills out with the cells of v.rows, as the block has them.
// It leaves out the cells that the block misses, and those that are known to be of another kind.
func (v *vectors) blockTexts(fileColumn int, kind table.CellKind, out *table.Texts) {
	v.misses = v.batch.block.Texts(fileColumn, out, v.misses[:0])
	v.addMissesOfOtherKinds(fileColumn, kind)
	for _, row := range v.misses {
		out.Spans[row] = table.LeftOut
	}
	out.Spans = gather(out.Spans, v.rows)
}

// rawTexts is blockTexts for a copy from CSV to CSV. The block gives quoted cells without their quotes, so this widens their
// spans to include the quotes again.
func (v *vectors) rawTexts(fileColumn int, out *table.Texts) {
	v.blockTexts(fileColumn, table.Untyped, out)
	data := out.Base
	for row, span := range out.Spans {
		switch {
		case span.End == 0: // The cell is null or left out.
		case int(span.End) >= len(data): // The text is a copy, or nothing follows it, so no quote can be looked for.
			out.Spans[row] = table.LeftOut
		case data[span.End] == '"':
			out.Spans[row] = table.Span{Start: span.Start - 1, End: span.End + 1}
		}
	}
}

// usualNumbers is blockTexts for numbers. It leaves out those that fail number.IsUsual, such as 007 or 1,234.
func (v *vectors) usualNumbers(fileColumn int, out *table.Texts) {
	v.blockTexts(fileColumn, table.Number, out)
	_, isParquet := v.batch.block.(format.LeafBlock)
	buffer := out.Buffer()
	spans := out.Spans
	for row, span := range spans {
		start, size := int(span.Start), int(span.End-span.Start)
		// Every case but the last keeps the cell as it is.
		switch {
		case span.End == 0:
		case isParquet && int(span.End) <= len(buffer) && buffer[span.End-1] <= '9':
			// The block has spelled a number itself, and it is neither NaN nor an infinity.
		case size <= 8 && start+8 <= len(buffer) && isUsualInEightBytes(binary.LittleEndian.Uint64(buffer[start:]), size):
		case !number.IsUsual(out.At(row)):
			spans[row] = table.LeftOut
		}
	}
}

// isUsualInEightBytes is number.IsUsual for a text of up to eight bytes, which are loaded into word with the first byte lowest.
func isUsualInEightBytes(word uint64, size int) bool {
	const asciiZeros, pastNine, highBits = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080
	if byte(word) == '-' {
		word >>= 8
		size--
	}
	// Digits become their values, and the bytes beyond the text become zero.
	// Adding pastNine then sets the high bit of each byte that is no digit.
	word = (word ^ asciiZeros) & (math.MaxUint64 >> ((64 - 8*size) & 63))
	nonDigits := (word + pastNine | word) & highBits
	wholeDigits := min(bits.TrailingZeros64(nonDigits)/8, size)
	if wholeDigits <= 0 || byte(word) == 0 && wholeDigits > 1 { // The text starts with no digit, or with a needless zero.
		return false
	}
	// The text is either all digits, or has exactly one other byte: a point, with digits after it.
	return nonDigits == 0 || nonDigits&(nonDigits-1) == 0 && wholeDigits < size-1 && byte(word>>(8*wholeDigits&63)) == '.'^'0'
}
