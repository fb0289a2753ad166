package layout

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
	"tsthin/writers"
)

// encoder turns the rows of one batch or stretch into the output's bytes, a piece at a time. One goroutine has it at a time.
type encoder struct {
	options      *WriterOptions
	format       writers.Encoder
	decoder      table.Decoder
	needsCells   bool
	needsLabels  bool
	needsTimes   bool // each row of a piece has its time beside it
	dropsRepeats bool
	editor       table.RecordEditor // nil unless the layout edits records
	mapped       *mappedVectors     // nil unless the layout is mapped

	// What is loaded: the kept rows of a batch, or else results.
	batch       *table.Batch
	kept        []int32 // the source's rows, in order
	times       []int64 // by the source's rows
	results     spill.Records
	next, count int
	latest      spill.Key // of the last result

	// isSwollen says that it has met huge rows. Its buffers would keep their memory, so it is not used again.
	isSwollen bool

	// The piece.
	encoded, labels writers.Encoded
	err             error
	tooNarrow       error // the first row that needs a wider type

	row        table.Row
	record     []byte
	edited     []byte
	scratch    []byte // for the text of a time
	cells      []table.Cell
	isKept     []uint8 // by the source's rows: 1 or 0
	period     windowing.Bounds
	periodName []byte
}

var (
	noKey    = spill.Key{Major: -1}
	noPeriod = windowing.Bounds{First: 1}
)

func newEncoder(options *WriterOptions, dropsRepeats bool) *encoder {
	e := &encoder{
		options:      options,
		format:       options.Out.NewEncoder(),
		decoder:      options.NewDecoder(),
		needsCells:   options.Layout.Kind == Rows && options.Out.NeedsCells(),
		needsLabels:  options.Period != nil || len(options.Out.SplitBy) > 0,
		needsTimes:   options.Out.NeedsTimes(),
		dropsRepeats: dropsRepeats,
		latest:       noKey,
		period:       noPeriod,
	}
	if l := options.Layout; l.isMapped() {
		e.mapped = &mappedVectors{layout: l, sources: l.sources()}
	}
	if options.Layout.editsRecords() {
		e.editor, _ = e.decoder.(table.RecordEditor)
	}
	return e
}

func (e *encoder) loadStretch(stretch *spill.Stretch) {
	e.isSwollen = stretch.HasLongRecord()
	e.err = stretch.Read(&e.results)
	e.latest = noKey
	e.next = 0
	e.count = e.results.Len()
}

// loadBatch takes over a reference to the batch.
func (e *encoder) loadBatch(b *table.Batch) {
	e.batch = b
	e.isSwollen = b.Bytes >= hugeSize
	e.kept = e.kept[:0]
	for _, own := range b.Kept {
		e.kept = append(e.kept, own...)
	}
	e.next = 0
	e.count = len(e.kept)
	if e.count == 0 {
		return
	}
	isInOrder := slices.IsSorted(b.Index)
	sourceRows := int(b.Index[len(b.Index)-1]) + 1
	if !isInOrder {
		sourceRows = int(slices.Max(b.Index)) + 1
	}
	if !slices.IsSorted(e.kept) {
		e.sortKept(sourceRows)
	}
	e.times = e.times[:0]
	usesTimes := e.needsCells || e.needsLabels || e.needsTimes || e.mapped != nil
	switch {
	case len(b.Times) == 0 || !usesTimes:
	case isInOrder && sourceRows == len(b.Index):
		e.times = append(e.times, b.Times...)
	default:
		e.times = table.Resize(e.times, sourceRows)
		for i, row := range b.Index {
			e.times[row] = b.Times[i]
		}
	}
}

// sortKept puts the kept rows back in input order, which grouping and the lanes have changed.
func (e *encoder) sortKept(sourceRows int) {
	e.isKept = table.Resize(e.isKept, sourceRows)
	clear(e.isKept)
	for _, row := range e.kept {
		e.isKept[row] = 1
	}
	// Each row is written, and only a kept one moves the place on. A branch here could not be predicted.
	sorted := table.Resize(e.kept, len(e.kept)+1)
	count := 0
	for row, isKept := range e.isKept {
		sorted[count] = int32(row)
		count += int(isKept)
	}
	e.kept = sorted[:count]
}

func (e *encoder) isDone() bool { return e.next == e.count }

func (e *encoder) resetPiece() {
	e.encoded.Reset()
	e.labels.Reset()
}

// encodePiece encodes the next rows, up to a fault or the size of a piece.
func (e *encoder) encodePiece() {
	if e.batch != nil && e.next == 0 && e.count > 0 && e.encodeVectors() {
		e.next = e.count
	}
	for ; e.next < e.count && e.err == nil && len(e.encoded.Data) < e.options.PieceSize; e.next++ {
		if e.batch != nil {
			e.encodeKept(int(e.kept[e.next]))
		} else {
			e.encodeResult(e.results.At(e.next))
		}
	}
	if e.batch != nil && e.isDone() {
		// A record that could not be read explains any other fault.
		if err := e.batch.Source.Err(); err != nil {
			e.err = err
		}
		e.batch.Release()
		e.batch = nil
	}
	e.isSwollen = e.isSwollen || len(e.encoded.Data) >= hugeSize
	if sealer, ok := e.format.(writers.Sealer); ok && e.err == nil && e.tooNarrow == nil {
		sealer.Seal(&e.encoded)
	}
}

