package discover

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/store"
)

// A lakehouse table (Delta, Iceberg or Hudi) keeps the files of deleted and rewritten rows, and only its log tells which
// files are current. Reading all its files would give wrong rows, so such a folder is refused.

// refuseLakehouse fails if a folder is the root of a lakehouse table. has reports whether the folder holds a name.
func (f *finder) refuseLakehouse(folder string, has func(name string) bool) error {
	var kind string
	switch {
	case has("_delta_log"):
		kind = "a Delta"
	case has(".hoodie"):
		kind = "a Hudi"
	case has("metadata") && f.holdsIcebergMetadata(store.Join(folder, "metadata")):
		kind = "an Iceberg"
	default:
		return nil
	}
	return fault.Data(fmt.Sprintf("%s is %s table, whose files also hold rows that were deleted or replaced; "+
		"export it with a tool that reads the table's log, or name the live files one by one", folder, kind))
}

func (f *finder) holdsIcebergMetadata(folder string) bool {
	entries, _ := f.browser.ReadDir(folder) // A plain file of that name holds no metadata.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.Contains(entry.Name(), ".metadata.json") })
}

// refusePartOfLakehouse fails if a folder is a lakehouse table's root, its data folder, or a key=value folder below those.
// It climbs towards a possible root for as long as the names fit.
func (f *finder) refusePartOfLakehouse(folder string) error {
	for !f.plainFolders[folder] {
		has := func(name string) bool {
			_, err := f.browser.Stat(store.Join(folder, name))
			return err == nil
		}
		if err := f.refuseLakehouse(folder, has); err != nil {
			return err
		}
		f.plainFolders[folder] = true
		if name := filepath.Base(filepath.Clean(folder)); name != "data" && !strings.Contains(name, "=") {
			break
		}
		folder = store.Dir(folder)
	}
	return nil
}
