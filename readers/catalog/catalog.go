package catalog

import (
	"tsthin/internal/manifest"
	"tsthin/internal/store"
	"tsthin/internal/table"
	"tsthin/readers/discover"
)

// ReadingFlags maps each given flag that affects the facts of a file to its arguments.
// An index is used only if it was made with the same ones.
type ReadingFlags map[string][]string

// File is an input and what is known of it.
type File struct {
	discover.Input
	Facts *table.FileFacts // nil if nothing is known; never changed in place
}

// Catalog is the input files, in input order. Its methods must not be called concurrently.
type Catalog struct {
	Files     []File
	Inspected int64 // how many files had to be read

	flags ReadingFlags
}

// Load lists the inputs, with the facts that the indexes of their folders hold.
func Load(files store.Store, inputs discover.Inputs, flags ReadingFlags) *Catalog {
	indexes := map[string]*storedFacts{}
	for _, folder := range inputs.Folders {
		// An index that cannot be read is no error, since the facts can be had from the files.
		if content, err := store.ReadFile(files, store.Join(folder.Path, manifest.IndexName)); err == nil {
			indexes[folder.Path] = decodeIndex(content, flags)
		}
	}
	c := &Catalog{Files: make([]File, len(inputs.Files)), flags: flags}
	for i, in := range inputs.Files {
		c.Files[i].Input = in
		if index := indexes[in.Folder]; index != nil {
			c.Files[i].Facts = index.factsOf(in)
		}
	}
	return c
}

// Inputs returns a copy of the list of files, for readers.Open.
func (c *Catalog) Inputs() []discover.Input {
	inputs := make([]discover.Input, len(c.Files))
	for i := range c.Files {
		inputs[i] = c.Files[i].Input
	}
	return inputs
}

// Keep removes the files that are not chosen from the catalog, and returns them. chosen has an entry for each file.
func (c *Catalog) Keep(chosen []bool) []discover.Input {
	var kept []File
	var unchosen []discover.Input
	for i, file := range c.Files {
		if chosen[i] {
			kept = append(kept, file)
		} else {
			unchosen = append(unchosen, file.Input)
		}
	}
	c.Files = kept
	return unchosen
}
