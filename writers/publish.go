package writers

import (
	"context"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/writers/commit"
)

// Input is a file or folder that the output must not touch.
type Input = commit.Input

// Deliver writes content that is not a table, such as a picture or a report, to a file or a stream.
func Deliver(ctx context.Context, options Options, inputs []Input, content []byte) error {
	if err := options.check(); err != nil {
		return err
	}
	if options.IsChunked() {
		return fault.Usage(fmt.Sprintf("%s is a folder; name a file", options.Path))
	}
	out, err := openOutlet(ctx, options, inputs, nil)
	if err != nil {
		return err
	}
	defer out.Abort()
	if _, err := out.Write(content); err != nil {
		return err
	}
	return out.Commit()
}
