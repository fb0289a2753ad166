//go:build !purego

package gunzip

import "golang.org/x/sys/cpu"

var hasKernel = cpu.X86.HasBMI2

// runKernel decodes symbols until the output reaches limit, or until one is left to decodeSymbol.
func (d *decoder) runKernel(limit int) {
	if hasKernel {
		inflateBMI2(d, limit)
	}
}

//go:noescape
func inflateBMI2(d *decoder, limit int)
