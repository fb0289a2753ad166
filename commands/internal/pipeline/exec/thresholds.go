package exec

// Thresholds are the amounts of work at which a job takes its next step. They affect speed and memory, but no result.
type Thresholds struct {
	ReleaseBytes  int64 // results gather up to this size before those below the watermarks are written
	PieceBytes    int   // the output is encoded in pieces of about this size
	StretchBytes  int   // sorted input is read back in stretches of at most about this size
	WatermarkRows int   // a lane waits for at least this many rows of input before it works out its watermark again
	CrewRows      int   // a crew member is given at least this many rows at a time
	LateRows      int64 // this many late rows are never reason enough to sort all rows
}

// DefaultThresholds suit real inputs.
var DefaultThresholds = Thresholds{
	ReleaseBytes:  1 << 20,
	PieceBytes:    2 << 20,
	StretchBytes:  1 << 20,
	WatermarkRows: 16 << 10,
	CrewRows:      1 << 10,
	LateRows:      64 << 10,
}

// ScaledTo returns thresholds in the same proportions, with the given ReleaseBytes.
// Tests use it so that small inputs cross every threshold.
func (t Thresholds) ScaledTo(releaseBytes int64) Thresholds {
	scale := func(amount int64) int64 { return max(amount*releaseBytes/t.ReleaseBytes, 1) }
	return Thresholds{
		ReleaseBytes:  releaseBytes,
		PieceBytes:    int(scale(int64(t.PieceBytes))),
		StretchBytes:  int(scale(int64(t.StretchBytes))),
		WatermarkRows: int(scale(int64(t.WatermarkRows))),
		CrewRows:      int(scale(int64(t.CrewRows))),
		LateRows:      scale(t.LateRows),
	}
}
