//go:build !amd64 || purego

package simd

func classifyJSON(masks []JSONMasks, data []byte) { classifyJSONPortable(masks, data) }

// Squeeze copies the bytes of data that have a bit in kept to dst. Both must be a stride long for each mask.
func Squeeze(dst, data []byte, kept []uint64) { squeezePortable(dst, data, kept) }
