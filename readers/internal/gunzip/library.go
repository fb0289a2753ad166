package gunzip

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// libraryReader implements Reader. It starts each member itself, since the library takes padding for damage.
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

// skipPadding returns io.EOF if only zeros are left.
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
