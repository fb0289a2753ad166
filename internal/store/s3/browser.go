package s3

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tsthin/internal/store"
)

// browser implements store.Browser. It lists all that lies below a folder in one go, since a request for each
// folder or file would take far longer, and answers later questions from that listing.
type browser struct {
	store *Store
	// The outcome of Stat for the path that the search starts at.
	start     string
	startInfo fs.FileInfo
	startErr  error

	listed  map[location]depth   // by prefix
	known   map[location]*info   // the objects and folders that listings have shown
	entries map[location][]*info // the same, by the folder that holds them
}

// Browse implements store.Store. It looks the path up at once, so that many searches can start side by side.
func (s *Store) Browse(path string) store.Browser {
	b := &browser{store: s, listed: map[location]depth{}, known: map[location]*info{}, entries: map[location][]*info{}}
	b.start = path
	b.startInfo, b.startErr = stat(path, s.peek, b.holdsAny)
	return b
}

func (b *browser) Stat(path string) (fs.FileInfo, error) {
	if path == b.start {
		return b.startInfo, b.startErr
	}
	at := locate(path)
	for _, place := range []location{at, at.asFolder()} {
		if found := b.known[place]; found != nil {
			return found, nil
		}
	}
	if b.hasListed(at, oneLevel) {
		return nil, pathError("stat", at, errAbsent)
	}
	return stat(path, b.store.head, b.holdsAny)
}

// holdsAny lists all of a folder, since a folder that is found is then walked.
func (b *browser) holdsAny(folder location) (bool, error) {
	err := b.list(folder, allKeys)
	return b.known[folder] != nil, err
}

func (b *browser) ReadDir(path string) ([]fs.DirEntry, error) {
	folder := locate(path).asFolder()
	if err := b.list(folder, allKeys); err != nil {
		return nil, err
	}
	var entries []fs.DirEntry
	for _, entry := range b.entries[folder] {
		entries = append(entries, fs.FileInfoToDirEntry(entry))
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// Glob lists only the keys that start with the text before the first wildcard. A folder's match ends in a slash.
func (b *browser) Glob(pattern string) ([]string, error) {
	at := locate(pattern)
	wildcard := strings.IndexAny(at.key, `*?[{\`)
	if wildcard < 0 || !doublestar.ValidatePattern(at.key) {
		return nil, doublestar.ErrBadPattern
	}
	keyPattern := strings.TrimSuffix(at.key, "/")
	prefix := at.withKey(at.key[:wildcard])
	depth := allKeys
	if rest := keyPattern[wildcard:]; !strings.Contains(rest, "/") && !strings.Contains(rest, "**") {
		depth = oneLevel
	}
	if err := b.list(prefix, depth); err != nil {
		return nil, pathErrorAt(at, err)
	}
	var matches []string
	for place := range b.known {
		if place.key != "" && doublestar.MatchUnvalidated(keyPattern, strings.TrimSuffix(place.key, "/")) {
			matches = append(matches, place.String())
		}
	}
	return matches, nil
}

// hasListed reports whether an earlier listing has shown all that one of this prefix would.
func (b *browser) hasListed(prefix location, wanted depth) bool {
	for end := range len(prefix.key) + 1 {
		depth, isListed := b.listed[prefix.withKey(prefix.key[:end])]
		isOnItsLevel := wanted == oneLevel && !strings.Contains(prefix.key[end:], "/")
		if isListed && (depth == allKeys || isOnItsLevel) {
			return true
		}
	}
	return false
}

func (b *browser) list(prefix location, depth depth) error {
	if b.hasListed(prefix, depth) {
		return nil
	}
	if err := b.store.client.list(b.store.ctx, prefix, depth, b.add); err != nil {
		return err
	}
	b.listed[prefix] = depth
	return nil
}

// add notes an object or folder, and the folders above it.
// A key that ends in a slash is a folder, as other programs write one for a folder that is empty.
func (b *browser) add(found *info) {
	if b.known[found.at] != nil {
		return
	}
	b.known[found.at] = found
	if found.at.key == "" {
		return
	}
	folder := found.at.withKey(folderKey(found.at.key))
	found.name = strings.TrimSuffix(found.at.key[len(folder.key):], "/")
	if found.name != "" {
		b.entries[folder] = append(b.entries[folder], found)
	}
	b.add(folderInfo(folder))
}

// folderKey returns the key of the folder that holds a key. Of several slashes in a row, the first ends that folder,
// and the others belong to the name within it. That way no name is empty.
func folderKey(key string) string {
	above := key[:strings.LastIndexByte(strings.TrimRight(key, "/"), '/')+1]
	if strings.Trim(above, "/") == "" {
		return ""
	}
	return strings.TrimRight(above, "/") + "/"
}
