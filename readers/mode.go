package readers

import "tsthin/readers/infer"

// mode is all that differs between reading with and without --stream.
type mode struct {
	// enoughRows is how many rows a probe waits for. It stops after the block in which it reaches that many.
	enoughRows int
	// isLive says that the end of the input cannot be waited for. So nothing is looked for beyond the
	// probe, and what would be judged at the end of a scan is judged after each block.
	isLive bool
	// badRowsEndProbe says that a probe for keys does not wait for a good row.
	badRowsEndProbe bool
	// remedy is the advice for a doubt that arose too late to start over.
	remedy string
}

func modeOf(options *Options) mode {
	if options.Live {
		return mode{enoughRows: 1, isLive: true, badRowsEndProbe: true, remedy: "leave out --stream"}
	}
	return mode{enoughRows: infer.ProbeRows, remedy: "read from a file and write to one with -o"}
}
