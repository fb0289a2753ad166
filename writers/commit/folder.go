package commit

import (
	"errors"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
	"tsthin/writers/internal/parts"
)

// Folder is the output folder of a run, which has claimed it.
// It is for one goroutine at a time. The caller must not change the slices and maps that it returns.
type Folder struct {
	files       store.Store
	name        string // as the user gave it, for messages
	inputs      []Input
	claimed     store.Folder // nil once it is released
	found       inventory
	isCommitted bool
	keepsStage  bool // the stage holds old chunks that a failed commit could not put back

	staged []manifest.File
	hasher *hasher
}

// OpenFolder creates the folder if need be, and claims it. It refuses one with files that tsthin did not write.
// If it succeeds, the caller must call Release in the end.
func OpenFolder(files store.Store, name string, inputs []Input) (*Folder, error) {
	claimed, err := files.Claim(name)
	if errors.Is(err, store.ErrIsFile) {
		return nil, fault.Usage(fmt.Sprintf("-o %s is a file, but chunks need a folder", name))
	}
	if err != nil {
		return nil, fsys.CannotWrite(name, err)
	}
	f := &Folder{files: files, name: name, inputs: inputs, claimed: claimed, hasher: newHasher()}
	f.found, err = f.takeInventory()
	if err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// Path returns where a file of the folder lies, given its relative path with forward slashes.
func (f *Folder) Path(relative string) string { return store.Join(f.claimed.Root(), relative) }

// Stored returns what earlier runs left in the folder.
func (f *Folder) Stored() parts.Stored { return f.found.stored }

// HasResult reports whether an earlier run left a manifest or a journal.
func (f *Folder) HasResult() bool { return f.found.hasManifest || f.found.hasJournal }

// Release removes the stage and the claim and, unless there was a commit, the folders that OpenFolder created.
// It ignores failures, since the next run removes what is left.
func (f *Folder) Release() {
	if f.claimed == nil {
		return
	}
	if !f.keepsStage {
		_ = f.ClearStage()
	}
	f.claimed.Release(f.isCommitted)
	f.claimed = nil
}
