//go:build !amd64 || purego

package gunzip

const hasKernel = false

func (d *decoder) runKernel(int) {}
