package gunzip

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/gzip"
)

// The flags of a member's header.
const (
	hasHeaderChecksum = 1 << 1
	hasExtra          = 1 << 2
	hasName           = 1 << 3
	hasComment        = 1 << 4
)

// byteReader reads the fields of a header or trailer, and keeps a CRC of their bytes. After a failure it returns zeros.
type byteReader struct {
	input    *bitReader
	field    [4]byte
	checksum uint32
	err      error
}

// number reads up to four bytes, the lowest first.
func (r *byteReader) number(size int) uint32 {
	if r.err != nil {
		return 0
	}
	var value int
	value, r.err = r.input.take(8 * size)
	binary.LittleEndian.PutUint32(r.field[:], uint32(value))
	r.checksum = crc32.Update(r.checksum, crc32.IEEETable, r.field[:size])
	return uint32(value)
}

func (r *byteReader) skip(size uint32) {
	for range size {
		r.number(1)
	}
}

// longestText is the library reader's limit on a name or comment, its closing zero included.
// It holds here too, so that a file is read alike on all processors.
const longestText = 512

// skipText skips a name or a comment, and the zero that ends it.
func (r *byteReader) skipText() {
	for range longestText {
		if r.number(1) == 0 {
			return
		}
	}
	r.err = gzip.ErrHeader
}

// startMember reads a header. It returns io.EOF if the stream ends before one.
func (d *decoder) startMember() error {
	const magicAndMethod = 0x088b1f
	d.stage = blockHeader
	d.readPos = 0
	d.end = 0
	d.checksum = 0
	d.size = 0
	header := byteReader{input: &d.bitReader}
	magic := header.number(3)
	hasNoBytes := errors.Is(header.err, io.ErrUnexpectedEOF) && d.count == 0
	if hasNoBytes {
		return io.EOF
	}
	flags := header.number(1)
	header.skip(6) // The time, the level and the system do not matter.
	if header.err == nil && magic != magicAndMethod {
		return gzip.ErrHeader
	}
	if flags&hasExtra != 0 {
		header.skip(header.number(2))
	}
	if flags&hasName != 0 {
		header.skipText()
	}
	if flags&hasComment != 0 {
		header.skipText()
	}
	if flags&hasHeaderChecksum != 0 {
		want := header.checksum & 0xffff
		if stored := header.number(2); header.err == nil && stored != want {
			return gzip.ErrHeader
		}
	}
	return header.err
}

// endMember checks a trailer, and starts on the next member.
func (d *decoder) endMember() error {
	d.skipToByte()
	trailer := byteReader{input: &d.bitReader}
	checksum := trailer.number(4)
	size := trailer.number(4)
	if trailer.err != nil {
		return trailer.err
	}
	if checksum != d.checksum || size != d.size {
		return gzip.ErrChecksum
	}
	d.skipPadding()
	return d.startMember()
}

// skipPadding skips the zeros that tapes, tar and some loggers write after a member. The next read reports any failure.
func (d *decoder) skipPadding() {
	for {
		d.refill()
		switch {
		case d.count == 0:
			if err := d.readMore(); err != nil {
				return
			}
		case lowBits(d.bits, 8) == 0:
			d.drop(8)
		default:
			return
		}
	}
}
