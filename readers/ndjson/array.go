package ndjson

import (
	"bytes"
	"math"
	"math/bits"

	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/readers/internal/text"
)

// element says where an element of an array lies in a block.
type element struct {
	line        int32 // how many line feeds the block has before the element
	end         int32 // in the bytes as they were read
	squeezedEnd int32 // in the squeezed copy
}

// squeezer copies a part of a JSON array without the blanks between its tokens, and finds the elements.
type squeezer struct {
	squeezed []byte // the copy, with a margin on each side
	elements []element
	feeds    int // the number of line feeds so far
	// firstJoin is the first offset where a word or number follows another after only blanks, as in "1 2", or math.MaxInt.
	// That is invalid JSON, but the copy would have the valid "12".
	firstJoin int

	// These are the state between two strides.
	length      int // of the copy so far, with its margin
	depth       int
	elementLine int
	afterWord   uint64 // 1 if the last byte was part of a word or number
	inGap       uint64 // 1 if the stride ended in a run of blanks that follows a word or number
}

// squeeze copies data and finds its elements. data must start outside any string, where depth brackets are open.
func (s *squeezer) squeeze(data []byte, depth int) {
	*s = squeezer{
		squeezed:  table.Resize(s.squeezed, text.Margin+len(data)+simd.Stride+text.Margin),
		elements:  s.elements[:0],
		firstJoin: math.MaxInt,
		length:    text.Margin,
		depth:     depth,
	}
	const strides = 64
	var lexer simd.JSONLexer
	var room [strides]simd.JSONMasks
	var kept [strides]uint64
	for pos := 0; pos < len(data); pos += strides * simd.Stride {
		masks := lexer.Classify(room[:], data[pos:])
		copied := s.squeezed[s.length:]
		for i := range masks {
			kept[i] = s.takeStride(&masks[i], pos+i*simd.Stride)
		}
		piece := data[pos:]
		if size := len(masks) * simd.Stride; len(piece) < size {
			var padded [strides * simd.Stride]byte
			copy(padded[:], piece)
			piece = padded[:]
		}
		simd.Squeeze(copied, piece, kept[:len(masks)])
	}
}

// takeStride notes the elements that end in the stride at offset, and returns a mask of the bytes to keep.
func (s *squeezer) takeStride(m *simd.JSONMasks, offset int) uint64 {
	blanks := m.Blanks &^ m.Strings
	words := ^(m.Strings | m.Quotes | m.Opens | m.Closes | m.Separators | m.Blanks)
	// Adding the first bit of a run of blanks carries into the byte after the run.
	gapStarts := (words<<1 | s.afterWord) & blanks
	gapEnds, inGap := bits.Add64(blanks, gapStarts, s.inGap)
	if joins := gapEnds & words; joins != 0 {
		s.firstJoin = min(s.firstJoin, offset+bits.TrailingZeros64(joins))
	}
	s.afterWord = words >> 63
	s.inGap = inGap

	depth := s.depth
	for brackets := (m.Opens | m.Closes) &^ m.Strings; brackets != 0; brackets &= brackets - 1 {
		bracket := brackets & -brackets
		if m.Opens&bracket != 0 {
			if depth == text.ElementDepth {
				s.elementLine = s.feeds + bits.OnesCount64(m.Feeds&(bracket-1))
			}
			depth++
			continue
		}
		depth--
		if depth == text.ElementDepth {
			s.elements = append(s.elements, element{
				line:        int32(s.elementLine),
				end:         int32(offset + bits.TrailingZeros64(bracket) + 1),
				squeezedEnd: int32(s.length + bits.OnesCount64(^blanks&(bracket-1)) + 1),
			})
		}
	}
	s.depth = depth
	s.feeds += bits.OnesCount64(m.Feeds)
	s.length += bits.OnesCount64(^blanks)
	return ^blanks
}

// makeLines turns the squeezed copy into NDJSON, by replacing the comma or opening bracket before each element with a line end.
// It returns where the lines start and end. It stops at the first element that is not an object, lacks its comma,
// reaches past firstJoin or is longer than limit, and drops that element and all later ones.
func (s *squeezer) makeLines(isFirst bool, limit int) (start, end int) {
	separator := byte(',')
	if isFirst {
		separator = '['
	}
	previous := element{squeezedEnd: text.Margin}
	for i, e := range s.elements {
		pos := previous.squeezedEnd
		startsWell := s.squeezed[pos] == separator && s.squeezed[pos+1] == '{'
		if !startsWell || int(e.end) > s.firstJoin || int(e.end-previous.end) > limit {
			s.elements = s.elements[:i]
			break
		}
		s.squeezed[pos] = '\n'
		separator = ','
		previous = e
	}
	s.squeezed[previous.squeezedEnd] = '\n'
	end = int(previous.squeezedEnd) + 1
	clear(s.squeezed[end : end+text.Margin])
	return text.Margin + 1, end
}

func (s *squeezer) memory() int64 { return int64(cap(s.squeezed) + 12*cap(s.elements)) }

// readElements reads a part of an array, by making a line of each element.
func (b *block) readElements() {
	data := b.Data[b.Start:b.End]
	if len(data) == 0 && !b.Array.IsLast {
		return
	}
	s := &b.squeezer
	depth := text.ElementDepth
	if b.Array.IsFirst {
		depth = 0
	}
	s.squeeze(data, depth)
	b.Start, b.End = s.makeLines(b.Array.IsFirst, b.RecordLimit().Length)
	b.Data = s.squeezed
	b.readLines()

	// Each line that was read is a sound element. What follows them is the end of the array, or a fault.
	soundCount := int(b.lines)
	soundEnd := 0
	if soundCount > 0 {
		soundEnd = int(s.elements[soundCount-1].end)
	}
	if !b.file.countsElements {
		b.placeByLines()
	}
	isAllSound := soundEnd == len(data) && !b.Array.IsLast
	if !isAllSound && !b.Array.IsSkimmed {
		b.checkRest(data, soundEnd)
	}
}

// checkRest adds a fatal fault, unless the data after the last sound element is the proper end of the array.
func (b *block) checkRest(data []byte, soundEnd int) {
	rest := arrayRest{
		data:    data[soundEnd:],
		isFirst: b.Array.IsFirst && soundEnd == 0,
		isLast:  b.Array.IsLast,
		limit:   b.RecordLimit(),
	}
	pos, problem := rest.diagnose()
	if problem == "" {
		return
	}
	if !b.file.countsElements {
		b.lines = int64(bytes.Count(data[:soundEnd+pos], []byte("\n")))
	}
	b.addFault(problem, true)
}

// placeByLines turns the places in a block from counts of elements into counts of the input's lines.
func (b *block) placeByLines() {
	elements := b.squeezer.elements
	for row, index := range b.rowLines {
		b.rowLines[row] = elements[index].line
	}
	for i := range b.faults {
		place := &b.faults[i].Place
		place.Line = int64(elements[place.Line].line)
	}
	for i := range b.NewColumns() {
		place := &b.NewColumns()[i].Place
		place.Line = int64(elements[place.Line].line)
	}
	b.lines = int64(b.squeezer.feeds)
}

// sharesLines reports whether the start of an array has several elements on a line, so that a line is of no use as a place.
func sharesLines(head []byte) bool {
	var s squeezer
	s.squeeze(head, 0)
	for i := 1; i < len(s.elements); i++ {
		if s.elements[i].line == s.elements[i-1].line {
			return true
		}
	}
	return s.feeds == 0
}
