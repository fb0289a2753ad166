package s3

import (
	"context"
	"errors"
	"sync"
	"time"
)

var errLeaseLost = errors.New("this run could not renew its lock for a minute, so another tsthin may have taken over")

// term is the context of every change to a claimed folder. It ends for good once the lease may have expired,
// which stops the requests under way, and keeps any other from being made or tried again.
type term struct {
	context.Context
	end context.CancelCauseFunc

	mutex   sync.Mutex
	renewed time.Time
	timer   *time.Timer
}

// newTerm counts from the start of the write that took the lease.
func newTerm(renewed time.Time) *term {
	t := &term{renewed: renewed}
	t.Context, t.end = context.WithCancelCause(context.Background())
	t.timer = time.AfterFunc(trustedTerm-time.Since(renewed), func() { t.end(errLeaseLost) })
	return t
}

// extend counts the term from the start of a renewal that has succeeded.
func (t *term) extend(renewed time.Time) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.renewed = renewed
	t.timer.Reset(trustedTerm - time.Since(renewed))
}

// Err looks at the clocks itself, since a process that was stopped may get here before its timer has fired.
func (t *term) Err() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	// The monotonic clock stands still while the machine sleeps, and the wall clock may be set back. So both are asked:
	// Round(0) strips the monotonic reading.
	if max(time.Since(t.renewed), time.Since(t.renewed.Round(0))) >= trustedTerm {
		t.end(errLeaseLost)
	}
	return t.Context.Err()
}
