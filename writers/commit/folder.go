package commit

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/writers/internal/parts"
)

// What a run keeps in its folder while it works.
const (
	lockName  = ".tsthin-lock"
	stageName = ".tsthin-stage"
)

// Folder is the output folder of a run, which holds its lock.
// It is for one goroutine at a time. The slices and maps that it returns stay its own, and are only to be read.
type Folder struct {
	files   fsys.FS
	name    string // as the user gave it, for messages
	root    string // with links resolved
	inputs  []Input
	created newFolders
	lock    *fsys.File
	found   survey

	staged  []manifest.File
	hasher  *hasher
	syncing *errgroup.Group // syncs and closes the staged chunks
}

// OpenFolder creates the folder if need be, and locks it. It refuses one with files that tsthin did not write.
// If it succeeds, the caller must call Release in the end.
func OpenFolder(files fsys.FS, name string, inputs []Input) (*Folder, error) {
	if info, err := files.Stat(filepath.Clean(name)); err == nil && !info.IsDir() {
		return nil, fault.Usage(fmt.Sprintf("-o %s is a file, but chunks need a folder", name))
	}
	root, err := files.Resolve(name)
	if err != nil {
		return nil, fsys.CannotWrite(name, err)
	}
	f := &Folder{files: files, name: name, root: root, inputs: inputs, hasher: newHasher(), syncing: newSyncGroup()}
	f.lock, f.created, err = createLockedBelow(files, f.Path(lockName), 0o666)
	if err != nil {
		f.Release()
		return nil, fsys.CannotWrite(name, err)
	}
	f.found, err = f.survey()
	if err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// Path returns where a file of the folder lies, given its relative path with forward slashes.
func (f *Folder) Path(relative string) string {
	return filepath.Join(f.root, filepath.FromSlash(relative))
}

// Stored returns what earlier runs left in the folder.
func (f *Folder) Stored() parts.Stored { return f.found.stored }

// HasResult reports whether an earlier run left a manifest or a journal.
func (f *Folder) HasResult() bool { return f.found.hasManifest || f.found.hasJournal }

// Release removes the stage and the lock and, unless there was a commit, the folders that OpenFolder created.
// What it cannot remove, the next run does.
func (f *Folder) Release() {
	_ = f.syncing.Wait()
	if f.lock != nil {
		_ = f.files.RemoveAll(f.Path(stageName))
		_ = removeLocked(f.files, f.lock, f.Path(lockName))
		f.lock = nil
	}
	f.created.removeEmpty(f.files)
}
