package writers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/writers/internal/parts"
)

const (
	lockName  = ".tsthin-lock"
	stageName = ".tsthin-stage"
)

// folder is the output folder of a run, which holds its lock.
type folder struct {
	files      fsys.FS
	name, path string
	inputs     []Input
	created    []string // the folders that were not there before, innermost first
	lock       *fsys.File
	hasher     *hasher
	stored     parts.Stored
	hasResult  bool            // it has a manifest or a journal
	chunks     []manifest.File // staged
	syncing    *errgroup.Group
}

// newSyncGroup bounds the open files well below the usual limits.
func newSyncGroup() *errgroup.Group {
	group := new(errgroup.Group)
	group.SetLimit(16)
	return group
}

func openFolder(ctx context.Context, options Options, inputs []Input) (*chunker, error) {
	f := &folder{files: options.FS, name: options.Path, inputs: inputs, syncing: newSyncGroup(), hasher: newHasher()}
	if info, err := os.Stat(filepath.Clean(f.name)); err == nil && !info.IsDir() {
		return nil, fault.Usage(fmt.Sprintf("-o %s is a file, but chunks need a folder", f.name))
	}
	var err error
	if f.path, err = resolve(f.name); err != nil {
		return nil, cannotWrite(f.name, err)
	}
	for dir := f.path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		f.created = append(f.created, dir)
	}
	if err = f.files.MkdirAll(f.path); err == nil {
		f.lock, err = claim(f.files, f.at(lockName), 0o666)
	}
	if err = cannotWrite(f.name, err); err == nil {
		err = f.survey()
	}
	if err != nil {
		f.release()
		return nil, err
	}
	return &chunker{folder: f, ctx: ctx, options: options}, nil
}

func (f *folder) at(relative string) string {
	return filepath.Join(f.path, filepath.FromSlash(relative))
}

func (f *folder) pathsOf(chunks []manifest.File) []string {
	var paths []string
	for _, chunk := range chunks {
		paths = append(paths, f.at(chunk.Path))
	}
	return paths
}

// release removes what is hidden, but for a journal. What it cannot remove, the next run does.
func (f *folder) release() {
	_ = f.syncing.Wait()
	if f.lock != nil {
		_ = f.files.RemoveAll(f.at(stageName))
		_ = f.lock.WhileLocked(func() error { return f.files.Remove(f.at(lockName)) })
		f.lock = nil
	}
	for _, dir := range f.created {
		_ = f.files.Remove(dir) // It goes only if it is empty.
	}
}

// survey learns what earlier runs left.
func (f *folder) survey() error {
	result, err := f.readManifest(manifest.Name)
	if err != nil {
		return err
	}
	journal, err := f.readManifest(manifest.JournalName)
	if err != nil {
		return err
	}
	sizes, err := f.listChunks(result, journal)
	if err != nil {
		return err
	}
	f.hasResult = result != nil || journal != nil
	switch {
	case result != nil:
		f.stored = parts.Stored{Chunks: result.Files, Sizes: sizes, Layout: result.Layout}
	case journal != nil:
		f.stored, err = parts.Recover(journal, sizes, func(chunk manifest.File) (bool, error) {
			mismatch, err := chunk.Mismatch(f.files, f.path)
			return mismatch == "", err
		})
	}
	return err
}

func (f *folder) readManifest(name string) (*manifest.Manifest, error) {
	m, err := manifest.Read(f.files, f.at(name))
	if err != nil && fault.KindOf(err) == fault.KindData {
		return nil, fault.Usage(fmt.Sprintf("-o %s: %v; choose an empty folder", f.name, err))
	}
	return m, err
}

// listChunks returns the sizes of the visible files, and refuses one that is in none of the manifests.
func (f *folder) listChunks(manifests ...*manifest.Manifest) (map[string]int64, error) {
	ours := map[string]bool{}
	for _, m := range manifests {
		for i := 0; m != nil && i < len(m.Files); i++ {
			ours[m.Files[i].Path] = true
		}
	}
	sizes := map[string]int64{}
	err := f.walk(".", func(relative string, entry fs.DirEntry) error {
		if !ours[relative] || !entry.Type().IsRegular() {
			return fault.Usage(fmt.Sprintf("-o %s holds %s, which tsthin did not write; move it, or choose an empty folder", f.name, fault.Quote(relative)))
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		sizes[relative] = info.Size()
		return f.refuseStdin(relative, info)
	})
	return sizes, err
}

// refuseStdin covers the one input that has no path to compare.
func (f *folder) refuseStdin(relative string, info fs.FileInfo) error {
	i := slices.IndexFunc(f.inputs, func(in Input) bool { return !in.Named })
	if i < 0 || !f.inputs[i].Info.Mode().IsRegular() {
		return nil
	}
	return RefuseOverlap(f.at(relative), info, f.inputs[i:i+1])
}

func (f *folder) walk(dir string, visit func(relative string, entry fs.DirEntry) error) error {
	entries, err := f.files.ReadDir(f.at(dir))
	for _, entry := range entries {
		switch relative := path.Join(dir, entry.Name()); {
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), ".") || relative == manifest.Name || relative == manifest.IndexName:
		case entry.IsDir():
			err = f.walk(relative, visit)
		default:
			err = visit(relative, entry)
		}
	}
	return err
}
