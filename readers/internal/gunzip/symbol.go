package gunzip

// decodeSymbols decodes until the output reaches limit, or the block or the buffered input ends.
func (d *decoder) decodeSymbols(limit int) error {
	for d.stage == codedSymbols {
		d.runKernel(limit)
		if d.end >= limit {
			return nil
		}
		if err := d.decodeSymbol(); err != nil {
			return err
		}
	}
	return nil
}

// decodeSymbol is the slow path beside the kernel. It decodes one literal, one match or the end of the block.
func (d *decoder) decodeSymbol() error {
	d.refill() // The longest match takes 48 bits.
	symbol, length, usedBits := d.lengths.decodeValue(d.bits, lengthMeanings)
	distance := 0
	if symbol >= firstMatchSymbol {
		// From here on, symbol is the distance's symbol.
		var distanceBits int
		symbol, distance, distanceBits = d.distances.decodeValue(d.bits>>usedBits, distanceMeanings)
		usedBits += distanceBits
	}
	switch {
	case usedBits > d.count:
		return errNeedsInput
	case symbol == noSymbol || distance > d.end:
		return d.damage()
	case distance > 0:
		// A match may overlap itself, so it is copied byte by byte.
		for range length {
			d.output[d.end] = d.output[d.end-distance]
			d.end++
		}
	case symbol == endOfBlock:
		d.endBlock()
	default:
		d.output[d.end] = byte(symbol)
		d.end++
	}
	d.drop(usedBits)
	return nil
}

// decodeValue decodes a symbol and its extra bits, and returns the value that they stand for.
// It returns noSymbol for a symbol that is not among meanings.
func (c *code) decodeValue(next uint64, meanings []meaning) (symbol, value, usedBits int) {
	symbol, usedBits = c.decode(next)
	if symbol == noSymbol || symbol >= len(meanings) {
		return noSymbol, 0, usedBits
	}
	m := meanings[symbol]
	return symbol, m.base + lowBits(next>>usedBits, m.extraBits), usedBits + m.extraBits
}
