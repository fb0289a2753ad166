package commit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"tsthin/internal/fsys"
)

// File is written under a hidden name beside its target, and takes the target's place when it is whole.
// It is for one goroutine at a time, and keeps no buffer that it is given.
type File struct {
	files   fsys.FS
	target  string
	hidden  string
	created newFolders   // nil once it is committed
	file    *writeBehind // nil once it is closed
}

// Create starts the file that will replace the one at path, after following links, and have its permissions.
// It makes the missing folders above it. The caller must call Abort in the end.
func Create(files fsys.FS, path string) (*File, error) {
	target, err := files.Resolve(path)
	if err != nil {
		return nil, fsys.CannotWrite(path, err)
	}
	old, err := files.Stat(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fsys.CannotWrite(path, err)
	}
	perm := fs.FileMode(0o666)
	if old != nil {
		// Nobody else may open the file before it has the old one's permissions.
		perm = 0o600
	}
	hidden := hiddenPath(target)
	file, created, err := createLockedBelow(files, hidden, perm)
	if err != nil {
		created.removeEmpty(files)
		return nil, fsys.CannotWrite(path, err)
	}
	if old != nil {
		file.Resemble(old)
	}
	return &File{files: files, target: target, hidden: hidden, created: created, file: &writeBehind{File: file}}, nil
}

// hiddenPath is the same for every run with this target, so that the file there also serves as their lock.
func hiddenPath(target string) string {
	name := filepath.Base(target)
	if len(name) > 200 {
		// The hidden name must stay within 255 bytes.
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return filepath.Join(filepath.Dir(target), "."+name+".tsthin-part")
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	return n, fsys.CannotWrite(f.target, err)
}

// Empty drops all that was written.
func (f *File) Empty() error { return fsys.CannotWrite(f.target, f.file.Empty()) }

// Commit puts the file in place.
func (f *File) Commit() error {
	if err := f.file.Sync(); err != nil {
		return fsys.CannotWrite(f.target, err)
	}
	err := f.file.WhileLocked(f.renameOrRemove)
	f.file = nil
	if err != nil {
		return fsys.CannotWrite(f.target, err)
	}
	// The new file is in place and whole, so this can no longer be a failed run.
	_ = f.files.SyncDir(filepath.Dir(f.target))
	f.created.sync(f.files)
	f.created = nil
	return nil
}

func (f *File) renameOrRemove() error {
	err := f.files.Rename(f.hidden, f.target)
	if err != nil {
		_ = f.files.Remove(f.hidden) // If it stays, the next run removes it.
	}
	return err
}

// Abort removes the file, and the folders that were made for it, unless it is committed.
func (f *File) Abort() {
	if f.file != nil {
		_ = removeLocked(f.files, f.file.File, f.hidden) // If it stays, the next run removes it.
		f.file = nil
	}
	f.created.removeEmpty(f.files)
}

// WriteFile writes a small file whole or not at all.
func WriteFile(files fsys.FS, path string, content []byte) error {
	f, err := Create(files, path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if _, err := f.Write(content); err != nil {
		return err
	}
	return f.Commit()
}
