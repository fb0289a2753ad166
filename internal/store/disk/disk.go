// Package disk is the store.Store for local files. Every operation on a path goes through fsys.FS.
//
// A version notices when its file is changed during the run (version.go). A draft is a hidden file that is synced
// and renamed over its target (draft.go). A folder is claimed by a lock that ends with the process (folder.go, lock.go).
package disk

import (
	"io"
	"io/fs"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"tsthin/internal/fsys"
	"tsthin/internal/store"
)

// Store implements store.Store. Its zero value is ready to use.
type Store struct{ FS fsys.FS }

// Stat implements store.Store.
func (s Store) Stat(path string) (fs.FileInfo, error) { return s.FS.Stat(path) }

// Ancestors implements store.Store. It follows links first.
func (s Store) Ancestors(path string) []fs.FileInfo {
	path, _ = filepath.Abs(path)
	if resolved, err := s.FS.Resolve(path); err == nil {
		path = resolved
	}
	var folders []fs.FileInfo
	for filepath.Dir(path) != path {
		path = filepath.Dir(path)
		if info, err := s.FS.Stat(path); err == nil {
			folders = append(folders, info)
		}
	}
	return folders
}

// Browse implements store.Store.
func (s Store) Browse(string) store.Browser { return browser{FS: s.FS} }

// browser implements store.Browser. It caches nothing, and asks the file system each time.
type browser struct{ fsys.FS }

func (browser) Glob(pattern string) ([]string, error) {
	return doublestar.FilepathGlob(pattern, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
}

// Copy implements store.Store.
func (s Store) Copy(out io.Writer, path string) (int64, error) {
	file, err := s.FS.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Drop()
	return io.Copy(out, file)
}

// Concurrency implements store.Store.
func (Store) Concurrency(string) int { return 1 }
