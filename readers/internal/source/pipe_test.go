package source

import (
	"errors"
	"io"
	"path/filepath"
	"testing"

	"tsthin/internal/fault"
)

func TestPipeSpillsToDiskAndIsReadAgain(t *testing.T) {
	content := noise(keptInMemory + 300_000)
	src := pipeSource(t, content)
	wantContent(t, src, content)
	if src.pipe.onDisk == nil || len(src.pipe.inMemory) > keptInMemory {
		t.Fatalf("%d bytes are kept in memory", len(src.pipe.inMemory))
	}
	wantContent(t, src, content)
	if !src.Rewindable() || src.Size() != -1 {
		t.Errorf("rewindable is %t, and the size %d", src.Rewindable(), src.Size())
	}

	stream, err := src.OpenAt()
	must(t, err)
	defer stream.Close()
	acrossTheSeam := len(src.pipe.inMemory) - 50
	got := make([]byte, 100)
	_, err = stream.At.ReadAt(got, int64(acrossTheSeam))
	must(t, err)
	if string(got) != content[acrossTheSeam:][:100] {
		t.Errorf("the bytes around the end of memory are %q", got)
	}
}

func TestSmallPipeNeedsNoTemporaryFile(t *testing.T) {
	src := pipeSource(t, "t,v\n1,2\n")
	src.settings.TempDir = filepath.Join(t.TempDir(), "missing")
	head, err := src.Identify()
	must(t, err)
	wantContent(t, src, string(head))
}

func TestPipeFailsIfItCannotSpill(t *testing.T) {
	src := pipeSource(t, noise(keptInMemory+1))
	src.settings.TempDir = filepath.Join(t.TempDir(), "missing")
	_, err := readAll(src, false)
	wantError(t, err, "missing")
}

func TestPipeStopsAtTheCapOnlyWhenAskedTo(t *testing.T) {
	const limit = 1000
	content := noise(3 * limit)
	src := pipeSource(t, content)
	src.keepUpTo(limit)
	got, err := readAll(src, true)
	if !errors.Is(err, ErrCopyLimit) || got != content[:limit] || !src.Rewindable() {
		t.Fatalf("read %d bytes, with %v", len(got), err)
	}

	wantContent(t, src, content)
	if src.Rewindable() {
		t.Error("the pipe is rewindable past its cap")
	}

	got, err = readAll(src, false)
	wantError(t, err, "save it to a file first")
	if fault.KindOf(err) != fault.KindData || got != content[:limit] {
		t.Errorf("read %d bytes, with a fault of kind %d", len(got), fault.KindOf(err))
	}
}

func TestKeepAllLiftsTheCap(t *testing.T) {
	content := noise(3000)
	src := pipeSource(t, content)
	src.keepUpTo(1000)
	src.CopyAll()
	wantContent(t, src, content)
	wantContent(t, src, content)
}

func TestKeepNoMoreLeavesWhatIsKept(t *testing.T) {
	content := "t,v\n" + noise(3*headSize)
	src := pipeSource(t, content)
	_, err := src.Identify()
	must(t, err)
	src.StopCopying()
	wantContent(t, src, content)
	if src.Rewindable() || src.pipe.kept != headSize {
		t.Errorf("%d bytes are kept", src.pipe.kept)
	}
}

func TestOpenAtServesAnyWrapping(t *testing.T) {
	content := "PAR1" + noise(5000)
	for kind, newSource := range sourceKinds {
		for _, stored := range []string{content, gzipped(content), zstdCompressed(content)} {
			src := newSource(t, stored)
			_, err := src.Identify()
			must(t, err)
			for range 2 {
				stream, err := src.OpenAt()
				must(t, err)
				tail, err := io.ReadAll(io.NewSectionReader(stream.At, 4000, 2000))
				stream.Close()
				if err != nil || string(tail) != content[4000:] {
					t.Errorf("a %s that starts with %.4q ends with %d bytes and %v", kind, stored, len(tail), err)
				}
			}
		}
	}
}
