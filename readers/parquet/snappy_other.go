//go:build !amd64 || purego || librarysnappy

package parquet

import "github.com/klauspost/compress/s2"

// decodeSnappy fills all of dst.
func decodeSnappy(dst, src []byte) error {
	size, err := s2.DecodedLen(src)
	if err != nil || size != len(dst) {
		return errSnappy
	}
	_, err = s2.Decode(dst, src)
	return err
}
