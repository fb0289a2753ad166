package source

import (
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/spill"
)

// PipeCap is how much of a pipe is kept in case the run has to start over.
const PipeCap = 1 << 30

// keptInMemory spares small pipes the temporary file.
const keptInMemory = 8 << 20

// ErrCap ends a read that was asked to stay within what is kept of a pipe.
var ErrCap = errors.New("the kept part of the pipe ends here")

// pipe keeps what it reads from a stream, so that it can be read again from the start.
type pipe struct {
	mutex  sync.Mutex
	stream io.Reader
	temp   func() (*fsys.File, error)
	head   []byte
	tail   *fsys.File
	kept   int64
	read   int64
	err    error // of the stream, io.EOF included
	limit  atomic.Int64
	lost   atomic.Bool
}

func newPipe(stream io.Reader, temp func() (*fsys.File, error)) *pipe {
	p := &pipe{stream: stream, temp: temp}
	p.limit.Store(PipeCap)
	return p
}

func (p *pipe) readAt(data []byte, offset int64, stopAtCap bool) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch limit := p.limit.Load(); {
	case offset < p.kept:
		return p.readKept(data[:min(int64(len(data)), p.kept-offset)], offset)
	case offset < p.read:
		return 0, fault.Data("the run has to start over, but the pipe is past the 1 GiB that is kept; save it to a file first")
	case p.err != nil:
		return 0, p.err
	case offset < limit:
		data = data[:min(int64(len(data)), limit-offset)]
	case stopAtCap:
		return 0, ErrCap
	}
	n, err := p.stream.Read(data)
	if p.err = err; n == 0 {
		return 0, err
	}
	if p.read += int64(n); p.read > p.limit.Load() {
		p.lost.Store(true)
	} else if err := p.keep(data[:n]); err != nil {
		p.err = spill.TempError(err)
		return 0, p.err
	}
	return n, nil
}

func (p *pipe) keep(data []byte) (err error) {
	if p.tail == nil && len(p.head)+len(data) <= keptInMemory {
		p.head = append(p.head, data...)
		p.kept += int64(len(data))
		return nil
	}
	if p.tail == nil {
		if p.tail, err = p.temp(); err != nil {
			return err
		}
	}
	if _, err = p.tail.Write(data); err == nil {
		p.kept += int64(len(data))
	}
	return err
}

func (p *pipe) readKept(data []byte, offset int64) (int, error) {
	if offset < int64(len(p.head)) {
		return copy(data, p.head[offset:]), nil
	}
	n, err := p.tail.ReadAt(data, offset-int64(len(p.head)))
	return n, spill.TempError(err)
}

// drain keeps the whole stream, after which ReadAt serves any part of it.
func (p *pipe) drain() error {
	p.limit.Store(math.MaxInt64)
	_, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, &pipeReader{pipe: p, offset: p.read}, make([]byte, 1<<20))
	return err
}

func (p *pipe) ReadAt(data []byte, offset int64) (int, error) {
	done := 0
	for done < len(data) {
		if offset+int64(done) >= p.kept {
			return done, io.EOF
		}
		n, err := p.readKept(data[done:min(int64(len(data)), p.kept-offset)], offset+int64(done))
		if done += n; err != nil {
			return done, err
		}
	}
	return done, nil
}

// close leaves the copy alone while an abandoned read still blocks: it ends with the process.
func (p *pipe) close() {
	if p.mutex.TryLock() {
		defer p.mutex.Unlock()
		if p.err = io.ErrClosedPipe; p.tail != nil {
			p.tail.Drop()
		}
	}
}

type pipeReader struct {
	pipe      *pipe
	offset    int64
	stopAtCap bool
}

func (r *pipeReader) Read(data []byte) (int, error) {
	n, err := r.pipe.readAt(data, r.offset, r.stopAtCap)
	r.offset += int64(n)
	return n, err
}
