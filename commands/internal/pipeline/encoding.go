package pipeline

import (
	"errors"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
	"tsthin/writers"
)

// encoding turns ordered results into the output's rows: records at once, and cells on other goroutines.
type encoding struct {
	*runner
	out        *writers.Attempt
	shape      writers.Schema
	periods    *periods // nil without --split-every
	inline     bool
	needsCells bool
	filling    *parcel
	running    []*parcel
	spare      []*parcel
	outgrown   error // the first; after it, rows are encoded only to learn their types
}

// parcel is some results, and what one goroutine needs to encode them.
type parcel struct {
	*encoding
	results, rows, labels writers.Encoded
	encoder               writers.Encoder
	decoder               table.Decoder
	row                   table.Row
	cells                 []table.Cell
	period                windowing.Bounds
	periodName            []byte
	err, widened          error
	done                  chan struct{}
}

func (r *runner) newEncoding() (e *encoding, err error) {
	e = &encoding{runner: r}
	if e.shape, err = r.shape(); err != nil {
		return nil, err
	}
	if r.SplitEvery != nil {
		if e.periods, err = newPeriods(r.SplitEvery, r.setting.Axis); err != nil {
			return nil, err
		}
	}
	r.output.Inspector = inspector{encoding: e}
	if e.out, err = r.output.Begin(e.shape); err != nil {
		return nil, err
	}
	e.needsCells = e.out.NeedsCells()
	e.inline = !e.needsCells || r.Read.Threads == 1 || r.Read.Live
	e.filling = e.newParcel()
	return e, nil
}

func (e *encoding) newParcel() *parcel {
	if n := len(e.spare); n > 0 {
		p := e.spare[n-1]
		e.spare = e.spare[:n-1]
		return p
	}
	return &parcel{encoding: e, encoder: e.out.NewEncoder(), decoder: e.input.NewDecoder(e.shape.Native), period: windowing.Bounds{First: 1}}
}

const (
	parcelBytes = 256 << 10
	parcelCells = 128 << 10 // for rows that are mostly absent keys
)

func (e *encoding) add(result []byte) error {
	p := e.filling
	if e.inline {
		if p.encode(result); p.err != nil || len(p.rows.Data) >= parcelBytes {
			return e.write(p)
		}
		return nil
	}
	p.results.Data = append(p.results.Data, result...)
	if p.results.End(); len(p.results.Data) < parcelBytes && p.results.Len()*len(e.shape.Columns) < parcelCells {
		return nil
	}
	p.done = make(chan struct{})
	go func() {
		defer close(p.done)
		p.encodeAll()
	}()
	e.running, e.filling = append(e.running, p), e.newParcel()
	return e.writeOldest(min(2*e.Read.Threads, 16))
}

func (e *encoding) writeOldest(left int) error {
	for len(e.running) > left {
		p := e.running[0]
		<-p.done
		e.running, e.spare = e.running[1:], append(e.spare, p)
		if err := e.write(p); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoding) write(p *parcel) (err error) {
	if e.outgrown == nil {
		e.outgrown = p.widened
	}
	switch {
	case p.err != nil:
		err = p.err
	case e.outgrown == nil:
		err = e.out.Write(p.rows, p.labels)
	case !e.output.CanRetract():
		err = e.outgrown
	}
	p.results.Reset()
	p.rows.Reset()
	p.labels.Reset()
	return err
}

func (e *encoding) drain() error {
	if err := e.writeOldest(0); err != nil {
		return err
	}
	e.filling.encodeAll()
	return e.write(e.filling)
}

func (e *encoding) flush() error {
	if err := e.drain(); err != nil {
		return err
	}
	return e.out.Flush()
}

func (e *encoding) commit() (notes []string, err error) {
	if err := e.drain(); err != nil {
		return nil, err
	}
	if e.outgrown != nil {
		return nil, e.outgrown
	}
	if err := e.refuseEmpty(); err != nil {
		return nil, err
	}
	return e.out.Commit()
}

// refuseEmpty keeps a run that had no row to work on from wiping a result. Rows of other shards count as rows.
func (e *encoding) refuseEmpty() error {
	if e.tally.in > 0 || e.AllowEmpty || e.Write.IsStdout() {
		return nil
	}
	var why string
	switch {
	case e.tally.skipped > 0 && e.span == nil:
		why = fmt.Sprintf("every row is bad, from %s on", e.tally.firstSkipped)
	case !e.output.Exists():
		return nil
	case e.span != nil:
		why = "no row lies within --from and --to"
	default:
		why = "the input has no rows"
	}
	return fault.Data(fmt.Sprintf("%s, so %s is left as it was; --allow-empty writes it all the same", why, e.Write.Path))
}

func (e *encoding) close() {
	for _, p := range e.running {
		<-p.done
	}
}

func (p *parcel) encodeAll() {
	for i := 0; i < p.results.Len() && p.err == nil; i++ {
		p.encode(p.results.Slice(i, i+1).Bytes())
	}
}

func (p *parcel) encode(result []byte) {
	row := &p.row
	packed, cells := openResult(result, row), p.cells[:0]
	if p.shape.Rows && p.needsCells {
		if cells, p.err = p.decoder.Cells(row); p.err != nil {
			return
		}
		if len(packed) > 0 {
			cells = append(p.cells[:0], cells...)
		}
	}
	for len(packed) > 0 {
		cells = append(cells, table.Cell{})
		packed, p.cells = cells[len(cells)-1].Unpack(packed), cells
	}
	var err error
	p.rows.Data, err = p.encoder.Append(p.rows.Data, row.Record, cells)
	if p.rows.End(); err == nil && (p.periods != nil || len(p.out.SplitBy) > 0) {
		err = p.label(row.Time, cells)
	}
	switch {
	case err == nil:
	case !errors.Is(err, writers.ErrOutgrown):
		p.err = fmt.Errorf("%s: %w", p.input.Where(row.Place), err)
	case p.widened == nil:
		p.widened = fmt.Errorf("%s: %w", p.input.Where(row.Place), err)
	}
}

func (p *parcel) label(time int64, cells []table.Cell) error {
	if p.periods != nil && (time < p.period.First || time > p.period.Last) {
		if err := p.refuseOutside(time); err != nil {
			return err
		}
		period, err := p.periods.at(time)
		if err != nil {
			return fault.Data("the time " + err.Error())
		}
		p.period = period
		p.periodName = []byte(p.periods.name(period))
	}
	p.labels.Data = p.out.AppendLabel(p.labels.Data, cells, p.periodName)
	p.labels.End()
	return nil
}
