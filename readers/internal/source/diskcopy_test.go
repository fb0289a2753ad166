package source

import (
	"math/rand/v2"
	"testing"
	"time"

	"tsthin/internal/fsys"
)

func TestDiskCopyHoldsAllThatWasAdded(t *testing.T) {
	content := noise(3*copyWriteSize + 12345)
	interruptions := map[string]func(*diskCopy){
		"none":      func(*diskCopy) {},
		"a flush":   func(c *diskCopy) { must(t, c.flush()) },
		"slow disk": func(c *diskCopy) { c.waited = time.Hour },
	}
	for name, interrupt := range interruptions {
		for _, willBeRead := range []bool{false, true} {
			file, err := fsys.FS{}.Temp(t.TempDir())
			must(t, err)
			c := newDiskCopy(file, willBeRead)
			addInPieces(t, c, content[:copyWriteSize+77])
			interrupt(c)
			addInPieces(t, c, content[copyWriteSize+77:])
			c.writing.Wait()
			if c.bypassesCache && (willBeRead || name != "none") {
				t.Errorf("%s, willBeRead %t: the copy still bypasses the cache", name, willBeRead)
			}

			got := make([]byte, len(content)-1)
			_, err = c.readAt(got, 1)
			c.drop()
			if err != nil || string(got) != content[1:] {
				t.Errorf("%s, willBeRead %t: the copy differs, with %v", name, willBeRead, err)
			}
		}
	}
}

func TestDiskCopyUsesTheCacheIfADirectWriteIsRefused(t *testing.T) {
	file, err := fsys.FS{}.Temp(t.TempDir())
	must(t, err)
	c := newDiskCopy(file, false)
	defer c.drop()
	const content = "less than a disk block"
	must(t, c.add([]byte(content)))
	must(t, c.startWrite())
	got := make([]byte, len(content))
	_, err = c.readAt(got, 0)
	if err != nil || string(got) != content {
		t.Errorf("the copy is %q, with %v", got, err)
	}
}

func addInPieces(t *testing.T, c *diskCopy, content string) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for len(content) > 0 {
		size := min(len(content), 1+random.IntN(copyWriteSize))
		must(t, c.add([]byte(content[:size])))
		content = content[size:]
	}
}
