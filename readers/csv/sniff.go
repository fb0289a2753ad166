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

// sniff reads more and more of a file, until it can tell the layout. It returns nil for a file that holds only blank lines.
func (o *Opener) sniff(src *source.Source) (*layout, error) {
	stream, err := src.Open(false)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	limit := text.RecordLimitOf(src)
	maxHeadSize := limit.Length + sampleBytes // This has room for the longest record below a long preamble.
	holdsLock := false
	var head []byte
	for {
		if len(head) >= sampleBytes && !holdsLock {
			holdsLock = true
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
			// Head holds no whole row, so the record that is too long covers the offset sampleBytes.
			return nil, fault.Data(fmt.Sprintf("%s:%d: %s", src.Name, lineAt(head, sampleBytes), limit.Problem+unclosedHint))
		}
	}
}

// isEnough reports whether the rows of head will do to judge the file by.
func isEnough(head []byte, found *layout, rows []row, stop source.Stop) bool {
	if len(head) >= sampleBytes {
		return true
	}
	// Comments alone say nothing of the table below them.
	pastComments := slices.ContainsFunc(rows, func(r row) bool { return !r.isProse() })
	// If an ordinary delimiter gives all rows the header's width, further rows would not change the layout.
	isRegular := found.lexer.delimiter != Blanks && found.widths.allHave(len(found.names))
	hasRows := len(rows) >= sampleRows && (isRegular || found.widths.rows >= probeRows)
	// After a pause more rows may be long in coming, so those that have arrived must do.
	return pastComments && (hasRows || stop == source.Paused)
}

func unclosedQuoteError(name string, head []byte, r row) error {
	return fault.Data(fmt.Sprintf("%s:%d: a quote is never closed, in %s (--skip drops lines above the table)",
		name, lineAt(head, r.start), fault.Quote(head[r.start:r.end])))
}

// lineAt returns the number of the line that head[pos] lies on, from 1.
func lineAt(head []byte, pos int) int64 { return int64(countLineEnds(head[:pos])) + 1 }

// layoutOf finds the layout that the start of a file suggests, and returns the sampled rows too.
// ended says that head is the whole file. The layout is nil if head has no whole row.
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
	found.minCells = columns
	// Rows may end early only below a sure header. A header that starts with a number or a time may really be
	// the only complete row of data.
	hasSureHeader := place.header != noRow && !rows[place.header].kind(0).isTyped()
	isAligned := hasSureHeader && s.lexer.delimiter == '\t' && isPadded(rows[place.header], found.widths)
	if hasSureHeader && !isAligned {
		found.minCells = found.widths.minCells(columns)
	}
	found.mostRowsMisfit = found.widths.mostlyMisfit(found.minCells, columns)
	return found
}

// isPadded reports whether a header has empty cells between its names, and the rows have just one cell for each name.
// Extra tabs then merely align the names, and the rows do not end early.
func isPadded(header row, rows widths) bool {
	names := 0
	for _, kind := range header.kinds {
		if kind != Empty {
			names++
		}
	}
	return header.kind(0) != Empty && names < header.filled && rows.allHave(names)
}

// afterSkippedLines returns the offset after the byte order mark and the lines that the user asked to skip.
func (o *Opener) afterSkippedLines(head []byte) int {
	pos := 0
	if bytes.HasPrefix(head, []byte(source.BOM)) {
		pos = len(source.BOM)
	}
	for range o.Skip {
		pos = physicalLine(head, pos).next
	}
	return pos
}
