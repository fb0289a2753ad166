package writers

import (
	"bufio"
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
	*bufio.Writer
	entry    manifest.File
	file     *fsys.File
	name     string // for messages
	hash     hash.Hash
	unsynced int
}

func (f *folder) stagePath(kind string, number int) string {
	return filepath.Join(f.path, stageName, kind+strconv.Itoa(number))
}

func (f *folder) stage(path string) (*stagedFile, error) {
	file, err := f.files.OpenFile(f.stagePath("new", len(f.chunks)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, cannotWrite(f.name, err)
	}
	s := &stagedFile{Writer: f.buffer, entry: manifest.File{Path: path}, file: file, name: f.name, hash: sha256.New()}
	s.Reset(writeFunc(s.writeThrough))
	return s, nil
}

type writeFunc func([]byte) (int, error)

func (w writeFunc) Write(data []byte) (int, error) { return w(data) }

func (s *stagedFile) writeThrough(data []byte) (int, error) {
	hashed := make(chan struct{})
	go func() {
		defer close(hashed)
		s.hash.Write(data)
	}()
	n, err := s.file.Write(data)
	if s.entry.Bytes, s.unsynced = s.entry.Bytes+int64(n), s.unsynced+n; s.unsynced >= syncEvery {
		s.file.StartSync()
		s.unsynced = 0
	}
	<-hashed
	return n, cannotWrite(s.name, err)
}

func (s *stagedFile) abandon() { s.file.Drop() }

// finish leaves the wait for the disk to the background.
func (f *folder) finish(s *stagedFile) error {
	if err := s.Flush(); err != nil {
		s.abandon()
		return err
	}
	s.entry.SHA256 = hex.EncodeToString(s.hash.Sum(nil))
	f.chunks = append(f.chunks, s.entry)
	f.syncing.Go(func() error { return errors.Join(s.file.Sync(), s.file.Close()) })
	return nil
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
