package writers

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"os"
	"path/filepath"
	"strconv"

	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
)

// stagedFile is a chunk that is being written out of sight.
type stagedFile struct {
	entry    manifest.File
	file     *fsys.File
	name     string // for messages
	hasher   *hasher
	unsynced int
}

// hasher works beside the writing, on copies, and keeps its buffers from chunk to chunk.
type hasher struct {
	hash    hash.Hash
	filling []byte
	spare   chan []byte
	done    chan struct{} // closed when all that was passed on is hashed
}

func newHasher() *hasher {
	const buffers = 4
	h := &hasher{hash: sha256.New(), spare: make(chan []byte, buffers), done: make(chan struct{})}
	for range buffers - 1 {
		h.spare <- nil
	}
	close(h.done)
	return h
}

func (h *hasher) write(data []byte) {
	if h.filling = append(h.filling, data...); len(h.filling) < 512<<10 {
		return
	}
	full, before, done := h.filling, h.done, make(chan struct{})
	go func() {
		<-before
		h.hash.Write(full)
		h.spare <- full[:0]
		close(done)
	}()
	h.filling, h.done = <-h.spare, done
}

// sum also starts the next hash.
func (h *hasher) sum() string {
	<-h.done
	defer h.hash.Reset()
	h.hash.Write(h.filling)
	h.filling = h.filling[:0]
	return hex.EncodeToString(h.hash.Sum(nil))
}

func (f *folder) stagePath(kind string, number int) string {
	return filepath.Join(f.path, stageName, kind+strconv.Itoa(number))
}

func (f *folder) stage(path string) (*stagedFile, error) {
	file, err := f.files.OpenFile(f.stagePath("new", len(f.chunks)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, cannotWrite(f.name, err)
	}
	return &stagedFile{entry: manifest.File{Path: path}, file: file, name: f.name, hasher: f.hasher}, nil
}

func (s *stagedFile) Write(data []byte) (int, error) {
	s.hasher.write(data)
	n, err := s.file.Write(data)
	if s.entry.Bytes, s.unsynced = s.entry.Bytes+int64(n), s.unsynced+n; s.unsynced >= syncEvery {
		s.file.StartSync()
		s.unsynced = 0
	}
	return n, cannotWrite(s.name, err)
}

func (s *stagedFile) abandon() {
	s.hasher.sum()
	s.file.Drop()
}

// finish leaves the wait for the disk to the background.
func (f *folder) finish(s *stagedFile) {
	s.entry.SHA256 = s.hasher.sum()
	f.chunks = append(f.chunks, s.entry)
	f.syncing.Go(func() error { return errors.Join(s.file.Sync(), s.file.Close()) })
}

func (f *folder) clearStage() error {
	_ = f.syncing.Wait() // Those files are about to go.
	f.chunks, f.syncing = nil, newSyncGroup()
	stage := filepath.Join(f.path, stageName)
	if err := f.files.RemoveAll(stage); err != nil {
		return cannotWrite(f.name, err)
	}
	return cannotWrite(f.name, f.files.MkdirAll(stage))
}
