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

// Squeeze copies the bytes of data that have a bit in kept to dst. Both must be a stride long for each mask.
func Squeeze(dst, data []byte, kept []uint64) {
	if !hasAVX2 || len(kept) == 0 {
		squeezePortable(dst, data, kept)
		return
	}
	_ = data[len(kept)*Stride-1]
	_ = dst[len(kept)*Stride-1]
	squeezeBMI(&dst[0], &data[0], &kept[0], len(kept))
}
