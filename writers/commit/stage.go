package commit

import (
	"strconv"

	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
)

// stageName is the hidden folder for the files that are on their way in or out.
const stageName = ".tsthin-stage"

func inStage(name string) string { return stageName + "/" + name }

// stagedChunk is the relative path of the chunk with this number, until the commit.
func stagedChunk(number int) string { return inStage("new" + strconv.Itoa(number)) }

// Chunk is a file that is being written in the stage. It ends with Folder.Finish or with Abandon.
// A folder has one open chunk at a time. Write does not keep the buffer that it is given.
type Chunk struct {
	folder *Folder
	path   string // where it will lie, relative to the folder
	file   store.NewFile
	size   int64
}

// ClearStage drops all staged chunks. It must be called before the first Stage.
func (f *Folder) ClearStage() error {
	_ = f.claimed.Flush() // A failure does not matter, since the files are about to be removed.
	f.staged = nil
	return fsys.CannotWrite(f.name, f.claimed.RemoveAll(stageName))
}

// Stage starts the chunk that a commit will move to a relative path.
func (f *Folder) Stage(relative string) (*Chunk, error) {
	file, err := f.claimed.Create(stagedChunk(len(f.staged)))
	if err != nil {
		return nil, fsys.CannotWrite(f.name, err)
	}
	return &Chunk{folder: f, path: relative, file: file}, nil
}

// Finish adds a whole chunk to the staged ones, and returns its entry.
// The chunk is stored in the background. If that fails, Commit reports it.
func (f *Folder) Finish(chunk *Chunk, rows int64) manifest.File {
	entry := manifest.File{Path: chunk.path, Rows: rows, Bytes: chunk.size, SHA256: f.hasher.sum()}
	f.staged = append(f.staged, entry)
	chunk.file.Finish()
	return entry
}

// Staged returns the finished chunks. A chunk's number is its index here.
func (f *Folder) Staged() []manifest.File { return f.staged }

// StagedPath returns where the chunk with this number lies until the commit.
func (f *Folder) StagedPath(number int) string { return f.Path(stagedChunk(number)) }

func (c *Chunk) Write(data []byte) (int, error) {
	c.folder.hasher.write(data)
	n, err := c.file.Write(data)
	c.size += int64(n)
	return n, fsys.CannotWrite(c.folder.name, err)
}

// Abandon closes an unfinished chunk. ClearStage must be called before the next Stage.
func (c *Chunk) Abandon() {
	c.folder.hasher.sum() // This resets the hasher.
	c.file.Abandon()
}
