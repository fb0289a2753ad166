package gunzip

import (
	"bytes"
	"slices"
)

// The kinds of block.
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

// These are the code lengths, by symbol, of the two Huffman codes of a fixed block.
var (
	fixedLengths = slices.Concat(
		bytes.Repeat([]byte{8}, 144), bytes.Repeat([]byte{9}, 112), bytes.Repeat([]byte{7}, 24), bytes.Repeat([]byte{8}, 8))
	fixedDistances = bytes.Repeat([]byte{5}, 32)
)

func (d *decoder) startBlock() error {
	header, err := d.take(3)
	if err != nil {
		return err
	}
	d.isLastBlock = header&1 != 0
	switch header >> 1 {
	case storedBlock:
		return d.startStored()
	case fixedBlock:
		return d.startCoded(fixedLengths, fixedDistances)
	case dynamicBlock:
		return d.startDynamic()
	}
	return d.damage()
}

func (d *decoder) endBlock() {
	d.stage = blockHeader
	if d.isLastBlock {
		d.stage = memberEnd
	}
}

func (d *decoder) startStored() error {
	d.skipToByte()
	sizes, err := d.take(32)
	if err != nil {
		return err
	}
	// The size is followed by its complement.
	if uint16(sizes) != ^uint16(sizes>>16) {
		return d.damage()
	}
	d.storedLeft = int(uint16(sizes))
	d.stage = storedBytes
	return nil
}

// copyStored copies bytes until the output reaches limit, or the block or the buffered input ends.
func (d *decoder) copyStored(limit int) error {
	room := d.output[d.end:min(limit, d.end+d.storedLeft)]
	done := 0
	// The first bytes may have been moved from the input to the bits already.
	for ; done < len(room) && d.count > 0; done++ {
		room[done] = byte(d.bits)
		d.drop(8)
	}
	if d.count == 0 {
		d.bits = 0 // It may hold a preview of the bytes that are copied next.
		copied := copy(room[done:], d.input[d.at:d.filled])
		d.at += copied
		done += copied
	}
	d.end += done
	d.storedLeft -= done
	if d.storedLeft == 0 {
		d.endBlock()
	}
	if done < len(room) {
		return errNeedsInput
	}
	return nil
}

// startDynamic reads the code lengths that define the block's two Huffman codes. These lengths are themselves written
// in a third Huffman code, which RFC 1951 calls the code length code.
func (d *decoder) startDynamic() error {
	counts, err := d.take(14)
	if err != nil {
		return err
	}
	lengthSymbols := firstMatchSymbol + (counts & 31) // HLIT in the RFC
	distanceSymbols := 1 + (counts >> 5 & 31)         // HDIST
	thirdCodeSymbols := 4 + (counts >> 10)            // HCLEN
	if lengthSymbols > len(lengthMeanings) || distanceSymbols > len(distanceMeanings) {
		return d.damage()
	}
	// The third code is no longer needed by the time the distance code is defined, so the two share their memory.
	thirdCode := &d.distances
	if err := d.readThirdCode(thirdCode, thirdCodeSymbols); err != nil {
		return err
	}
	var room [2 * maxSymbols]byte
	lengths := room[:lengthSymbols+distanceSymbols]
	if err := d.readLengths(thirdCode, lengths); err != nil {
		return err
	}
	return d.startCoded(lengths[:lengthSymbols], lengths[lengthSymbols:])
}

// lengthsOrder is the order in which the symbols of the third code get their lengths.
var lengthsOrder = [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

func (d *decoder) readThirdCode(c *code, count int) error {
	var lengths [len(lengthsOrder)]byte
	for _, symbol := range lengthsOrder[:count] {
		length, err := d.take(3)
		if err != nil {
			return err
		}
		lengths[symbol] = byte(length)
	}
	if isSound := c.define(lengths[:]); !isSound {
		return d.damage()
	}
	return nil
}

// In the third code, the symbol repeatLatest stands for a run of the latest length. The two after it stand for runs of zeros.
const repeatLatest = 16

var runMeanings = [...]meaning{{base: 3, extraBits: 2}, {base: 3, extraBits: 3}, {base: 11, extraBits: 7}}

// readLengths reads code lengths that are written in the third code, c. lengths must be all zeros before the call.
func (d *decoder) readLengths(c *code, lengths []byte) error {
	for next := 0; next < len(lengths); {
		symbol, err := d.takeSymbol(c)
		if err != nil {
			return err
		}
		if symbol < repeatLatest {
			lengths[next] = byte(symbol)
			next++
			continue
		}
		run := runMeanings[symbol-repeatLatest]
		extra, err := d.take(run.extraBits)
		if err != nil {
			return err
		}
		end := next + run.base + extra
		repeatsNothing := symbol == repeatLatest && next == 0
		if end > len(lengths) || repeatsNothing {
			return d.damage()
		}
		if symbol == repeatLatest {
			for i := next; i < end; i++ {
				lengths[i] = lengths[next-1]
			}
		}
		next = end
	}
	return nil
}

// startCoded starts a fixed or dynamic block, given the code lengths of its two Huffman codes.
func (d *decoder) startCoded(lengths, distances []byte) error {
	if isSound := d.lengths.define(lengths) && d.distances.define(distances); !isSound {
		return d.damage()
	}
	d.lengths.fillTable(lengthTableBits, lengthMeanings)
	d.distances.fillTable(distanceTableBits, distanceMeanings)
	d.stage = codedSymbols
	return nil
}
