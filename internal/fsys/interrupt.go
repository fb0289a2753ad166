package fsys

import "context"

// Interruptible runs a call that may block for ever, such as a read from a
// pipe, and abandons it when ctx ends. The call may then still be running,
// so a buffer that it uses must not be used again.
func Interruptible[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = call()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
