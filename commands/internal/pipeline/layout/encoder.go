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

// encoder turns the kept rows of a batch, or the results of a stretch, into the output's bytes. It works a piece at
// a time, where a piece is about WriterOptions.PieceSize bytes. Only one goroutine at a time may use an encoder.
type encoder struct {
	options      *WriterOptions
	format       writers.Encoder
	decoder      table.Decoder
	needsCells   bool               // records must be decoded into cells
	needsLabels  bool               // each row needs a label, which tells its chunk
	needsTimes   bool               // each row of a piece has its time beside it
	dropsRepeats bool               // see Writer.DropsRepeats
	editor       table.RecordEditor // nil unless the layout edits records
	sources      []int              // see Layout.sources
	mapped       *mappedVectors     // nil unless the layout is mapped

	// What is loaded: the kept rows of a batch, or else results.
	batch       *table.Batch
	kept        []int32 // the source's rows, in order
	times       []int64 // indexed by the source's row; empty if there are no times, or nothing uses them
	results     spill.Records
	next, count int       // the index of the next row or result to encode, and how many are loaded
	latest      spill.Key // of the previous result

	// hasHugeBuffers says that the encoder has met huge rows. It is then not reused, so that its buffers can be freed.
	hasHugeBuffers bool

	// The piece that is being encoded, or waits to be written.
	encoded, labels writers.Encoded
	err             error
	tooNarrow       error // the error of the first row that needs a wider type

	// Buffers that are reused.
	row        table.Row
	record     []byte
	edited     []byte
	scratch    []byte // for the text of a time
	cells      []table.Cell
	isKept     []uint8          // indexed by the source's row: 1 or 0
	period     windowing.Bounds // of --split-every, for the latest row
	periodName []byte
}

var (
	noKey    = spill.Key{Major: -1}       // equals the key of no result
	noPeriod = windowing.Bounds{First: 1} // holds no time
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
		sources:      options.Layout.sources(),
		latest:       noKey,
		period:       noPeriod,
	}
	if l := options.Layout; l.isMapped() {
		e.mapped = &mappedVectors{layout: l, sources: e.sources}
	}
	if options.Layout.editsRecords() {
		e.editor, _ = e.decoder.(table.RecordEditor)
	}
	return e
}

func (e *encoder) loadStretch(stretch *spill.Stretch) {
	e.hasHugeBuffers = stretch.HasLongRecord()
	e.err = stretch.Read(&e.results)
	e.latest = noKey
	e.next = 0
	e.count = e.results.Len()
}

// loadBatch loads the rows that the lanes have kept of a batch. The caller has retained the batch, and encodePiece releases it.
func (e *encoder) loadBatch(b *table.Batch) {
	e.batch = b
	e.hasHugeBuffers = b.Bytes >= hugeSize
	e.kept = e.kept[:0]
	for _, keptByLane := range b.Kept {
		e.kept = append(e.kept, keptByLane...)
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
	e.loadTimes(b, sourceRows, isInOrder)
}

// loadTimes sets e.times. sourceRows is one more than the greatest of b.Index, and isInOrder says that b.Index is sorted.
func (e *encoder) loadTimes(b *table.Batch, sourceRows int, isInOrder bool) {
	e.times = e.times[:0]
	usesTimes := e.needsCells || e.needsLabels || e.needsTimes || e.mapped != nil
	if len(b.Times) == 0 || !usesTimes {
		return
	}
	if isUnmoved := isInOrder && sourceRows == len(b.Index); isUnmoved {
		e.times = append(e.times, b.Times...)
		return
	}
	e.times = table.Resize(e.times, sourceRows)
	for i, row := range b.Index {
		e.times[row] = b.Times[i]
	}
}

// sortKept puts the kept rows back in input order, which grouping and the lanes have changed.
func (e *encoder) sortKept(sourceRows int) {
	e.isKept = table.Resize(e.isKept, sourceRows)
	clear(e.isKept)
	for _, row := range e.kept {
		e.isKept[row] = 1
	}
	// Every row is stored, but only a kept row advances count. That avoids a branch that could not be predicted.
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
	e.hasHugeBuffers = e.hasHugeBuffers || len(e.encoded.Data) >= hugeSize
	if sealer, ok := e.format.(writers.Sealer); ok && e.err == nil && e.tooNarrow == nil {
		sealer.Seal(&e.encoded)
	}
}

// encodeVectors encodes all kept rows of the batch column by column, if nothing about them is unusual.
// If it reports false, the rows are encoded one by one from their records, which finds any fault and its place.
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

// appendKeptTimes appends the time of each kept row.
func (e *encoder) appendKeptTimes(dst []int64) []int64 {
	if len(e.times) == len(e.kept) {
		return append(dst, e.times...)
	}
	for _, row := range e.kept {
		dst = append(dst, e.timeOf(int(row)))
	}
	return dst
}

// timeOf returns the time of one of the source's rows, or table.NoTime if no times are loaded.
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

// encodeRow encodes one row of the output, which consists of e.row followed by the packed cells.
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
		e.startCells(decoded)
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

// startCells sets e.cells to the cells that the layout takes from a row's record. decoded is nil if the record was not decoded.
func (e *encoder) startCells(decoded []table.Cell) {
	e.cells = e.cells[:0]
	if e.mapped == nil || decoded == nil {
		e.cells = append(e.cells, decoded...)
		return
	}
	e.scratch = e.scratch[:0]
	for _, source := range e.sources {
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
	start := len(e.scratch) // The bytes before start may be the text of a cell, and must stay.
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

// fail notes an error with the place of e.row. A type that is too narrow does not stop the encoding,
// since the later rows may need still wider types.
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

// label appends the row's label, which tells its chunk. cells is the row in the output, and decoded the row in the input.
func (e *encoder) label(cells, decoded []table.Cell) error {
	if err := e.restoreJoinedDate(cells); err != nil {
		return err
	}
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

// restoreJoinedDate is for a time that is a date and a time of day. In another format, the date's column is written with
// the whole time, yet --split-by has to go by the date alone. So the row is decoded again, as if it had no time.
func (e *encoder) restoreJoinedDate(cells []table.Cell) error {
	l := e.options.Layout
	writesWholeTime := len(l.Input.TimeColumns) == 2 && !l.Native && e.needsCells
	if !writesWholeTime || len(e.options.Out.SplitBy) == 0 {
		return nil
	}
	timeless := e.row
	timeless.Time = table.NoTime
	decoded, err := e.decoder.Cells(&timeless)
	if err != nil {
		return err
	}
	date := l.Input.TimeColumns[0]
	if index := slices.Index(e.sources, date); index >= 0 {
		cells[index] = decoded[date]
	}
	return nil
}
