package commit

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
)

// Chunk is a file that is being written in the stage. It ends with Folder.Finish or with Abandon.
// A folder has one open chunk at a time, which keeps no buffer that it is given.
type Chunk struct {
	folder *Folder
	path   string // where it will lie, relative to the folder
	file   writeBehind
	size   int64
}

// ClearStage drops all staged chunks. It must be called before the first Stage.
func (f *Folder) ClearStage() error {
	_ = f.syncing.Wait() // Those files are about to go.
	f.syncing = newSyncGroup()
	f.staged = nil
	if err := f.files.RemoveAll(f.Path(stageName)); err != nil {
		return fsys.CannotWrite(f.name, err)
	}
	return fsys.CannotWrite(f.name, f.files.MkdirAll(f.Path(stageName)))
}

// Stage starts the chunk that a commit will move to a relative path.
func (f *Folder) Stage(relative string) (*Chunk, error) {
	file, err := f.createNew(f.StagedPath(len(f.staged)))
	if err != nil {
		return nil, fsys.CannotWrite(f.name, err)
	}
	return &Chunk{folder: f, path: relative, file: writeBehind{File: file}}, nil
}

// Finish adds a whole chunk to the staged ones, and returns its entry.
// The chunk is synced in the background, and Commit reports any failure of that.
func (f *Folder) Finish(chunk *Chunk, rows int64) manifest.File {
	entry := manifest.File{Path: chunk.path, Rows: rows, Bytes: chunk.size, SHA256: f.hasher.sum()}
	f.staged = append(f.staged, entry)
	f.syncing.Go(func() error { return syncAndClose(chunk.file.File) })
	return entry
}

// Staged returns the finished chunks. A chunk's number is its index here.
func (f *Folder) Staged() []manifest.File { return f.staged }

// StagedPath returns where the chunk with this number lies until the commit.
func (f *Folder) StagedPath(number int) string { return f.inStage("new" + strconv.Itoa(number)) }

func (f *Folder) inStage(name string) string { return filepath.Join(f.root, stageName, name) }

func (f *Folder) createNew(path string) (*fsys.File, error) {
	return f.files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func syncAndClose(file *fsys.File) error {
	err := file.Sync()
	return errors.Join(err, file.Close())
}

func (c *Chunk) Write(data []byte) (int, error) {
	c.folder.hasher.write(data)
	n, err := c.file.Write(data)
	c.size += int64(n)
	return n, fsys.CannotWrite(c.folder.name, err)
}

// Abandon closes an unfinished chunk. The stage must be cleared before it takes another.
func (c *Chunk) Abandon() {
	c.folder.hasher.sum() // This resets the hasher.
	c.file.Drop()
}
