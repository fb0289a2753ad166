package source

import (
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/spill"
)

// PipeCap is how much of a pipe is kept in case the run has to start over.
const PipeCap = 1 << 30

// keptInMemory is how much of a pipe's copy stays in memory. A smaller pipe needs no temporary file.
const keptInMemory = 8 << 20

// ErrCopyLimit ends a read that was asked not to pass the limit of a pipe's copy.
var ErrCopyLimit = errors.New("the kept part of the pipe ends here")

// pipe keeps what it reads from a stream, so that it can be read again from the start.
// Any number of pipeReaders may read it concurrently.
type pipe struct {
	createTemp func() (*fsys.File, error)
	limit      atomic.Int64 // how many bytes may be kept
	overflowed atomic.Bool  // some bytes were read and not kept

	mutex    sync.Mutex // guards the fields below, and is held while a read waits for the stream
	stream   io.Reader
	inMemory []byte    // the first bytes
	onDisk   *diskCopy // the later bytes; nil while there are none
	kept     int64     // bytes in memory and on disk
	consumed int64     // bytes taken from the stream
	err      error     // what ended the stream, io.EOF included
}

func newPipe(stream io.Reader, createTemp func() (*fsys.File, error)) *pipe {
	p := &pipe{stream: stream, createTemp: createTemp}
	p.limit.Store(PipeCap)
	return p
}

// read serves a reader that has come as far as offset, from the copy if it can and else from the stream.
func (p *pipe) read(data []byte, offset int64, stopsAtCopyLimit bool) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	limit := p.limit.Load()
	switch {
	case offset < p.kept:
		return p.readKept(data, offset)
	case offset < p.consumed:
		return 0, fault.Data("the run has to start over, but the pipe is past the 1 GiB that is kept; save it to a file first")
	case p.err != nil:
		return 0, p.err
	case offset < limit:
		// No read crosses the limit, so that every byte below it is kept.
		return p.readStream(data[:min(int64(len(data)), limit-offset)])
	case stopsAtCopyLimit:
		return 0, ErrCopyLimit
	}
	return p.readStream(data)
}

// readStream takes new bytes from the stream. An error that comes with some is left for the next read.
func (p *pipe) readStream(data []byte) (int, error) {
	n, err := p.stream.Read(data)
	p.err = err
	if n == 0 {
		return 0, err
	}
	p.consumed += int64(n)
	// The limit may have changed while the read waited.
	if p.consumed > p.limit.Load() {
		p.overflowed.Store(true)
		return n, nil
	}
	if err := p.keep(data[:n]); err != nil {
		p.err = spill.TempError(err)
		return 0, p.err
	}
	p.kept += int64(n)
	return n, nil
}

// keep adds data to the copy.
func (p *pipe) keep(data []byte) error {
	if p.onDisk == nil {
		if len(p.inMemory)+len(data) <= keptInMemory {
			p.keepInMemory(data)
			return nil
		}
		file, err := p.createTemp()
		if err != nil {
			return err
		}
		willBeRead := p.limit.Load() == math.MaxInt64
		p.onDisk = newDiskCopy(file, willBeRead)
	}
	return p.onDisk.add(data)
}

// keepInMemory appends to the copy in memory. Once the pipe proves not to be tiny, all of keptInMemory is allocated at once,
// since growing in small steps would touch five times as much memory.
func (p *pipe) keepInMemory(data []byte) {
	const tiny = 256 << 10
	if len(p.inMemory)+len(data) > tiny {
		p.inMemory = slices.Grow(p.inMemory, keptInMemory-len(p.inMemory))
	}
	p.inMemory = append(p.inMemory, data...)
}

// readKept reads from the copy. One call reads either from memory or from disk, so it may return fewer bytes than asked for.
func (p *pipe) readKept(data []byte, offset int64) (int, error) {
	memorySize := int64(len(p.inMemory))
	if offset < memorySize {
		return copy(data, p.inMemory[offset:]), nil
	}
	data = data[:min(int64(len(data)), p.kept-offset)]
	n, err := p.onDisk.readAt(data, offset-memorySize)
	return n, spill.TempError(err)
}

// drain reads the rest of the stream into the copy, whatever its size.
func (p *pipe) drain() error {
	p.limit.Store(math.MaxInt64)
	// Hiding the ReadFrom method of io.Discard makes the copy use the large buffer.
	discard := struct{ io.Writer }{Writer: io.Discard}
	_, err := io.CopyBuffer(discard, &pipeReader{pipe: p, offset: p.consumed}, make([]byte, 1<<20))
	if err != nil || p.onDisk == nil {
		return err
	}
	return spill.TempError(p.onDisk.flush())
}

// ReadAt may be called only after drain. The copy no longer changes then, so it takes no lock.
func (p *pipe) ReadAt(data []byte, offset int64) (int, error) {
	done := 0
	for done < len(data) {
		pos := offset + int64(done)
		if pos >= p.kept {
			return done, io.EOF
		}
		n, err := p.readKept(data[done:], pos)
		done += n
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

// close drops the copy. If an abandoned read still holds the lock, the copy is left to end with the process.
func (p *pipe) close() {
	if !p.mutex.TryLock() {
		return
	}
	defer p.mutex.Unlock()
	p.err = io.ErrClosedPipe
	if p.onDisk != nil {
		p.onDisk.drop()
	}
}

// pipeReader is one reading of a pipe.
type pipeReader struct {
	pipe             *pipe
	offset           int64
	stopsAtCopyLimit bool
}

func (r *pipeReader) Read(data []byte) (int, error) {
	n, err := r.pipe.read(data, r.offset, r.stopsAtCopyLimit)
	r.offset += int64(n)
	return n, err
}
