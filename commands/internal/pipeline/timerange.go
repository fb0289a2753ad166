package pipeline

import (
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// parseBounds sets From and To from the texts of their flags.
func (in *Input) parseBounds(from, to string) error {
	var err error
	in.From, err = in.parseBound("--from", from)
	if err != nil {
		return err
	}
	in.To, err = in.parseBound("--to", to)
	if err != nil {
		return err
	}
	if in.From != nil && in.To != nil && *in.From > *in.To {
		return fault.Usage(fmt.Sprintf("--from %s is after --to %s", from, to))
	}
	return nil
}

// parseBound returns nil for a flag that is not given.
func (in *Input) parseBound(flag, text string) (*int64, error) {
	if text == "" {
		return nil, nil
	}
	t, err := in.Axis.ParseTime(text)
	if err != nil {
		return nil, fault.InFlag(flag, text, err)
	}
	return &t, nil
}

// wantedTimes returns the times from --from up to --to, without --to itself. It is nil if neither flag is given.
func (in *Input) wantedTimes() *table.Range {
	if in.From == nil && in.To == nil {
		return nil
	}
	wanted := table.AllTime
	if in.From != nil {
		wanted.From = *in.From
	}
	switch {
	case in.To == nil:
	case *in.To == wanted.From:
		wanted = table.NoTimes
	default:
		wanted.Last = *in.To - 1
	}
	return &wanted
}

// gridSpan returns the value for algo.Lane.Span, across which a reducer lays its grid of windows.
// Its ends are --from and --to where those are given, and otherwise the ends of rowSpan.
func (in *Input) gridSpan(rowSpan table.Range) table.Range {
	span := rowSpan
	if in.From != nil {
		span.From = *in.From
	}
	if in.To != nil {
		span.Last = *in.To
	}
	return span
}
