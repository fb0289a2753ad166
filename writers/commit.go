package writers

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"tsthin/internal/manifest"
)

// moveIn replaces the folder's chunks with the staged ones. The manifest goes
// first and comes back last, and in between a journal names the chunks of both
// runs. So at any moment the folder has one whole result, or is marked as having none.
func (f *folder) moveIn() error {
	if err := f.syncing.Wait(); err != nil {
		return cannotWrite(f.name, err)
	}
	old, err := f.survey()
	if err != nil {
		return err
	}
	result := manifest.Manifest{Version: manifest.Version, Files: f.chunks}
	journal := manifest.Manifest{Version: manifest.Version, Files: slices.Clone(f.chunks)}
	for _, chunk := range f.chunks {
		result.Rows += chunk.Rows
	}
	for _, relative := range old {
		journal.Files = append(journal.Files, manifest.File{Path: relative})
	}
	_, journalErr := os.Stat(f.at(manifest.JournalName))
	_, manifestErr := os.Stat(f.at(manifest.Name))
	m := mover{folder: f}
	m.writeStaged("journal", journal.Encode())
	m.writeStaged("manifest", result.Encode())
	m.do(func() error { return f.files.Rename(f.stagePath("journal", 0), f.at(manifest.JournalName)) })
	m.sync(".")
	if manifestErr == nil {
		m.move(f.at(manifest.Name), f.stagePath("old manifest", 0))
		m.sync(".")
	}
	m.swap(old)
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

func (m *mover) swap(old []string) {
	for i, relative := range old {
		m.move(m.at(relative), m.stagePath("old", i))
	}
	// Folders go too, so that none keeps an old spelling on a file system that ignores case.
	m.do(func() error { return m.prune(".") })
	dirs := map[string]bool{}
	for i, chunk := range m.chunks {
		if dir := path.Dir(chunk.Path); !dirs[dir] {
			m.do(func() error { return m.files.MkdirAll(m.at(dir)) })
			for ; !dirs[dir]; dir = path.Dir(dir) {
				dirs[dir] = true
			}
		}
		m.move(m.stagePath("new", i), m.at(chunk.Path))
	}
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
