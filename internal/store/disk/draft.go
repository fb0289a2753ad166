package disk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"tsthin/internal/fsys"
	"tsthin/internal/store"
)

// draft is written under a hidden name beside its target, and takes the target's place when it is whole.
type draft struct {
	files   fsys.FS
	target  string
	hidden  string
	created newFolders   // nil once it is committed
	file    *writeBehind // nil once it is closed
}

// Replace implements store.Store. It follows links, and makes the missing folders above the file.
// The new file gets the permissions of the old one.
func (s Store) Replace(path string) (store.Draft, error) {
	files := s.FS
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
		file.CopyPermissions(old)
	}
	return &draft{files: files, target: target, hidden: hidden, created: created, file: &writeBehind{File: file}}, nil
}

// hiddenPath returns the path of a target's draft. It is the same in every run, so that the draft also serves as a lock.
func hiddenPath(target string) string {
	name := filepath.Base(target)
	if len(name) > 200 {
		// The hidden name must stay within 255 bytes.
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return filepath.Join(filepath.Dir(target), "."+name+".tsthin-part")
}

func (f *draft) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	return n, fsys.CannotWrite(f.target, err)
}

func (f *draft) Empty() error { return fsys.CannotWrite(f.target, f.file.Empty()) }

func (f *draft) Commit() error {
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

func (f *draft) renameOrRemove() error {
	err := f.files.Rename(f.hidden, f.target)
	if err != nil {
		_ = f.files.Remove(f.hidden) // If it stays, the next run removes it.
	}
	return err
}

// Abort also removes the folders that were made for the file.
func (f *draft) Abort() {
	if f.file != nil {
		_ = removeLocked(f.files, f.file.File, f.hidden) // If it stays, the next run removes it.
		f.file = nil
	}
	f.created.removeEmpty(f.files)
}
