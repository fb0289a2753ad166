package text

import (
	"math/bits"

	"tsthin/internal/simd"
	"tsthin/readers/internal/source"
)

// ElementDepth is how many brackets are open between the elements of a JSON array.
const ElementDepth = 1

// nesting is the state of a JSON text between two bytes.
type nesting struct {
	lexer simd.JSONLexer
	depth int
}

// outline records the brackets in a block's claimed bytes. It is built in parallel with other blocks, before the carry
// tells whether the bytes start within a string. So it serves both cases, and little is left to do once the carry arrives.
type outline struct {
	strides []strideOutline
	end     simd.JSONLexer // after the bytes, if they start outside a string
	// These are the change in depth across the bytes: the opening brackets less the closing ones.
	depthChangeFromOutside int // if the bytes start outside a string
	depthChangeFromInside  int // if they start within one
}

// strideOutline has a bit for each byte of one stride.
type strideOutline struct {
	opens, closes uint64
	strings       uint64 // the bytes within strings, if the block starts outside one; otherwise the mask has to be inverted
}

func (o *outline) memory() int { return 24 * cap(o.strides) }

// build outlines data. startsEscaped says that the byte before data is a backslash that escapes the first byte.
func (o *outline) build(data []byte, startsEscaped bool) {
	var room [64]simd.JSONMasks
	lexer := simd.JSONLexer{Escaped: startsEscaped}
	strides := o.strides[:0]
	var unquoted, quoted int
	for pos := 0; pos < len(data); pos += len(room) * simd.Stride {
		masks := lexer.Classify(room[:], data[pos:])
		for i := range masks {
			m := &masks[i]
			strides = append(strides, strideOutline{opens: m.Opens, closes: m.Closes, strings: m.Strings})
			unquoted += bits.OnesCount64(m.Opens&^m.Strings) - bits.OnesCount64(m.Closes&^m.Strings)
			quoted += bits.OnesCount64(m.Opens&m.Strings) - bits.OnesCount64(m.Closes&m.Strings)
		}
	}
	*o = outline{strides: strides, end: lexer, depthChangeFromOutside: unquoted, depthChangeFromInside: quoted}
}

// after returns the state after the outlined bytes, given the state before them.
func (o *outline) after(before nesting) nesting {
	if !before.lexer.InString {
		return nesting{lexer: o.end, depth: before.depth + o.depthChangeFromOutside}
	}
	lexer := simd.JSONLexer{InString: !o.end.InString, Escaped: o.end.Escaped}
	return nesting{lexer: lexer, depth: before.depth + o.depthChangeFromInside}
}

// beforeLastBlock works out the state before the outlined bytes, assuming that they are the end of a valid array.
// Such an array ends outside any string, at depth zero.
func (o *outline) beforeLastBlock() nesting {
	before := nesting{lexer: simd.JSONLexer{InString: o.end.InString}}
	before.depth = -o.after(before).depth
	return before
}

// elementEnds yields the offset after each element that ends within the outlined bytes, from the last element to the first.
func (o *outline) elementEnds(before nesting) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		depth := o.after(before).depth
		for i := len(o.strides) - 1; i >= 0; i-- {
			stride := o.strides[i]
			if before.lexer.InString {
				stride.strings = ^stride.strings
			}
			for brackets := (stride.opens | stride.closes) &^ stride.strings; brackets != 0; {
				bit := bits.Len64(brackets) - 1
				brackets &^= 1 << bit
				if stride.opens>>bit&1 != 0 {
					depth--
					continue
				}
				if depth == ElementDepth && !yield(i*simd.Stride+bit+1) {
					return
				}
				depth++
			}
		}
	}
}

// ArrayPart says which part of a JSON array a block holds. Each block but the last ends right after an element.
type ArrayPart struct {
	IsFirst   bool // the block starts where the input does, rather than after an element
	IsLast    bool
	IsSkimmed bool // a skim has left out the bytes before the block, so its first element's start is a guess
}

// cutArray is Block.cut for a JSON array. An element that is too long stays in the block, so that the format can diagnose it.
func (b *Block) cutArray(before carry) carry {
	if b.claim.afterJump {
		before = b.skipToElement()
	} else if before.nesting.lexer.Escaped {
		// The previous block ended with a backslash, which the outline did not allow for.
		b.outline.build(b.Data[b.Start:b.End], true)
	}
	b.Array = ArrayPart{IsFirst: !before.followsElement, IsLast: b.claim.stop == source.Ended, IsSkimmed: b.claim.afterJump}
	isAdopted := b.prepend(before.data)
	if b.Array.IsLast {
		return carry{}
	}
	wholeLength := 0
	for end := range b.outline.elementEnds(before.nesting) {
		carriedLength := b.End - b.Start - b.claim.length
		wholeLength = carriedLength + end
		break // The last element's end comes first.
	}
	if wholeLength == 0 && b.End-b.Start > b.cutter.limit.Length {
		b.TooLong = true
		return carry{aborted: true}
	}
	after := b.cutAfter(wholeLength, isAdopted)
	after.nesting = b.outline.after(before.nesting)
	after.followsElement = before.followsElement || wholeLength > 0
	return after
}

// skipToElement starts the last block of a skim after the first element that ends in it.
func (b *Block) skipToElement() carry {
	firstEnd := b.claim.length
	for end := range b.outline.elementEnds(b.outline.beforeLastBlock()) {
		firstEnd = end
	}
	b.Start += firstEnd
	return carry{followsElement: true}
}
