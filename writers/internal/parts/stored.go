package parts

import (
	"slices"

	"tsthin/internal/manifest"
)

// Stored is what earlier runs left in a folder.
type Stored struct {
	// Chunks are those of the manifest or, after a killed run, those of the parts that are whole.
	Chunks []manifest.File
	// Torn has the paths of the chunks of the parts that a killed run left half written. They can never be kept.
	Torn []string
	// Sizes has the size of each chunk that is really in the folder, by path.
	Sizes  map[string]int64
	Layout *manifest.Layout // nil if none was recorded
}

// Journal lists all chunks that may be in the folder during a commit: those of the result, and the outgoing ones.
// An outgoing chunk is marked by an entry without a checksum.
func Journal(result manifest.Manifest, outgoing []string) manifest.Manifest {
	journal := result
	journal.Files = slices.Clone(result.Files)
	for _, path := range outgoing {
		journal.Files = append(journal.Files, manifest.File{Path: path})
	}
	return journal
}

// isOutgoing reports whether an entry of a journal stands for a chunk that was to be deleted.
func isOutgoing(entry manifest.File) bool { return entry.SHA256 == "" }

// Recover sorts the parts of a killed commit into whole and torn ones.
// matches reports whether a chunk that is there has the checksum of its entry.
func Recover(journal *manifest.Manifest, sizes map[string]int64, matches func(manifest.File) (bool, error)) (Stored, error) {
	hasNewContent := map[string]bool{}
	for _, entry := range journal.Files {
		if _, isThere := sizes[entry.Path]; isThere && !isOutgoing(entry) {
			isIntact, err := matches(entry)
			if err != nil {
				return Stored{}, err
			}
			hasNewContent[entry.Path] = isIntact
		}
	}
	stored := Stored{Sizes: sizes, Layout: journal.Layout}
	isTorn := map[string]bool{}
	for _, entry := range journal.Files {
		_, isThere := sizes[entry.Path]
		// A part is whole if each of its paths has its new content, or was to be deleted and is gone.
		isDeleted := !isThere && isOutgoing(entry)
		if !hasNewContent[entry.Path] && !isDeleted {
			isTorn[Parse(entry.Path).id()] = true
		}
	}
	for _, entry := range journal.Files {
		switch {
		case isTorn[Parse(entry.Path).id()]:
			stored.Torn = append(stored.Torn, entry.Path)
		case !isOutgoing(entry):
			stored.Chunks = append(stored.Chunks, entry)
		}
	}
	return stored, nil
}
