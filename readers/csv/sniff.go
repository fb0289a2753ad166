package csv

import (
	"bytes"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

const firstHeadSize = 32 << 10

// sniff reads more and more of a file until its layout shows. It returns nil for a file that holds only blank lines.
func (o *Opener) sniff(src *source.Source) (*layout, error) {
	stream, err := src.Open(false)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	limit := text.RecordLimitOf(src)
	maxHeadSize := limit.Length + enoughBytes // It has room for the longest record below a long preamble.
	isLarge := false
	var head []byte
	for {
		if len(head) >= enoughBytes && !isLarge {
			isLarge = true
			o.largeHead.Lock()
			defer o.largeHead.Unlock()
		}
		var stop source.Stop
		head, stop, err = stream.ReadMore(head, min(max(4*len(head), firstHeadSize), maxHeadSize))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", src.Name, err)
		}
		found, rows := o.layoutOf(head, stop == source.Ended)
		isFull := len(head) >= maxHeadSize
		switch {
		case len(rows) > 0 && rows[0].unclosed:
			return nil, unclosedQuoteError(src.Name, head, rows[0])
		case stop == source.Ended:
			return found, nil
		case found != nil && (isFull || found.hasData && isEnough(head, found, rows, stop)):
			return found, nil
		case isFull:
			// No record ends in all of head, so the long one has started by enoughBytes.
			return nil, fault.Data(fmt.Sprintf("%s:%d: %s", src.Name, lineAt(head, enoughBytes), limit.Problem+unclosedHint))
		}
	}
}

// isEnough reports whether the rows of head will do to judge the file by.
func isEnough(head []byte, found *layout, rows []row, stop source.Stop) bool {
	if len(head) >= enoughBytes {
		return true
	}
	// Comments alone say nothing of the table below them.
	pastComments := slices.ContainsFunc(rows, func(r row) bool { return !r.isProse() })
	// Rows that all have the header's width under a usual delimiter leave nothing for the rest of the probe to decide.
	isPlain := found.lexer.delimiter != Blanks && found.widths.byCells[len(found.names)] == found.widths.rows
	hasRows := len(rows) >= enoughRows && (isPlain || found.widths.rows >= probeRows)
	// After a pause more rows may be long in coming, so those that have arrived must do.
	return pastComments && (hasRows || stop == source.Paused)
}

func unclosedQuoteError(name string, head []byte, r row) error {
	return fault.Data(fmt.Sprintf("%s:%d: a quote is never closed, in %s (--skip drops lines above the table)",
		name, lineAt(head, r.start), fault.Quote(head[r.start:r.end])))
}

// lineAt returns the number of the line that head[at] lies on, from 1.
func lineAt(head []byte, at int) int64 { return int64(countLineEnds(head[:at])) + 1 }

// layoutOf finds the layout that the start of a file suggests, and the rows that it goes by.
// It returns nil if head has no whole row.
func (o *Opener) layoutOf(head []byte, ended bool) (*layout, []row) {
	if !ended && !bytes.ContainsAny(head, "\r\n") {
		return nil, nil
	}
	start := o.afterSkippedLines(head)
	candidates := usualDelimiters
	hint, hasHint := findDelimiterHint(head, start, ended)
	if hasHint {
		candidates = []byte{hint.delimiter}
		start = hint.next
	}
	if o.Delimiter != 0 {
		candidates = []byte{o.Delimiter}
	}
	sampler, rows := o.pickDelimiter(candidates, head, start, ended)
	if len(rows) == 0 {
		return nil, nil
	}
	found := o.layoutOfRows(sampler, head, rows, ended)
	if !hasHint && o.Delimiter == 0 {
		if aligned, alignedRows := o.alignedLayout(found, rows, head, start, ended); aligned != nil {
			found = aligned
			rows = alignedRows
		}
	}
	found.headerLine += lineAt(head, start)
	if hasHint {
		found.repeatable = append(found.repeatable, []byte(hintPrefix+string(sampler.lexer.delimiter)))
	}
	return found, rows
}

// layoutOfRows finds the layout under one delimiter.
func (o *Opener) layoutOfRows(s sampler, head []byte, rows []row, ended bool) *layout {
	place := o.placeHeader(rows, s.lexer.delimiter)
	found := newLayout(s, head, rows, place)
	columns := len(found.names)
	found.widths = found.countWidths(head, ended)
	found.fewestCells = columns
	// A first row that starts with a number or a time may be data, and the only whole row.
	if place.header != noRow && !rows[place.header].kind(0).isTyped() {
		found.fewestCells = found.widths.fewestCells(columns)
	}
	found.isMisfit = found.widths.mostlyMisfit(found.fewestCells, columns)
	return found
}

// afterSkippedLines returns the place after the byte order mark and the lines that the user asked to skip.
func (o *Opener) afterSkippedLines(head []byte) int {
	at := 0
	if bytes.HasPrefix(head, []byte(source.BOM)) {
		at = len(source.BOM)
	}
	for range o.Skip {
		at = physicalLine(head, at).next
	}
	return at
}
