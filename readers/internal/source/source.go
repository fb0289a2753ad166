package source

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding"

	"tsthin/internal/fsys"
	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/store/disk"
)

// Settings are the same for all sources of a run, and do not change during it.
type Settings struct {
	Store    store.Store
	FS       fsys.FS // for pipes and their copies
	TempDir  string
	Encoding encoding.Encoding // nil for UTF-8
	Live     bool              // hand over bytes as they arrive
	Budget   *spill.Budget     // nil for no limit
	Progress *atomic.Int64     // counts the bytes read, before decompression
}

// Source is one input. Identify, the first OpenAt and Verify must each run alone.
// After Identify, several streams may be open and read at once.
type Source struct {
	Name string

	settings *Settings
	fill     fillFunc
	wrapping wrapping

	// These describe a regular file.
	version     store.Version
	start, size int64       // the part of the file that is read
	tookUnended atomic.Bool // a last record with no line end was read as a whole one

	pipe         *pipe // nil for a regular file
	decompressed *pipe // the copy that OpenAt makes of compressed content
}

// IsRegular is false for a file that has to be read as a pipe. An example is a file in /proc, which has content but no size.
func IsRegular(info fs.FileInfo) bool {
	hasTrueSize := info.Size() > 0 || store.ObjectOf(info).Path != ""
	return info.Mode().IsRegular() && hasTrueSize
}

// New prepares the file called name, or stdin if stdin is not nil. info describes the file, and order is its index
// among the inputs.
func New(ctx context.Context, settings *Settings, name string, info fs.FileInfo, stdin *os.File, order int) (*Source, error) {
	s := &Source{Name: name, settings: settings, fill: fillWhole, size: info.Size()}
	if settings.Live {
		s.fill = fillWithArrived
	}
	regular := IsRegular(info)
	switch {
	case stdin != nil && regular:
		// The shell may have read a part of the file already.
		start, err := stdin.Seek(0, io.SeekCurrent)
		if err != nil {
			return nil, err
		}
		s.version = disk.PinStdin(settings.FS.Wrap(stdin), name, info)
		s.start = start
		s.size -= start
	case stdin != nil:
		s.readAsPipe(ctx, settings.FS.Wrap(stdin), false)
	case regular:
		s.version = settings.Store.Pin(name, info, order)
	default:
		// Opening a named pipe blocks until it has a writer.
		file, err := fsys.Interruptible(ctx, func() (*fsys.File, error) { return settings.FS.Open(name) })
		if err != nil {
			return nil, err
		}
		s.readAsPipe(ctx, file, true)
	}
	return s, nil
}

func (s *Source) readAsPipe(ctx context.Context, file *fsys.File, closeAtEnd bool) {
	file.WidenPipe()
	read := func(data []byte) (int, error) {
		n, err := fsys.Interruptible(ctx, func() (int, error) { return file.Read(data) })
		if err != nil && closeAtEnd {
			file.Drop()
		}
		return n, err
	}
	s.pipe = newPipe(readFunc(read), s.createTemp)
}

func (s *Source) createTemp() (*fsys.File, error) { return s.settings.FS.Temp(s.settings.TempDir) }

// IsPipe reports whether the input can be read only as it comes, so that a read may block.
func (s *Source) IsPipe() bool { return s.pipe != nil }

// Size returns the bytes to read, or -1 for a pipe.
func (s *Source) Size() int64 {
	if s.pipe != nil {
		return -1
	}
	return s.size
}

// MemoryLimit returns the run's budget, in bytes.
func (s *Source) MemoryLimit() int64 {
	if s.settings.Budget == nil {
		return math.MaxInt64
	}
	return s.settings.Budget.Limit
}

// Occupy calls spill.Budget.Occupy, if there is a budget.
func (s *Source) Occupy(bytes int64) {
	if s.settings.Budget != nil {
		s.settings.Budget.Occupy(bytes)
	}
}

// Rewindable reports whether the source can be read again. A pipe cannot, once it has been read past the limit of its copy.
func (s *Source) Rewindable() bool { return s.pipe == nil || !s.pipe.overflowed.Load() }

// CopyAll lifts the cap on a pipe's copy.
func (s *Source) CopyAll() { s.keepUpTo(math.MaxInt64) }

// StopCopying ends the copying of a pipe. What is kept so far stays.
func (s *Source) StopCopying() { s.keepUpTo(0) }

func (s *Source) keepUpTo(limit int64) {
	if s.pipe != nil {
		s.pipe.limit.Store(limit)
	}
}

// Close drops the copies of a pipe and of decompressed content.
func (s *Source) Close() {
	for _, p := range []*pipe{s.pipe, s.decompressed} {
		if p != nil {
			p.close()
		}
	}
}

// Open reads the content from its start.
// With stopsAtCopyLimit, a pipe ends with ErrCopyLimit rather than pass the limit of its copy.
func (s *Source) Open(stopsAtCopyLimit bool) (*Stream, error) {
	stream, err := s.openRaw(stopsAtCopyLimit)
	if err != nil {
		return nil, err
	}
	s.unwrap(stream)
	return stream, nil
}

// OpenAt is Open for a format that has to be read at offsets. It first copies all of a pipe or of compressed content.
func (s *Source) OpenAt() (*Stream, error) {
	switch {
	case s.decompressed != nil:
		return s.openCopy(s.decompressed)
	case s.wrapping.compression != nil:
		stream, err := s.Open(false)
		if err != nil {
			return nil, err
		}
		defer stream.Close()
		stream.ExpectAll()
		s.decompressed = newPipe(stream, s.createTemp)
		return s.openCopy(s.decompressed)
	case s.pipe != nil:
		return s.openCopy(s.pipe)
	}
	return s.openFile(store.Random)
}

func (s *Source) openCopy(p *pipe) (*Stream, error) {
	if err := p.drain(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return s.streamOf(p, 0, p.kept), nil
}

// openRaw reads the bytes as they are stored, without decompressing or decoding them.
func (s *Source) openRaw(stopsAtCopyLimit bool) (*Stream, error) {
	if s.pipe == nil {
		return s.openFile(store.LikelyAccess(s.Name))
	}
	reader := &pipeReader{pipe: s.pipe, stopsAtCopyLimit: stopsAtCopyLimit}
	read := func(data []byte) (int, error) {
		n, err := reader.Read(data)
		s.settings.Progress.Add(int64(n))
		return n, err
	}
	return &Stream{Reader: readFunc(read), fill: s.fill}, nil
}

func (s *Source) openFile(access store.Access) (*Stream, error) {
	file, err := s.version.Open(access)
	if err != nil {
		return nil, err
	}
	stream := s.streamOf(file, s.start, s.size)
	stream.file = file
	stream.whole = store.Span{Start: s.start, End: s.start + s.size}
	stream.closers = append(stream.closers, file.Close)
	return stream, nil
}

func (s *Source) streamOf(file io.ReaderAt, start, size int64) *Stream {
	section := io.NewSectionReader(countingFile{progress: s.settings.Progress, file: file}, start, size)
	return &Stream{Reader: section, At: section, fill: s.fill}
}

// countingFile adds the bytes that are read from a file to the progress.
type countingFile struct {
	progress *atomic.Int64
	file     io.ReaderAt
}

func (f countingFile) ReadAt(data []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(data, offset)
	f.progress.Add(int64(n))
	return n, err
}
