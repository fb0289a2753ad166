package fsys

import (
	"errors"
	"fmt"
	"io/fs"
)

// CannotWrite rewords a failed operation so that it names the user's path, not that of a hidden file.
// It returns nil if err is nil.
func CannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, WithoutPath(err))
}

// WithoutPath returns the cause of a failed operation, without the operation's name and path.
func WithoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
