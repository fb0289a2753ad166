package writers

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"tsthin/internal/manifest"
	"tsthin/writers/internal/parts"
)

// moveIn makes the change that decide plans. The manifest goes first and comes
// back last, and in between a journal names the chunks of both runs. So at any moment
// the folder has one whole result, or is marked as having none. Kept chunks are not touched.
func (f *folder) moveIn(decide func() (parts.Plan, error)) error {
	if err := f.syncing.Wait(); err != nil {
		return cannotWrite(f.name, err)
	}
	// The lock keeps out other runs, but not other programs.
	if err := f.survey(); err != nil {
		return err
	}
	plan, err := decide()
	if err != nil {
		return err
	}
	journal := parts.Journal(plan.Result, plan.Outgoing)
	_, journalErr := os.Stat(f.at(manifest.JournalName))
	_, manifestErr := os.Stat(f.at(manifest.Name))
	m := mover{folder: f}
	m.writeStaged("journal", journal.Encode())
	m.writeStaged("manifest", plan.Result.Encode())
	m.do(func() error { return f.files.Rename(f.stagePath("journal", 0), f.at(manifest.JournalName)) })
	m.sync(".")
	if manifestErr == nil {
		m.move(f.at(manifest.Name), f.stagePath("old manifest", 0))
		m.sync(".")
	}
	m.swap(plan)
	m.move(f.stagePath("manifest", 0), f.at(manifest.Name))
	m.sync(".")
	// Undone, the folder is as it was, and needs a journal only if it did then.
	if m.err == nil || m.undo() && (journalErr != nil || manifestErr == nil) {
		_ = f.files.Remove(f.at(manifest.JournalName)) // Beside a manifest it means nothing.
	}
	if m.err == nil {
		f.created = nil
	}
	return cannotWrite(f.name, m.err)
}

// mover does nothing more after its first failure, and can undo its moves.
type mover struct {
	*folder
	err   error
	moves [][2]string
}

func (m *mover) do(step func() error) {
	if m.err == nil {
		m.err = step()
	}
}

func (m *mover) sync(dir string) { m.do(func() error { return m.files.SyncDir(m.at(dir)) }) }

func (m *mover) writeStaged(name string, content []byte) {
	m.do(func() error {
		file, err := m.files.OpenFile(m.stagePath(name, 0), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		_, err = file.Write(content)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

func (m *mover) move(from, to string) {
	if m.do(func() error { return m.files.Rename(from, to) }); m.err == nil {
		m.moves = append(m.moves, [2]string{from, to})
	}
}

func (m *mover) swap(plan parts.Plan) {
	for i, relative := range plan.Outgoing {
		m.move(m.at(relative), m.stagePath("old", i))
	}
	// A deletion from a folder that stays must last too, or the file would come back as a stranger.
	m.syncAll(foldersOf(plan.Outgoing))
	// Folders go too, so that none keeps an old spelling on a file system that ignores case.
	m.do(func() error { return m.prune(".") })
	var incoming []string
	for _, i := range plan.Incoming {
		relative := m.chunks[i].Path
		if len(incoming) == 0 || path.Dir(relative) != path.Dir(incoming[len(incoming)-1]) {
			m.do(func() error { return m.files.MkdirAll(m.at(path.Dir(relative))) })
		}
		m.move(m.stagePath("new", i), m.at(relative))
		incoming = append(incoming, relative)
	}
	m.syncAll(foldersOf(incoming))
}

// foldersOf returns all folders above some relative paths.
func foldersOf(paths []string) map[string]bool {
	dirs := map[string]bool{}
	for _, relative := range paths {
		for dir := path.Dir(relative); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	return dirs
}

func (m *mover) syncAll(dirs map[string]bool) {
	m.do(func() error {
		group := newSyncGroup()
		for dir := range dirs {
			group.Go(func() error { return m.files.SyncDir(m.at(dir)) })
		}
		return group.Wait()
	})
}

// prune removes the key=value folders that are empty.
func (f *folder) prune(dir string) error {
	entries, err := f.files.ReadDir(f.at(dir))
	for _, entry := range entries {
		if below := path.Join(dir, entry.Name()); err == nil && entry.IsDir() && slices.Contains([]byte(entry.Name()), '=') {
			err = f.prune(below)
			_ = f.files.Remove(f.at(below)) // It stays if it holds a hidden file.
		}
	}
	return err
}

func (m *mover) undo() bool {
	for _, move := range slices.Backward(m.moves) {
		if m.files.MkdirAll(filepath.Dir(move[0])) != nil || m.files.Rename(move[1], move[0]) != nil {
			return false
		}
	}
	_ = m.prune(".")
	return true
}
