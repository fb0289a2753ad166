package disk

import (
	"errors"
	"io/fs"
	"path/filepath"

	"tsthin/internal/fsys"
)

// newFolders is the folders that a run has made for its output, innermost first.
type newFolders []string

// createLockedBelow is createLocked for a path whose folders may be missing.
// It returns the folders that it has made, even if it fails.
func createLockedBelow(files fsys.FS, path string, perm fs.FileMode) (*fsys.File, newFolders, error) {
	// Another run that fails removes the folders that it has made, perhaps just after this run has found them there.
	const tries = 4
	var made newFolders
	for try := 1; ; try++ {
		missing, err := makeFolders(files, filepath.Dir(path))
		if len(missing) > len(made) {
			made = missing
		}
		var file *fsys.File
		if err == nil {
			file, err = createLocked(files, path, perm)
		}
		if try == tries || !errors.Is(err, fs.ErrNotExist) {
			return file, made, err
		}
	}
}

// makeFolders creates dir and the folders above it, and returns those that were missing.
func makeFolders(files fsys.FS, dir string) (newFolders, error) {
	var missing newFolders
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		_, err := files.Stat(above)
		if err == nil {
			break
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		missing = append(missing, above)
	}
	if len(missing) == 0 {
		return nil, nil
	}
	return missing, files.MkdirAll(dir)
}

// removeEmpty removes the folders that are still empty.
func (n newFolders) removeEmpty(files fsys.FS) {
	for _, dir := range n {
		_ = files.Remove(dir)
	}
}

// sync makes the folders last through a power cut, as far as it can.
func (n newFolders) sync(files fsys.FS) {
	for _, dir := range n {
		_ = files.SyncDir(filepath.Dir(dir))
	}
}
