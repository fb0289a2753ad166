package writers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/store"
	"tsthin/writers/commit"
)

// outlet is where the bytes of a single output go: a regular file or a stream.
type outlet interface {
	io.Writer
	// replacesFile reports whether a commit would replace a file.
	replacesFile() bool
	canRetract() bool
	// retract drops all that was written. It may be called only if canRetract is true.
	retract() error
	Commit() error
	Abort()
}

// openOutlet picks the outlet by what lies at the path.
func openOutlet(ctx context.Context, options Options, inputs []Input, beforeOutput func()) (outlet, error) {
	files := options.Store
	path := options.Path
	stdoutInfo, _ := options.Stdout.Stat() // If this fails, stdout is the same as no other file.
	stdout := options.FS.Wrap(options.Stdout)
	out := &stream{ctx: ctx, file: stdout, name: "stdout", holdLimit: MaxHeldBytes, beforeOutput: beforeOutput}
	if options.Live {
		out.holdLimit = 0
	}
	if options.IsStdout() {
		return out, commit.RefuseOverlap(files, "", stdoutInfo, inputs)
	}
	existing, err := files.Stat(path)
	// A run may be allowed to write a file, and yet not be allowed to stat it.
	mayExist := errors.Is(err, fs.ErrPermission)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !mayExist {
		return nil, fsys.CannotWrite(path, err)
	}
	if err := commit.RefuseOverlap(files, path, existing, inputs); err != nil {
		return nil, err
	}
	exists := existing != nil
	switch {
	case exists && existing.IsDir():
		return nil, fault.Usage(fmt.Sprintf("-o %s is a folder; name a file, or write chunks with -o %s/", path, path))
	case exists && os.SameFile(existing, stdoutInfo) && strings.HasPrefix(path, "/dev/"):
		// A name such as /dev/stdout means the stream, even if that is redirected to a regular file.
		return out, nil
	case exists && !existing.Mode().IsRegular():
		out.name = path
		out.ownsFile = true
		// Opening a FIFO waits for its reader.
		out.file, err = fsys.Interruptible(ctx, func() (*fsys.File, error) { return options.FS.OpenFile(path, os.O_WRONLY, 0) })
		return out, fsys.CannotWrite(path, err)
	}
	draft, err := files.Replace(path)
	return regularFile{Draft: draft, existed: exists || mayExist}, err
}

// regularFile is the outlet for a file on disk or an object. Nobody sees what is written before the commit.
type regularFile struct {
	store.Draft
	existed bool
}

func (r regularFile) replacesFile() bool { return r.existed }
func (r regularFile) canRetract() bool   { return true }
func (r regularFile) retract() error     { return r.Empty() }

// MaxHeldBytes is how much of a stream is held back in case the run has to start over.
const MaxHeldBytes = 16 << 20

// stream is the outlet for stdout, a device or a FIFO, none of which can take bytes back.
// So it keeps what is written in memory, until the commit or until there are more than holdLimit bytes.
type stream struct {
	ctx          context.Context
	file         *fsys.File
	name         string // for messages
	ownsFile     bool   // file was opened for this stream, and has to be closed
	beforeOutput func() // called once, before the first byte goes out

	holdLimit int64
	held      [][]byte
	size      atomic.Int64 // of all that was written; canRetract may read it while a compressor writes
}

func (s *stream) replacesFile() bool { return false }

func (s *stream) canRetract() bool { return s.size.Load() <= s.holdLimit }

func (s *stream) retract() error {
	s.held = nil
	s.size.Store(0)
	return nil
}

func (s *stream) Write(data []byte) (int, error) {
	size := s.size.Add(int64(len(data)))
	if size <= s.holdLimit {
		s.held = append(s.held, bytes.Clone(data))
		return len(data), nil
	}
	s.held = append(s.held, data)
	return len(data), s.writeHeld()
}

func (s *stream) writeHeld() error {
	if s.beforeOutput != nil {
		s.beforeOutput()
		s.beforeOutput = nil
	}
	held := s.held
	s.held = nil
	for _, data := range held {
		// A pipe whose reader has stalled must not keep the run from ending on a signal.
		_, err := fsys.Interruptible(s.ctx, func() (int, error) { return s.file.Write(data) })
		if err != nil {
			return fsys.CannotWrite(s.name, err)
		}
	}
	return nil
}

func (s *stream) Commit() error { return s.writeHeld() }

func (s *stream) Abort() {
	if s.ownsFile {
		s.file.Drop()
	}
}
