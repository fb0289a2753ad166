package commit

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
	"tsthin/writers/internal/parts"
)

// inventory is what earlier runs left in a folder.
type inventory struct {
	stored      parts.Stored
	hasManifest bool
	hasJournal  bool
}

// isTorn reports whether an earlier run stopped in the middle of its commit.
func (i inventory) isTorn() bool { return i.hasJournal && !i.hasManifest }

// takeInventory compares the folder's files with its manifest or, after a killed run, with its journal.
func (f *Folder) takeInventory() (inventory, error) {
	result, err := f.readManifest(manifest.Name)
	if err != nil {
		return inventory{}, err
	}
	journal, err := f.readManifest(manifest.JournalName)
	if err != nil {
		return inventory{}, err
	}
	sizes, err := f.listChunks(pathsIn(result, journal))
	if err != nil {
		return inventory{}, err
	}
	found := inventory{hasManifest: result != nil, hasJournal: journal != nil}
	switch {
	case found.hasManifest:
		found.stored = parts.Stored{Chunks: result.Files, Sizes: sizes, Layout: result.Layout}
	case found.isTorn():
		found.stored, err = parts.Recover(journal, sizes, f.isIntact)
	}
	return found, err
}

// isIntact reports whether a chunk has the size and the checksum of its entry.
func (f *Folder) isIntact(chunk manifest.File) (bool, error) {
	mismatch, err := chunk.Mismatch(f.files, f.claimed.Root())
	return mismatch == "", err
}

// readManifest returns nil if the folder has no such file. A malformed file is a usage error: the user chose the wrong folder.
func (f *Folder) readManifest(name string) (*manifest.Manifest, error) {
	m, err := manifest.Read(f.files, f.Path(name))
	if err != nil && fault.KindOf(err) == fault.KindData {
		return nil, fault.Usage(fmt.Sprintf("-o %s: %v; choose an empty folder", f.name, err))
	}
	return m, err
}

// pathsIn returns the set of paths in some manifests, any of which may be nil.
func pathsIn(manifests ...*manifest.Manifest) map[string]bool {
	paths := map[string]bool{}
	for _, m := range manifests {
		if m == nil {
			continue
		}
		for _, chunk := range m.Files {
			paths[chunk.Path] = true
		}
	}
	return paths
}

// listChunks returns the sizes of the visible files by path, and refuses a file that is not expected.
func (f *Folder) listChunks(expected map[string]bool) (map[string]int64, error) {
	sizes := map[string]int64{}
	root := store.WithSeparator(f.claimed.Root())
	err := f.walk(f.files.Browse(root), "", func(relative string, entry fs.DirEntry) error {
		if !expected[relative] || !entry.Type().IsRegular() {
			return fault.Usage(fmt.Sprintf("-o %s holds %s, which tsthin did not write; move it, or choose an empty folder",
				f.name, fault.Quote(relative)))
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

// refuseStdin refuses a chunk that stdin is redirected from.
// Stdin has no path, so RefuseOverlap on the folder as a whole cannot tell that stdin lies inside.
func (f *Folder) refuseStdin(relative string, info fs.FileInfo) error {
	i := slices.IndexFunc(f.inputs, func(input Input) bool { return !input.Named })
	if i < 0 || !f.inputs[i].Info.Mode().IsRegular() {
		return nil
	}
	return RefuseOverlap(f.files, f.Path(relative), info, f.inputs[i:i+1])
}

// walk visits the files below dir, except for hidden ones, the manifest and the index. dir is empty or ends in a slash.
func (f *Folder) walk(browser store.Browser, dir string, visit func(relative string, entry fs.DirEntry) error) error {
	entries, err := browser.ReadDir(f.Path(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		relative := dir + entry.Name()
		switch {
		case strings.HasPrefix(entry.Name(), "."), relative == manifest.Name, relative == manifest.IndexName:
			continue
		case entry.IsDir():
			err = f.walk(browser, relative+"/", visit)
		default:
			err = visit(relative, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
