package discover

import (
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
)

// checkManifest compares the files that were found below a folder with its manifest, by their sizes.
// The first difference is noted as Damage. It is not returned as an error, since the check command has to go on and report it.
func (f *finder) checkManifest(folder string, files []Input) error {
	listed, err := manifest.Read(f.files, store.Join(folder, manifest.Name))
	// A file of that name that is not a manifest of tsthin is ignored, since other programs write such files too.
	if listed == nil && (err == nil || fault.KindOf(err) == fault.KindData) {
		return nil
	}
	if err != nil {
		return err
	}
	noteDecimalCommas(folder, files, listed)
	sizes := make(map[string]int64, len(files))
	for _, file := range files {
		sizes[store.Relative(folder, file.Path)] = file.Info.Size()
	}
	for _, chunk := range listed.Files {
		size, exists := sizes[chunk.Path]
		if f.found.Damage != nil || chunk.SHA256 == "" || exists && size == chunk.Bytes {
			continue
		}
		problem := "is missing"
		if exists {
			problem = fmt.Sprintf("has %d bytes, not %d", size, chunk.Bytes)
		}
		const advice = "write the folder again, or name its files with a glob to read them as they are"
		path := store.Join(folder, chunk.Path)
		f.found.Damage = fault.Data(fmt.Sprintf("%s, which %s lists, %s; %s", path, manifest.Name, problem, advice))
	}
	return nil
}

// noteDecimalCommas sets HasDecimalComma in the files for which a folder's manifest records it.
func noteDecimalCommas(folder string, files []Input, listed *manifest.Manifest) {
	hasComma := map[string]bool{}
	for _, chunk := range listed.Files {
		if chunk.HasDecimalComma {
			hasComma[chunk.Path] = true
		}
	}
	for i := range files {
		if hasComma[store.Relative(folder, files[i].Path)] {
			files[i].HasDecimalComma = true
		}
	}
}
