package report

import (
	"path/filepath"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/readers/discover"
)

// Mismatches lists how the folders among the inputs differ from their manifests.
func Mismatches(files fsys.FS, inputs discover.Inputs) ([]string, error) {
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

func folderMismatches(files fsys.FS, folder string, inputs discover.Inputs) ([]string, error) {
	stored, err := manifest.Read(files, filepath.Join(folder, manifest.Name))
	switch {
	case err != nil && fault.KindOf(err) == fault.KindData:
		return []string{err.Error()}, nil
	case err != nil || stored == nil:
		return nil, err
	}
	var mismatches []string
	isListed := map[string]bool{}
	for _, file := range stored.Files {
		isListed[file.Path] = true
		problem, err := file.Mismatch(files, folder)
		if err != nil {
			return nil, err
		}
		if problem != "" {
			mismatches = append(mismatches, filepath.Join(folder, file.Path)+" "+problem)
		}
	}
	for _, file := range slices.Concat(inputs.Files, inputs.Unchosen) {
		if file.Folder == folder && !isListed[file.Relative()] {
			mismatches = append(mismatches, file.Path+" is not in the manifest")
		}
	}
	return mismatches, nil
}
