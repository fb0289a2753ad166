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

// decodeSymbol is the kernel's slow twin. It decodes one literal, one match or the end of the block.
func (d *decoder) decodeSymbol() error {
	d.refill() // The longest match takes 48 bits.
	symbol, length, used := d.lengths.decodeValue(d.bits, lengthMeanings)
	distance := 0
	if symbol >= firstMatchSymbol {
		// From here on, symbol is that of the distance.
		var more int
		symbol, distance, more = d.distances.decodeValue(d.bits>>used, distanceMeanings)
		used += more
	}
	switch {
	case used > d.count:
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
	d.drop(used)
	return nil
}

// decodeValue is decode for a symbol with extra bits. A symbol that has no meaning is noSymbol.
func (c *code) decodeValue(next uint64, meanings []meaning) (symbol, value, used int) {
	symbol, used = c.decode(next)
	if symbol == noSymbol || symbol >= len(meanings) {
		return noSymbol, 0, used
	}
	m := meanings[symbol]
	return symbol, m.base + lowBits(next>>used, m.extraBits), used + m.extraBits
}
