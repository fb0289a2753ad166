package layout

import (
	"cmp"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/turns"
	"tsthin/windowing"
	"tsthin/writers"
)

// WriterOptions describe where results go.
type WriterOptions struct {
	Layout *Layout
	Out    *writers.Attempt
	// CanRetract reports whether all that was written can be taken back.
	CanRetract func() bool
	NewDecoder func() table.Decoder
	SpellPlace func(table.Place) string
	// Period returns the period of --split-every that holds a time, and its name. It is nil
	// without that flag, and is called concurrently.
	Period func(time int64) (windowing.Bounds, string, error)

	Threads int
	Memory  int64 // the whole budget
	Live    bool  // rows are passed on as soon as they are encoded
	// PieceSize is about how many bytes are encoded before they are written.
	PieceSize int
}

// Writer encodes results on all cores and writes them in order. Each batch or stretch first takes a turn, which fixes
// its place in the output. Calls of TakeTurn, TakeTurnFor and WriteStretch must not overlap, since they take turns.
// WriteBatch and Skip may be called concurrently.
type Writer struct {
	WriterOptions
	queue    *turns.Queue
	encoding sync.WaitGroup

	mutex sync.Mutex // guards idle
	idle  []*encoder

	// Only the step whose turn it is uses these.
	rows int64 // how many have been written
	// tooNarrow is the error of the first cell that needs a wider type. Later rows are encoded only to learn their types.
	tooNarrow error
	live      *encoder // for WriteResult; nil until its first call
}

// These bound the memory of the rows that are being encoded.
const (
	minPieces, maxPieces = 2, 24    // how many pieces may be under way at once
	budgetPerPiece       = 16 << 20 // each such share of the budget allows one piece more than minPieces
	// hugeSize is the bytes from which a batch or a piece counts as huge. See takeTurn and encoder.hasHugeBuffers.
	hugeSize = 12 << 20
)

// NewWriter returns a writer. The caller must call Stop in the end.
func NewWriter(options WriterOptions) *Writer {
	affordable := int(min(minPieces+options.Memory/budgetPerPiece, maxPieces))
	return &Writer{WriterOptions: options, queue: turns.NewQueue(min(2*options.Threads, affordable))}
}

// NewCollector returns a collector that hands its results to add.
func (w *Writer) NewCollector(add func(key spill.Key, result []byte) error) *Collector {
	return &Collector{layout: w.Layout, decoder: w.NewDecoder(), add: add}
}

// DropsRepeats reports whether the writer drops a result that has the same spill.Key as the one before it.
// If so, results with equal keys must come in the same stretch.
func (w *Writer) DropsRepeats() bool { return w.Layout.Picks && w.Layout.Kind != Windows }

// TakeTurn reserves the next place in the output. It fails if the writer has failed.
func (w *Writer) TakeTurn() (turns.Turn, error) {
	turn, isOpen := w.queue.Take()
	if !isOpen {
		return turn, w.queue.Err()
	}
	return turn, nil
}

// TakeTurnFor is TakeTurn for the kept rows of a batch.
func (w *Writer) TakeTurnFor(b *table.Batch) (turns.Turn, error) {
	return w.takeTurn(b.Bytes >= hugeSize)
}

// takeTurn is TakeTurn, but for huge rows it first waits until all earlier turns are written, to bound the memory.
func (w *Writer) takeTurn(isHuge bool) (turns.Turn, error) {
	if isHuge {
		if err := w.queue.Drain(); err != nil {
			return turns.Turn{}, err
		}
	}
	return w.TakeTurn()
}

// Skip finishes a turn without writing anything.
func (w *Writer) Skip(turn turns.Turn) { turn.Finish(func() error { return nil }) }

// WriteBatch writes the rows that the lanes have kept of a batch.
func (w *Writer) WriteBatch(turn turns.Turn, b *table.Batch) {
	b.Retain()
	w.encodeAndWrite(turn, func(e *encoder) { e.loadBatch(b) })
}

// WriteStretch writes results that are in order.
func (w *Writer) WriteStretch(stretch *spill.Stretch) error {
	turn, err := w.takeTurn(stretch.HasLongRecord())
	if err == nil {
		w.encodeAndWrite(turn, func(e *encoder) { e.loadStretch(stretch) })
	}
	return err
}

// encodeAndWrite loads an encoder and encodes its first piece, on another goroutine if that helps.
// The rows are written when their turn comes.
func (w *Writer) encodeAndWrite(turn turns.Turn, load func(*encoder)) {
	work := func() {
		e := w.takeEncoder()
		load(e)
		e.encodePiece()
		turn.Finish(func() error { return w.writeAll(e) })
	}
	if w.Live || w.Threads == 1 {
		work()
	} else {
		w.encoding.Go(work)
	}
}

func (w *Writer) takeEncoder() *encoder {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	n := len(w.idle)
	if n == 0 {
		return newEncoder(&w.WriterOptions, w.DropsRepeats())
	}
	e := w.idle[n-1]
	w.idle = w.idle[:n-1]
	return e
}

// writeAll writes the piece that an encoder has ready. If its rows did not all fit in that piece,
// writeAll encodes and writes the rest, one piece at a time.
func (w *Writer) writeAll(e *encoder) error {
	for {
		if err := w.writePiece(e); err != nil {
			return err
		}
		if e.isDone() {
			break
		}
		e.encodePiece()
	}
	if !e.hasHugeBuffers {
		w.mutex.Lock()
		w.idle = append(w.idle, e)
		w.mutex.Unlock()
	}
	if w.Live {
		return w.Out.Flush()
	}
	return nil
}

// writePiece writes an encoder's piece, and empties it. Once a type has proved too narrow, pieces are dropped,
// since the job will start over. If the output cannot be taken back, that is an error instead.
func (w *Writer) writePiece(e *encoder) error {
	defer e.resetPiece()
	w.rows += int64(e.encoded.Len())
	w.tooNarrow = cmp.Or(w.tooNarrow, e.tooNarrow)
	switch {
	case e.err != nil:
		return e.err
	case w.tooNarrow == nil:
		return w.Out.Write(e.encoded, e.labels)
	case !w.CanRetract():
		return w.tooNarrow
	}
	return nil
}

// WriteResult encodes one result of a live run, without taking a turn. The result goes out with the next Flush at the latest.
func (w *Writer) WriteResult(key spill.Key, result []byte) error {
	if w.live == nil {
		w.live = w.takeEncoder()
	}
	w.live.encodeResult(key, result)
	if w.live.err == nil && len(w.live.encoded.Data) < w.PieceSize {
		return nil
	}
	return w.writePiece(w.live)
}

// Flush passes on the results of WriteResult.
func (w *Writer) Flush() error {
	if w.live != nil {
		if err := w.writePiece(w.live); err != nil {
			return err
		}
	}
	return w.Out.Flush()
}

// Drain waits until all turns are written.
func (w *Writer) Drain() error {
	if err := w.queue.Drain(); err != nil || w.live == nil {
		return err
	}
	return w.Flush()
}

// CheckTypes returns writers.ErrTypeTooNarrow, with its place, if some cell needed a wider type. Call Drain first.
func (w *Writer) CheckTypes() error { return w.tooNarrow }

// Rows counts the rows that were written. Call Drain first.
func (w *Writer) Rows() int64 { return w.rows }

// Stop drops what is not written yet, and waits for the encoders. It leaves Out as it is.
func (w *Writer) Stop() {
	w.queue.Stop(nil)
	w.encoding.Wait()
}
