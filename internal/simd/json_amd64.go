//go:build !purego

package simd

//go:noescape
func classifyJSONAVX2(masks *JSONMasks, data *byte, count int)

func classifyJSON(masks []JSONMasks, data []byte) {
	if !hasAVX2 || len(masks) == 0 {
		classifyJSONPortable(masks, data)
		return
	}
	_ = data[len(masks)*Stride-1]
	classifyJSONAVX2(&masks[0], &data[0], len(masks))
}

//go:noescape
func squeezeBMI(dst, data *byte, kept *uint64, count int)

// Squeeze copies to dst the bytes of data whose bits are set in kept, with no gaps between them.
// Both dst and data must have at least len(kept)*Stride bytes.
func Squeeze(dst, data []byte, kept []uint64) {
	if !hasAVX2 || len(kept) == 0 {
		squeezePortable(dst, data, kept)
		return
	}
	_ = data[len(kept)*Stride-1]
	_ = dst[len(kept)*Stride-1]
	squeezeBMI(&dst[0], &data[0], &kept[0], len(kept))
}
