package source

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"tsthin/internal/fault"
)

// BOM is the byte order mark of UTF-8, which Open leaves in place.
const BOM = "\ufeff"

const (
	// headSize is how much of the content Identify returns.
	headSize = 1024
	// shortestHead is the length of the magic numbers of zstd and Parquet.
	shortestHead = 4
	// unbudgetedDecoderMemory is how much memory a decoder may take in addition to the budget.
	unbudgetedDecoderMemory = 32 << 20
)

// wrapping is the compression and the encoding that have to be undone to get a source's content.
type wrapping struct {
	compression *compression // nil if there is none
	transcoded  bool         // the text has to be converted to UTF-8
	isUTF32     bool         // the byte order mark is that of UTF-32, which could be mistaken for that of UTF-16
}

// Identify finds out how the source is compressed and encoded, and returns the start of its content.
func (s *Source) Identify() ([]byte, error) {
	// Each layer that is found changes what head returns, so the head is read again.
	head, err := s.head()
	if err != nil {
		return nil, err
	}
	s.wrapping.compression = compressionOf(head, s.Size(), min(s.MemoryLimit(), beyondAnyMemory)+unbudgetedDecoderMemory)
	if s.wrapping.compression != nil {
		if err := s.checkDecoderMemory(); err != nil {
			return nil, err
		}
		head, err = s.head()
		if err != nil {
			return nil, err
		}
	}
	if isEncryptedParquet(head) {
		return nil, s.Encrypted()
	}
	// Text that is UTF-8 already bypasses the decoder, so that workers can read it at offsets.
	isUTF16 := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	s.wrapping.isUTF32 = bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff"))
	s.wrapping.transcoded = (isUTF16 || s.wrapping.isUTF32 || s.settings.Encoding != nil) && !isParquet(head)
	if s.wrapping.transcoded {
		return s.head()
	}
	return head, nil
}

// isEncryptedParquet asks for more than the magic number, so that a header such as PARENT,CHILD stays text.
func isEncryptedParquet(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PARE")) && countControlBytes(head[:min(len(head), 32)]) > 0
}

// Encrypted returns the error for a Parquet file that is encrypted, in whole or in part.
func (s *Source) Encrypted() error {
	return fault.Data(s.Name + " is an encrypted Parquet file; save a decrypted copy with a tool that has its keys")
}

// IsPlain reports whether the bytes can be used as they are. Otherwise they have to be decompressed
// or converted to UTF-8, from their start on.
func (s *Source) IsPlain() bool { return s.wrapping == wrapping{} }

// StreamMemory is roughly how many bytes an open stream holds.
func (s *Source) StreamMemory() int64 {
	if s.wrapping.compression == nil {
		return 0
	}
	return s.wrapping.compression.memory
}

// checkDecoderMemory refuses a stream whose decoder the budget cannot hold.
func (s *Source) checkDecoderMemory() error {
	needed := s.StreamMemory() - unbudgetedDecoderMemory
	if needed <= s.MemoryLimit() {
		return nil
	}
	return fault.Data(fmt.Sprintf("%s has a long zstd window, which needs a --memory of %dMiB", s.Name, needed>>20+1))
}

// head returns the start of the content. If live input pauses, head waits for more only until it has shortestHead bytes.
func (s *Source) head() ([]byte, error) {
	stream, err := s.Open(false)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	var head []byte
	for {
		var stop Stop
		head, stop, err = stream.ReadMore(head, len(head)+headSize)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		if stop != Paused || len(bytes.TrimSpace(head)) >= shortestHead {
			return head, nil
		}
	}
}

// unwrap makes a stream of raw bytes decompress them and convert them to UTF-8, as far as the source needs it.
func (s *Source) unwrap(stream *Stream) {
	if s.wrapping.compression != nil {
		d := &decompressor{compression: s.wrapping.compression, input: stream.Reader, inputHasGrown: s.hasGrown}
		stream.Reader = d
		stream.At = nil
		stream.closers = append(stream.closers, d.close)
	}
	if s.wrapping.transcoded {
		stream.Reader = transform.NewReader(stream.Reader, s.newTranscoder())
		stream.At = nil
	}
}

// newTranscoder lets a byte order mark win over the encoding that was given.
func (s *Source) newTranscoder() transform.Transformer {
	if s.wrapping.isUTF32 {
		return utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM).NewDecoder()
	}
	given := s.settings.Encoding
	if given == nil {
		given = encoding.Nop
	}
	return unicode.BOMOverride(given.NewDecoder())
}
