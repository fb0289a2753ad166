package gunzip

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"
)

const (
	inputSize = 64 << 10
	// historySize is how far back a match may refer.
	historySize = 32 << 10
	// outputSize is the room for the history and for what is decoded after it.
	outputSize = historySize + 128<<10
	// outputSlack is room past outputSize, since the last literals and match may overshoot, and the kernel copies extra bytes.
	outputSlack = 512
)

// Reader decompresses all members of a stream. It waits for input only when it has no output to return.
// One goroutine at a time may use it.
type Reader interface {
	io.Reader
	// Reset starts on a stream. It must be called before the first Read.
	Reset(input io.Reader) error
}

// New returns the quickest Reader for this processor.
func New() Reader {
	if hasKernel {
		return new(decoder)
	}
	return &libraryReader{input: bufio.NewReaderSize(nil, inputSize)}
}

// stage is what comes next in the stream.
type stage uint8

const (
	blockHeader stage = iota
	storedBytes
	codedSymbols
	memberEnd
)

// decoder implements Reader.
type decoder struct {
	bitReader
	err error // what ended the stream, io.EOF included

	stage       stage
	isLastBlock bool
	storedLeft  int  // the bytes of a stored block that are yet to be copied
	lengths     code // of literals, the block's end and the lengths of matches
	distances   code

	output   [outputSize + outputSlack]byte
	readPos  int // output[readPos:end] is decoded, but Read has not returned it yet
	end      int
	checksum uint32 // of the member so far
	size     uint32 // of the member's content so far, modulo 2^32
}

func (d *decoder) Reset(input io.Reader) error {
	d.reset(input)
	d.err = d.startMember()
	return d.err
}

func (d *decoder) Read(data []byte) (int, error) {
	for d.readPos == d.end && d.err == nil && len(data) > 0 {
		d.err = d.advance(len(data))
	}
	n := copy(data, d.output[d.readPos:d.end])
	d.readPos += n
	if d.readPos < d.end {
		return n, nil
	}
	return n, d.err
}

// advance reads a header or trailer, or decodes about as many bytes as are wanted. Read must have returned all earlier output.
func (d *decoder) advance(wanted int) error {
	switch d.stage {
	case blockHeader:
		return d.startBlock()
	case memberEnd:
		return d.endMember()
	}
	if d.end >= outputSize {
		// The output is full, so only the history is kept, at its start.
		d.end = copy(d.output[:], d.output[d.end-historySize:d.end])
		d.readPos = d.end
	}
	limit := min(d.end+wanted, outputSize)
	var err error
	if d.stage == storedBytes {
		err = d.copyStored(limit)
	} else {
		err = d.decodeSymbols(limit)
	}
	decoded := d.output[d.readPos:d.end]
	d.checksum = crc32.Update(d.checksum, crc32.IEEETable, decoded)
	d.size += uint32(len(decoded))
	if !errors.Is(err, errNeedsInput) {
		return err
	}
	if len(decoded) > 0 {
		return nil // Read returns the decoded bytes first, since reading more input may block.
	}
	return d.readMore()
}
