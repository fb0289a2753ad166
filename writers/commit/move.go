package commit

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/writers/internal/parts"
)

// Commit makes the change that decide plans. Chunks that the plan keeps are not touched.
// decide is called once the staged chunks are on disk, and may use Stored and Staged.
func (f *Folder) Commit(decide func() (parts.Plan, error)) error {
	if err := f.syncing.Wait(); err != nil {
		return fsys.CannotWrite(f.name, err)
	}
	// The lock keeps out other runs, but other programs may have changed the folder since it was opened.
	found, err := f.survey()
	if err != nil {
		return err
	}
	f.found = found
	plan, err := decide()
	if err != nil {
		return err
	}
	t := transaction{folder: f}
	if err := t.apply(plan); err != nil {
		isRestored := t.undo()
		// A folder that a killed run left without a manifest still needs a journal.
		wasTorn := found.hasJournal && !found.hasManifest
		if isRestored && !wasTorn {
			f.removeJournal()
		}
		return fsys.CannotWrite(f.name, err)
	}
	f.removeJournal()
	f.created = nil
	return nil
}

// removeJournal ignores a failure, since a journal beside a manifest means nothing.
func (f *Folder) removeJournal() { _ = f.files.Remove(f.Path(manifest.JournalName)) }

// transaction is the renames of one commit, which it can undo.
type transaction struct {
	folder *Folder
	done   []rename
}

type rename struct{ from, to string }

// apply is the commit protocol. Each step is on disk before the next begins, so that after a crash
// the folder has either a manifest with its chunks, or a journal that names all chunks that may be there.
func (t *transaction) apply(plan parts.Plan) error {
	f := t.folder
	newJournal := f.inStage("journal")
	newManifest := f.inStage("manifest")
	if err := f.writeSynced(newJournal, parts.Journal(plan.Result, plan.Outgoing)); err != nil {
		return err
	}
	if err := f.writeSynced(newManifest, plan.Result); err != nil {
		return err
	}
	// This rename is never undone, because it may replace the journal of a killed run.
	if err := f.files.Rename(newJournal, f.Path(manifest.JournalName)); err != nil {
		return err
	}
	if err := f.files.SyncDir(f.root); err != nil {
		return err
	}
	if f.found.hasManifest {
		if err := t.moveAndSync(f.Path(manifest.Name), f.inStage("old manifest")); err != nil {
			return err
		}
	}
	if err := t.moveOut(plan.Outgoing); err != nil {
		return err
	}
	if err := t.moveIn(plan.Incoming); err != nil {
		return err
	}
	return t.moveAndSync(newManifest, f.Path(manifest.Name))
}

// moveOut moves old chunks into the stage, from where they can still be restored.
func (t *transaction) moveOut(outgoing []string) error {
	f := t.folder
	for i, relative := range outgoing {
		if err := t.move(f.Path(relative), f.inStage("old"+strconv.Itoa(i))); err != nil {
			return err
		}
	}
	// Without this a power cut could bring back a chunk that the new manifest does not list.
	if err := f.syncFoldersOf(outgoing); err != nil {
		return err
	}
	// Empty folders go too, so that none keeps an old spelling on a file system that ignores case.
	return f.removeEmptyKeyFolders(".")
}

// moveIn moves the staged chunks with these numbers to their places.
func (t *transaction) moveIn(numbers []int) error {
	f := t.folder
	var incoming []string
	lastDir := ""
	for _, number := range numbers {
		relative := f.staged[number].Path
		if dir := path.Dir(relative); dir != lastDir {
			if err := f.files.MkdirAll(f.Path(dir)); err != nil {
				return err
			}
			lastDir = dir
		}
		if err := t.move(f.StagedPath(number), f.Path(relative)); err != nil {
			return err
		}
		incoming = append(incoming, relative)
	}
	return f.syncFoldersOf(incoming)
}

func (t *transaction) move(from, to string) error {
	if err := t.folder.files.Rename(from, to); err != nil {
		return err
	}
	t.done = append(t.done, rename{from: from, to: to})
	return nil
}

// moveAndSync moves a file into or out of the top of the folder, and makes that last.
func (t *transaction) moveAndSync(from, to string) error {
	if err := t.move(from, to); err != nil {
		return err
	}
	return t.folder.files.SyncDir(t.folder.root)
}

// undo reverses the moves, and reports whether it could reverse all of them.
func (t *transaction) undo() bool {
	files := t.folder.files
	for _, moved := range slices.Backward(t.done) {
		if err := files.MkdirAll(filepath.Dir(moved.from)); err != nil {
			return false
		}
		if err := files.Rename(moved.to, moved.from); err != nil {
			return false
		}
	}
	_ = t.folder.removeEmptyKeyFolders(".") // An empty folder does no harm.
	return true
}

func (f *Folder) writeSynced(path string, m manifest.Manifest) error {
	file, err := f.createNew(path)
	if err != nil {
		return err
	}
	_, err = file.Write(m.Encode())
	return errors.Join(err, syncAndClose(file))
}

// syncFoldersOf syncs every folder above some relative paths, up to and including the output folder.
func (f *Folder) syncFoldersOf(paths []string) error {
	group := newSyncGroup()
	seen := map[string]bool{}
	for _, relative := range paths {
		for !seen[path.Dir(relative)] {
			dir := path.Dir(relative)
			seen[dir] = true
			group.Go(func() error { return f.files.SyncDir(f.Path(dir)) })
			relative = dir
		}
	}
	return group.Wait()
}

// removeEmptyKeyFolders removes the empty key=value folders below dir.
func (f *Folder) removeEmptyKeyFolders(dir string) error {
	entries, err := f.files.ReadDir(f.Path(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() || !strings.Contains(entry.Name(), "=") {
			continue
		}
		below := path.Join(dir, entry.Name())
		err := f.removeEmptyKeyFolders(below)
		_ = f.files.Remove(f.Path(below)) // It stays if it holds anything.
		if err != nil {
			return err
		}
	}
	return nil
}
