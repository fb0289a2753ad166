package report

import (
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
	"tsthin/readers/discover"
)

// Mismatches lists how the folders among the inputs differ from their manifests.
func Mismatches(files store.Store, inputs discover.Inputs) ([]string, error) {
	var all []string
	for _, folder := range inputs.Folders {
		mismatches, err := folderMismatches(files, folder.Path, inputs)
		if err != nil {
			return nil, err
		}
		all = append(all, mismatches...)
	}
	return all, nil
}

func folderMismatches(files store.Store, folder string, inputs discover.Inputs) ([]string, error) {
	stored, err := manifest.Read(files, store.Join(folder, manifest.Name))
	switch {
	case err != nil && fault.KindOf(err) == fault.KindData:
		return []string{err.Error()}, nil
	case err != nil || stored == nil:
		return nil, err
	}
	problems := make([]string, len(stored.Files))
	err = store.ForEach(len(problems), files.Concurrency(folder), func(i int) (err error) {
		problems[i], err = stored.Files[i].Mismatch(files, folder)
		return err
	})
	if err != nil {
		return nil, err
	}
	var mismatches []string
	isListed := map[string]bool{}
	for i, file := range stored.Files {
		isListed[file.Path] = true
		if problems[i] != "" {
			mismatches = append(mismatches, store.Join(folder, file.Path)+" "+problems[i])
		}
	}
	// The files that a sampler has left out are in the folder all the same, so the manifest must list them too.
	for _, file := range slices.Concat(inputs.Files, inputs.AlsoProtected) {
		if file.Folder == folder && !isListed[file.Relative()] {
			mismatches = append(mismatches, file.Path+" is not in the manifest")
		}
	}
	return mismatches, nil
}