// encodeVectors encodes all kept rows of the batch column by column, if nothing about them is unusual.
// If it declines, the rows go through their records, which finds any fault and its place.
func (e *encoder) encodeVectors() bool {
	const sizeLimit = 4 << 20
	decoder, hasVectors := e.decoder.(table.VectorDecoder)
	format, takesVectors := e.format.(writers.VectorEncoder)
	if !hasVectors || !takesVectors || e.needsLabels {
		return false
	}
	rows := decoder.Vectors(e.batch.Source, e.kept, e.times)
	if rows == nil {
		return false
	}
	if e.mapped != nil {
		e.mapped.Vectors = rows
		e.mapped.times = e.appendKeptTimes(e.mapped.times[:0])
		rows = e.mapped
	}
	isDone := format.EncodeVectors(&e.encoded, rows, sizeLimit)
	if isDone && e.needsTimes {
		e.encoded.Times = e.appendKeptTimes(e.encoded.Times)
	}
	return isDone
}

func (e *encoder) appendKeptTimes(dst []int64) []int64 {
	if len(e.times) == len(e.kept) {
		return append(dst, e.times...)
	}
	for _, row := range e.kept {
		dst = append(dst, e.timeOf(int(row)))
	}
	return dst
}

// timeOf takes one of the source's rows.
func (e *encoder) timeOf(row int) int64 {
	if len(e.times) == 0 {
		return table.NoTime
	}
	return e.times[row]
}

func (e *encoder) encodeKept(row int) {
	source := e.batch.Source
	e.record = source.AppendRecord(e.record[:0], row)
	e.row.Record = e.record
	e.row.Place = source.Place(row)
	e.row.Time = e.timeOf(row)
	e.encodeRow(nil)
}

func (e *encoder) encodeResult(key spill.Key, result []byte) {
	if e.dropsRepeats && key == e.latest {
		return
	}
	e.latest = key
	e.encodeRow(openResult(result, &e.row))
}

// encodeRow encodes e.row, and then some packed cells.
func (e *encoder) encodeRow(packed []byte) {
	var decoded []table.Cell
	if e.needsCells {
		decoded, e.err = e.decoder.Cells(&e.row)
		if e.err != nil {
			return
		}
	}
	cells := decoded
	if len(packed) > 0 || e.mapped != nil {
		e.takeCells(decoded)
		for len(packed) > 0 {
			e.cells = append(e.cells, table.Cell{})
			packed = e.cells[len(e.cells)-1].Unpack(packed)
		}
		cells = e.cells
	}
	var err error
	e.encoded.Data, err = e.format.Append(e.encoded.Data, e.recordToWrite(), cells)
	e.encoded.End()
	if e.needsTimes {
		e.encoded.Times = append(e.encoded.Times, e.row.Time)
	}
	if err == nil && e.needsLabels {
		err = e.label(cells, decoded)
	}
	if err != nil {
		e.fail(err)
	}
}

// takeCells starts e.cells with what the layout takes of a row's own cells, if those were decoded.
func (e *encoder) takeCells(decoded []table.Cell) {
	e.cells = e.cells[:0]
	if e.mapped == nil || decoded == nil {
		e.cells = append(e.cells, decoded...)
		return
	}
	e.scratch = e.scratch[:0]
	for _, source := range e.mapped.sources {
		if source == RowTime {
			e.cells = append(e.cells, e.options.Layout.timeCell(e.row.Time, &e.scratch))
		} else {
			e.cells = append(e.cells, decoded[source])
		}
	}
}

func (e *encoder) recordToWrite() []byte {
	if e.editor == nil {
		return e.row.Record
	}
	return e.editRecord()
}

// editRecord returns the row's record with its time spelled anew, or added.
func (e *encoder) editRecord() []byte {
	l := e.options.Layout
	start := len(e.scratch) // A cell may have its text before this.
	e.scratch = l.AppendTime(e.scratch, e.row.Time)
	if l.addsTime() {
		e.edited = appendWithTime(e.edited[:0], e.row.Record, e.scratch[start:])
	} else {
		e.edited = e.editor.AppendEdited(e.edited[:0], &e.row, l.Input.TimeColumns[0], e.scratch[start:])
	}
	e.scratch = e.scratch[:start]
	return e.edited
}

// appendWithTime appends a JSON object with a time as its first member.
func appendWithTime(dst, object, time []byte) []byte {
	_, members, _ := bytes.Cut(object, []byte("{"))
	dst = append(dst, `{"`+table.AddedTime+`":`...)
	dst = append(dst, time...)
	if !bytes.HasPrefix(bytes.TrimSpace(members), []byte("}")) {
		dst = append(dst, ',')
	}
	return append(dst, members...)
}

func (e *encoder) fail(err error) {
	isTooNarrow := errors.Is(err, writers.ErrTypeTooNarrow)
	if isTooNarrow && e.tooNarrow != nil {
		return
	}
	err = fmt.Errorf("%s: %w", e.options.SpellPlace(e.row.Place), err)
	if isTooNarrow {
		e.tooNarrow = err
	} else {
		e.err = err
	}
}

// label notes which chunks the row belongs to.
func (e *encoder) label(cells, decoded []table.Cell) error {
	for _, column := range e.options.Layout.SplitOnly {
		e.cells = append(e.cells, decoded[column])
		cells = e.cells
	}
	if time := e.row.Time; e.options.Period != nil && (time < e.period.First || time > e.period.Last) {
		period, name, err := e.options.Period(time)
		if err != nil {
			return err
		}
		e.period = period
		e.periodName = []byte(name)
	}
	e.labels.Data = e.options.Out.AppendLabel(e.labels.Data, cells, e.periodName)
	e.labels.End()
	return nil
}
