package parts

import (
	"slices"

	"tsthin/internal/manifest"
)

// Stored is what earlier runs left in a folder.
type Stored struct {
	// Chunks are those of the manifest or, after a killed run, those of the parts that are whole.
	Chunks []manifest.File
	// Torn has the paths of the parts that a killed run was adding or replacing. They can never be kept.
	Torn []string
	// Sizes has the chunks that are really there, by path.
	Sizes  map[string]int64
	Layout *manifest.Layout // nil if none was recorded
}

// Journal names all that a commit may leave in the folder: its result, and the outgoing paths, which have no checksum.
func Journal(result manifest.Manifest, outgoing []string) manifest.Manifest {
	journal := result
	journal.Files = slices.Clone(result.Files)
	for _, path := range outgoing {
		journal.Files = append(journal.Files, manifest.File{Path: path})
	}
	return journal
}

// Recover sorts the parts of a killed commit into whole and torn ones.
// matches reports whether a chunk that is there has the checksum of its entry.
func Recover(journal *manifest.Manifest, sizes map[string]int64, matches func(manifest.File) (bool, error)) (Stored, error) {
	arrived := map[string]bool{}
	for _, entry := range journal.Files {
		if _, isThere := sizes[entry.Path]; isThere && entry.SHA256 != "" {
			isIntact, err := matches(entry)
			if err != nil {
				return Stored{}, err
			}
			arrived[entry.Path] = isIntact
		}
	}
	stored := Stored{Sizes: sizes, Layout: journal.Layout}
	isTorn := map[string]bool{}
	for _, entry := range journal.Files {
		_, isThere := sizes[entry.Path]
		// A path is settled if it has its new content, or was to be deleted and is gone.
		isDeleted := !isThere && entry.SHA256 == ""
		if !arrived[entry.Path] && !isDeleted {
			isTorn[Of(entry.Path).id()] = true
		}
	}
	for _, entry := range journal.Files {
		switch {
		case isTorn[Of(entry.Path).id()]:
			stored.Torn = append(stored.Torn, entry.Path)
		case entry.SHA256 != "":
			stored.Chunks = append(stored.Chunks, entry)
		}
	}
	return stored, nil
}
