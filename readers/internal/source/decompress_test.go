package source

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"tsthin/internal/fault"
	"tsthin/internal/spill"
)

func gzipped(content string) string {
	var stored bytes.Buffer
	writer := gzip.NewWriter(&stored)
	_, _ = writer.Write([]byte(content))
	_ = writer.Close()
	return stored.String()
}

func zstdCompressed(content string) string { return string(zstd.EncodeTo(nil, []byte(content))) }

var compressors = map[string]func(string) string{"gzip": gzipped, "zstd": zstdCompressed}

func TestJoinedStreamsAreOneContent(t *testing.T) {
	const skippableFrame = "\x50\x2a\x4d\x18\x01\x00\x00\x00x"
	for _, stored := range []string{
		gzipped("one,") + gzipped("two"),
		zstdCompressed("one,") + zstdCompressed("two"),
		skippableFrame + zstdCompressed("one,two"),
	} {
		for kind, newSource := range sourceKinds {
			if got, err := identifyAndRead(newSource(t, stored)); got != "one,two" || err != nil {
				t.Errorf("a %s of %q gives %q and %v", kind, stored, got, err)
			}
		}
	}
}

func TestFaultsOfCompressedStreams(t *testing.T) {
	for name, compress := range compressors {
		stored := compress("t,v\n" + noise(5000))
		flipped := []byte(stored)
		flipped[3000] ^= 1
		for _, test := range []struct{ stored, problem string }{
			{stored: stored[:5], problem: "truncated"},
			{stored: stored[:3000], problem: "truncated"},
			{stored: stored[:len(stored)-1], problem: "truncated"},
			{stored: string(flipped), problem: "damaged"},
			{stored: stored + "and then some text", problem: "damaged"},
		} {
			for _, newSource := range sourceKinds {
				_, err := identifyAndRead(newSource(t, test.stored))
				wantError(t, err, "the "+name+" stream is "+test.problem)
				if fault.KindOf(err) != fault.KindData {
					t.Errorf("%v is no fault of the data", err)
				}
			}
		}
	}
}

func TestFailureBeneathAStreamIsNotCalledDamage(t *testing.T) {
	for name, compress := range compressors {
		src := pipeSource(t, compress("t,v\n"+noise(5000)))
		src.wrapping.compression = compressionOf([]byte(compress("t")), -1, beyondAnyMemory)
		src.keepUpTo(2000)
		if _, err := readAll(src, true); !errors.Is(err, ErrCopyLimit) {
			t.Errorf("%s ends with %v", name, err)
		}
	}
}

func TestGrowingCompressedFileEndsWhereItWasFound(t *testing.T) {
	for name, compress := range compressors {
		first := strings.Repeat("1,2\n", 500)
		second := compress(noise(5000))
		src := fileSource(t, compress(first)+second[:100])
		appendTo(t, src.Name, second[100:])
		got, err := identifyAndRead(src)
		if err != nil || !strings.HasPrefix(got, first) || len(got) > len(first)+100 {
			t.Errorf("%s gives %d bytes and %v", name, len(got), err)
		}
	}
}

func TestAZstdWindowBeyondTheLibrarysDefault(t *testing.T) {
	// A frame whose window is 1 GiB, with one raw block.
	const stored = "\x28\xb5\x2f\xfd\x00\xa0\x41\x00\x00t,v\n1,2\n"
	if got, err := identifyAndRead(fileSource(t, stored)); got != "t,v\n1,2\n" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestEachZstdFrameNeedsRoomForItsWindow(t *testing.T) {
	// The frame has a window of 128 MiB, and one stored block.
	const long = "\x28\xb5\x2f\xfd\x00\x88\x19\x00\x00two"
	for _, stored := range []string{long, zstdCompressed("one,") + long} {
		for kind, newSource := range sourceKinds {
			src := newSource(t, stored)
			src.settings.Budget = &spill.Budget{Limit: 16 << 20}
			_, err := identifyAndRead(src)
			wantError(t, err, "--memory")

			src = newSource(t, stored)
			src.settings.Budget = &spill.Budget{Limit: 256 << 20}
			if got, err := identifyAndRead(src); !strings.HasSuffix(got, "two") || err != nil {
				t.Errorf("a %s gives %q and %v", kind, got, err)
			}
		}
	}
}

func TestAByteOrderMarkShowsUTF32(t *testing.T) {
	for _, stored := range []string{"\xff\xfe\x00\x00\xb0\x00\x00\x00", "\x00\x00\xfe\xff\x00\x00\x00\xb0"} {
		if got, err := identifyAndRead(pipeSource(t, stored)); got != "°" || err != nil {
			t.Errorf("%q gives %q and %v", stored, got, err)
		}
	}
}
