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

// Writer encodes results on all cores and writes them in order.
// The calls that take a turn must not overlap; all others may.
type Writer struct {
	WriterOptions
	queue    *turns.Queue
	encoding sync.WaitGroup

	mutex sync.Mutex
	idle  []*encoder

	// Only the step whose turn it is uses these.
	rows int64
	// tooNarrow is the first cell that needs a wider type. Later rows are encoded only to learn their types.
	tooNarrow error
	live      *encoder
}

// These bound the memory of the rows that are being encoded.
const (
	minPieces, maxPieces = 2, 24
	budgetPerPiece       = 16 << 20
	// hugeSize is that of a batch or a piece with rows so long that only one is encoded at a time.
	hugeSize = 12 << 20
)

// NewWriter returns a writer, which must be closed.
func NewWriter(options WriterOptions) *Writer {
	affordable := int(min(minPieces+options.Memory/budgetPerPiece, maxPieces))
	return &Writer{WriterOptions: options, queue: turns.NewQueue(min(2*options.Threads, affordable))}
}

// NewCollector returns a collector that hands its results to add.
func (w *Writer) NewCollector(add func(key spill.Key, result []byte) error) *Collector {
	return &Collector{layout: w.Layout, decoder: w.NewDecoder(), add: add}
}

// DropsRepeats reports whether only the first of the results with one key is written. They must then come in one stretch.
func (w *Writer) DropsRepeats() bool { return w.Layout.Picks && w.Layout.Kind != Windows }

// TakeTurn reserves the next place in the output. It fails once the writer has.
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

// takeTurn lets huge rows wait until all before them are written.
func (w *Writer) takeTurn(isHuge bool) (turns.Turn, error) {
	if isHuge {
		if err := w.queue.Drain(); err != nil {
			return turns.Turn{}, err
		}
	}
	return w.TakeTurn()
}

// Skip leaves a place empty.
func (w *Writer) Skip(turn turns.Turn) { turn.Finish(func() error { return nil }) }

// WriteBatch writes the rows that the lanes have kept of a batch.
func (w *Writer) WriteBatch(turn turns.Turn, b *table.Batch) {
	b.Retain()
	w.start(turn, func(e *encoder) { e.loadBatch(b) })
}

// WriteStretch writes results that are in order.
func (w *Writer) WriteStretch(stretch *spill.Stretch) error {
	turn, err := w.takeTurn(stretch.HasLongRecord())
	if err == nil {
		w.start(turn, func(e *encoder) { e.loadStretch(stretch) })
	}
	return err
}

func (w *Writer) start(turn turns.Turn, load func(*encoder)) {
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

// writeAll writes the piece that an encoder has ready. Rows that are far longer
// than in the input may make more pieces, which are then encoded one by one.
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
	if !e.isSwollen {
		w.mutex.Lock()
		w.idle = append(w.idle, e)
		w.mutex.Unlock()
	}
	if w.Live {
		return w.Out.Flush()
	}
	return nil
}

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

// WriteResult is for a live run, which uses no turns. The result goes out with the next Flush.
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

// CheckTypes returns writers.ErrTypeTooNarrow, with its place, if some cell needed a wider type. It follows Drain.
func (w *Writer) CheckTypes() error { return w.tooNarrow }

// Rows counts the rows that were written. It follows Drain.
func (w *Writer) Rows() int64 { return w.rows }

// Stop drops what is not written yet, and waits for the encoders. It leaves Out as it is.
func (w *Writer) Stop() {
	w.queue.Stop(nil)
	w.encoding.Wait()
}
