package disk

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"tsthin/internal/fsys"
	"tsthin/internal/store"
)

// folder implements store.Folder.
type folder struct {
	files   fsys.FS
	root    string // with links resolved
	created newFolders
	lock    *fsys.File
	syncing *errgroup.Group // syncs and closes the finished files
}

// Claim implements store.Store.
func (s Store) Claim(name string) (store.Folder, error) {
	if info, err := s.FS.Stat(filepath.Clean(name)); err == nil && !info.IsDir() {
		return nil, store.ErrIsFile
	}
	root, err := s.FS.Resolve(name)
	if err != nil {
		return nil, err
	}
	f := &folder{files: s.FS, root: root, syncing: newSyncGroup()}
	f.lock, f.created, err = createLockedBelow(s.FS, f.path(store.LockName), 0o666)
	if err != nil {
		f.created.removeEmpty(s.FS)
		return nil, err
	}
	return f, nil
}

func (f *folder) Root() string { return f.root }

func (f *folder) path(relative string) string {
	return filepath.Join(f.root, filepath.FromSlash(relative))
}

func (f *folder) Has(relative string) (bool, error) {
	_, err := f.files.Stat(f.path(relative))
	return store.IsThere(err)
}

// makingFolders calls create, which creates a path. If the folders above the path are missing, it makes them and tries again.
func (f *folder) makingFolders(relative string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := f.files.MkdirAll(f.path(path.Dir(relative))); err != nil {
		return err
	}
	return create()
}

func (f *folder) Create(relative string) (store.NewFile, error) {
	file := &newFile{folder: f}
	err := f.makingFolders(relative, func() (err error) {
		file.File, err = f.files.OpenFile(f.path(relative), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	return file, err
}

// newFile implements store.NewFile.
type newFile struct {
	writeBehind
	folder *folder
}

func (n *newFile) Finish() {
	n.folder.syncing.Go(func() error {
		err := n.Sync()
		return errors.Join(err, n.Close())
	})
}

func (n *newFile) Abandon() { n.Drop() }

func (f *folder) Flush() error {
	err := f.syncing.Wait()
	f.syncing = newSyncGroup()
	return err
}

func (f *folder) Move(from, to string) error {
	return f.makingFolders(to, func() error { return f.files.Rename(f.path(from), f.path(to)) })
}

// Sync syncs every folder above the paths, up to and including the root.
func (f *folder) Sync(paths []string) error {
	group := newSyncGroup()
	seen := map[string]bool{}
	for _, relative := range paths {
		for !seen[path.Dir(relative)] {
			dir := path.Dir(relative)
			seen[dir] = true
			group.Go(func() error { return f.files.SyncDir(f.path(dir)) })
			relative = dir
		}
	}
	return group.Wait()
}

func (f *folder) Remove(relative string) error { return f.files.Remove(f.path(relative)) }

func (f *folder) RemoveAll(relative string) error { return f.files.RemoveAll(f.path(relative)) }

func (f *folder) Tidy() error { return f.removeEmptyKeyFolders(".") }

func (f *folder) removeEmptyKeyFolders(dir string) error {
	entries, err := f.files.ReadDir(f.path(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() || !strings.Contains(entry.Name(), "=") {
			continue
		}
		below := path.Join(dir, entry.Name())
		err := f.removeEmptyKeyFolders(below)
		_ = f.Remove(below) // This fails, as it should, if the folder is not empty.
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) Release(stays bool) {
	_ = removeLocked(f.files, f.lock, f.path(store.LockName)) // If it stays, the next run removes it.
	if !stays {
		f.created.removeEmpty(f.files)
	}
}
