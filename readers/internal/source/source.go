// Package source turns a file or pipe into bytes that can be read any number of times, unwrapped and as UTF-8.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding"

	"tsthin/internal/fsys"
)

// Settings are the same for all sources of a run.
type Settings struct {
	FS       fsys.FS
	TempDir  string
	Encoding encoding.Encoding // nil for UTF-8
	Live     bool              // hand over bytes as they arrive
	Progress *atomic.Int64     // counts the bytes read, before unwrapping
}

// Source is one input.
type Source struct {
	Name string
	*Settings

	path        string
	held        *fsys.File // a file that has no path to open it by
	start, size int64
	pipe        *pipe
	unwrapped   *pipe
	wrapping    wrapping
	version     version // of a regular file
}

// New prepares the file at path, or stdin if that is not nil.
func New(ctx context.Context, settings *Settings, name string, info fs.FileInfo, stdin *os.File) (*Source, error) {
	s := &Source{Name: name, Settings: settings, path: name, size: info.Size()}
	s.version.info = info
	// Files such as those in /proc have content but no size.
	regular := info.Mode().IsRegular() && info.Size() > 0
	var err error
	switch {
	case stdin != nil && regular:
		s.held = settings.FS.Wrap(stdin)
		s.start, err = stdin.Seek(0, io.SeekCurrent)
		s.size -= s.start
	case stdin != nil:
		s.readAsPipe(ctx, settings.FS.Wrap(stdin), false)
	case !regular:
		var file *fsys.File
		if file, err = fsys.Interruptible(ctx, func() (*fsys.File, error) { return settings.FS.Open(name) }); err == nil {
			s.readAsPipe(ctx, file, true)
		}
	}
	return s, err
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(data []byte) (int, error) { return f(data) }

func (s *Source) readAsPipe(ctx context.Context, file *fsys.File, closeAtEnd bool) {
	file.WidenPipe()
	s.pipe = newPipe(readFunc(func(data []byte) (int, error) {
		n, err := fsys.Interruptible(ctx, func() (int, error) { return file.Read(data) })
		if err != nil && closeAtEnd {
			file.Drop()
		}
		return n, err
	}), s.temp)
}

func (s *Source) temp() (*fsys.File, error) { return s.FS.Temp(s.TempDir) }

// Size returns the bytes to read, or -1 for a pipe.
func (s *Source) Size() int64 {
	if s.pipe != nil {
		return -1
	}
	return s.size
}

// Rewindable is false once a pipe has passed what is kept of it.
func (s *Source) Rewindable() bool { return s.pipe == nil || !s.pipe.lost.Load() }

// KeepAll lifts the cap on a pipe's copy.
func (s *Source) KeepAll() { s.keepUpTo(math.MaxInt64) }

// KeepNoMore ends the copying of a pipe.
func (s *Source) KeepNoMore() { s.keepUpTo(0) }

func (s *Source) keepUpTo(limit int64) {
	if s.pipe != nil {
		s.pipe.limit.Store(limit)
	}
}

// Close drops the copy of a pipe.
func (s *Source) Close() {
	for _, p := range []*pipe{s.pipe, s.unwrapped} {
		if p != nil {
			p.close()
		}
	}
}

// Stream is one reading of a source.
type Stream struct {
	io.Reader
	At      *io.SectionReader // the same bytes, where they can be read at offsets
	closers []func()
}

// Close releases the stream's file and decoders.
func (s *Stream) Close() {
	for _, release := range s.closers {
		release()
	}
}

// counted reads a file that must not shrink, and reports progress.
type counted struct {
	source *Source
	file   io.ReaderAt
}

func (c counted) ReadAt(data []byte, offset int64) (int, error) {
	n, err := c.file.ReadAt(data, offset)
	c.source.Progress.Add(int64(n))
	if errors.Is(err, io.EOF) && n < len(data) {
		err = c.source.changed("cut short")
	}
	return n, err
}

func (s *Source) openRaw(stopAtCap bool) (*Stream, error) {
	if s.pipe != nil {
		reader := &pipeReader{pipe: s.pipe, stopAtCap: stopAtCap}
		return &Stream{Reader: readFunc(func(data []byte) (int, error) {
			n, err := reader.Read(data)
			s.Progress.Add(int64(n))
			return n, err
		})}, nil
	}
	stream, file := &Stream{}, s.held
	if file == nil {
		var err error
		if file, err = s.FS.Open(s.path); err != nil {
			return nil, err
		}
		stream.closers = append(stream.closers, file.Drop)
	}
	if err := s.checkOpened(file); err != nil {
		stream.Close()
		return nil, err
	}
	stream.At = io.NewSectionReader(counted{s, file}, s.start, s.size)
	stream.Reader = stream.At
	return stream, nil
}

// OpenAt is Open for a format that has to be read at offsets. It copies what is no plain file.
func (s *Source) OpenAt() (*Stream, error) {
	if s.pipe == nil && s.wrapping.compression == nil {
		return s.openRaw(false)
	}
	whole := s.pipe
	if s.wrapping.compression != nil {
		if s.unwrapped == nil {
			stream, err := s.Open(false)
			if err != nil {
				return nil, err
			}
			defer stream.Close()
			s.unwrapped = newPipe(stream, s.temp)
		}
		whole = s.unwrapped
	}
	if err := whole.drain(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return &Stream{At: io.NewSectionReader(counted{s, whole}, 0, whole.kept)}, nil
}
