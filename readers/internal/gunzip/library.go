package gunzip

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// libraryReader implements Reader with klauspost/compress. It starts each member itself, since the library would report
// zeros between members as damage.
type libraryReader struct {
	member      gzip.Reader
	input       *bufio.Reader
	isMemberEnd bool
}

func (r *libraryReader) Reset(input io.Reader) error {
	r.input.Reset(input)
	return r.startMember()
}

func (r *libraryReader) startMember() error {
	r.isMemberEnd = false
	err := r.member.Reset(r.input)
	r.member.Multistream(false)
	return err
}

func (r *libraryReader) Read(data []byte) (int, error) {
	for {
		if r.isMemberEnd {
			if err := r.skipPadding(); err != nil {
				return 0, err
			}
			if err := r.startMember(); err != nil {
				return 0, err
			}
		}
		n, err := r.member.Read(data)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		r.isMemberEnd = true
		if n > 0 {
			return n, nil
		}
	}
}

// skipPadding skips the zeros after a member. It returns io.EOF if nothing else is left.
func (r *libraryReader) skipPadding() error {
	for {
		next, err := r.input.ReadByte()
		if err != nil {
			return err
		}
		if next != 0 {
			return r.input.UnreadByte()
		}
	}
}
