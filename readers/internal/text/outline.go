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

// outline is the brackets of a block's own bytes. It is drawn in parallel with those of other blocks, before anybody
// knows whether the bytes start within a string. So it serves both cases, and leaves little to do in the block's turn.
type outline struct {
	strides []strideOutline
	end     simd.JSONLexer // after the bytes, if they start outside a string
	// These count the opening brackets less the closing ones, outside and inside of strideOutline.strings.
	unquotedRise, quotedRise int
}

type strideOutline struct {
	opens, closes uint64
	strings       uint64 // if the block starts outside a string; otherwise the strings are all other bytes
}

func (o *outline) memory() int { return 24 * cap(o.strides) }

func (o *outline) draw(data []byte, startsEscaped bool) {
	var room [64]simd.JSONMasks
	lexer := simd.JSONLexer{Escaped: startsEscaped}
	strides := o.strides[:0]
	var unquoted, quoted int
	for at := 0; at < len(data); at += len(room) * simd.Stride {
		masks := lexer.Classify(room[:], data[at:])
		for i := range masks {
			m := &masks[i]
			strides = append(strides, strideOutline{opens: m.Opens, closes: m.Closes, strings: m.Strings})
			unquoted += bits.OnesCount64(m.Opens&^m.Strings) - bits.OnesCount64(m.Closes&^m.Strings)
			quoted += bits.OnesCount64(m.Opens&m.Strings) - bits.OnesCount64(m.Closes&m.Strings)
		}
	}
	*o = outline{strides: strides, end: lexer, unquotedRise: unquoted, quotedRise: quoted}
}

// after returns the state after the bytes, given the one before them.
func (o *outline) after(before nesting) nesting {
	if !before.lexer.InString {
		return nesting{lexer: o.end, depth: before.depth + o.unquotedRise}
	}
	lexer := simd.JSONLexer{InString: !o.end.InString, Escaped: o.end.Escaped}
	return nesting{lexer: lexer, depth: before.depth + o.quotedRise}
}

// beforeLast returns the state before the bytes, supposing that they end a sound array.
func (o *outline) beforeLast() nesting {
	before := nesting{lexer: simd.JSONLexer{InString: o.end.InString}}
	before.depth = -o.after(before).depth
	return before
}

// elementEnds yields the place after each element that ends within the bytes, from the last to the first.
func (o *outline) elementEnds(before nesting) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		depth := o.after(before).depth
		for i := len(o.strides) - 1; i >= 0; i-- {
			stride := o.strides[i]
			if before.lexer.InString {
				stride.strings = ^stride.strings
			}
			for brackets := (stride.opens | stride.closes) &^ stride.strings; brackets != 0; {
				at := bits.Len64(brackets) - 1
				brackets &^= 1 << at
				if stride.opens>>at&1 != 0 {
					depth--
					continue
				}
				if depth == ElementDepth && !yield(i*simd.Stride+at+1) {
					return
				}
				depth++
			}
		}
	}
}

// ArrayPart says which part of a JSON array a block holds. All but the last end right after an element.
type ArrayPart struct {
	IsFirst   bool // it starts where the input does, and not after an element
	IsLast    bool
	IsSkimmed bool // the bytes before it were left out, so its start is a guess
}

// cutArray is Block.cut for a JSON array. A record that is too long stays in the block, for the format to say why.
func (b *Block) cutArray(before carry) carry {
	if b.claim.afterJump {
		before = b.skipToElement()
	} else if before.nesting.lexer.Escaped {
		b.outline.draw(b.Data[b.Start:b.End], true)
	}
	b.Array = ArrayPart{IsFirst: !before.followsElement, IsLast: b.claim.stop == source.Ended, IsSkimmed: b.claim.afterJump}
	isAdopted := b.prepend(before.data)
	if b.Array.IsLast {
		return carry{}
	}
	whole := 0
	for end := range b.outline.elementEnds(before.nesting) {
		whole = b.End - b.Start - b.claim.length + end
		break
	}
	if whole == 0 && b.End-b.Start > b.cutter.limit.Length {
		b.TooLong = true
		return carry{aborted: true}
	}
	after := b.cutAfter(whole, isAdopted)
	after.nesting = b.outline.after(before.nesting)
	after.followsElement = before.followsElement || whole > 0
	return after
}

// skipToElement starts the last block of a skim after the first element that ends in it.
func (b *Block) skipToElement() carry {
	first := b.claim.length
	for end := range b.outline.elementEnds(b.outline.beforeLast()) {
		first = end
	}
	b.Start += first
	return carry{followsElement: true}
}
