package commit

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

const (
	hashBuffers    = 4
	hashBufferSize = 512 << 10
)

// hasher computes SHA-256 in the background, so that the writing need not wait for it.
// It hashes copies of the data, and keeps its buffers from chunk to chunk. One goroutine calls its methods.
type hasher struct {
	hash    hash.Hash
	filling []byte        // the data that no goroutine has been given yet
	spare   chan []byte   // the buffers that are not in use
	done    chan struct{} // closed once all buffers that were handed to goroutines are hashed
}

func newHasher() *hasher {
	h := &hasher{hash: sha256.New(), spare: make(chan []byte, hashBuffers), done: make(chan struct{})}
	for range hashBuffers - 1 {
		h.spare <- nil // A buffer is allocated when it is first filled.
	}
	close(h.done)
	return h
}

// write hands each full buffer to a new goroutine. Each goroutine waits for the previous one, so the data is hashed in order.
// write blocks while all buffers are in use.
func (h *hasher) write(data []byte) {
	h.filling = append(h.filling, data...)
	if len(h.filling) < hashBufferSize {
		return
	}
	full := h.filling
	previous := h.done
	done := make(chan struct{})
	go func() {
		<-previous
		h.hash.Write(full)
		h.spare <- full[:0]
		close(done)
	}()
	h.done = done
	h.filling = <-h.spare
}

// sum returns the hash of all that was written, in hexadecimal, and starts a new one.
func (h *hasher) sum() string {
	<-h.done
	h.hash.Write(h.filling)
	sum := hex.EncodeToString(h.hash.Sum(nil))
	h.hash.Reset()
	h.filling = h.filling[:0]
	return sum
}
