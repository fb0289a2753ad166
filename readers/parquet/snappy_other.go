//go:build !amd64 || purego

package parquet

import "github.com/klauspost/compress/s2"

// unsnap fills all of dst.
func unsnap(dst, src []byte) error {
	if size, err := s2.DecodedLen(src); err != nil || size != len(dst) {
		return errSnappy
	}
	_, err := s2.Decode(dst, src)
	return err
}
