//go:build !amd64 || purego

package simd

func classifyJSON(masks []JSONMasks, data []byte) { classifyJSONPortable(masks, data) }

// Squeeze copies to dst the bytes of data whose bits are set in kept, with no gaps between them.
// Both dst and data must have at least len(kept)*Stride bytes.
func Squeeze(dst, data []byte, kept []uint64) { squeezePortable(dst, data, kept) }
