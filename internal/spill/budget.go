package spill

import (
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
)

// Budget is the memory that all buffers of a run share. Its methods may be called concurrently.
type Budget struct {
	Limit   int64
	TempDir string
	FS      fsys.FS

	mutex    sync.Mutex
	used     int64
	required int64             // the part of used that cannot be spilled
	pinned   map[*Sorter]int64 // the part of used that each pinned sorter holds; only Require can make it spill
}

// Require reserves bytes that cannot be spilled. If necessary, it makes pinned sorters spill.
// what is the subject of the error message, such as "holding the open windows of --slide".
func (b *Budget) Require(bytes int64, what string) error {
	for {
		shortfall, holder := b.tryRequire(bytes)
		if shortfall == 0 {
			return nil
		}
		if holder == nil {
			return fault.Data(fmt.Sprintf("%s needs more than the %s of --memory; raise it", what, humanize.IBytes(uint64(b.Limit))))
		}
		if err := holder.spillPinned(shortfall); err != nil {
			return err
		}
	}
}

// tryRequire reserves the bytes, or returns how many are lacking.
// If pinned sorters could free the shortfall, it also returns one of those sorters.
func (b *Budget) tryRequire(bytes int64) (shortfall int64, holder *Sorter) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	shortfall = b.required + bytes - b.Limit
	if shortfall > 0 {
		return shortfall, nil
	}
	for sorter, held := range b.pinned {
		shortfall += held
		holder = sorter
	}
	if shortfall > 0 {
		return shortfall, holder
	}
	b.used += bytes
	b.required += bytes
	return 0, nil
}

// Release undoes Require.
func (b *Budget) Release(bytes int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.used -= bytes
	b.required -= bytes
}

// Account lets one goroutine Require and Release small amounts often. To save locking, it draws on the budget in larger steps.
type Account struct {
	Budget *Budget
	drawn  int64 // all that the account has required of the budget
	credit int64 // the part of drawn that is not in use
}

const accountStep = 32 << 10

// Require is like Budget.Require.
func (a *Account) Require(bytes int64, what string) error {
	if bytes > a.credit {
		extra := max(bytes-a.credit, accountStep)
		if err := a.Budget.Require(extra, what); err != nil {
			return err
		}
		a.drawn += extra
		a.credit += extra
	}
	a.credit -= bytes
	return nil
}

// Release undoes Require.
func (a *Account) Release(bytes int64) {
	a.credit += bytes
	if surplus := a.credit - accountStep; surplus > accountStep {
		a.Budget.Release(surplus)
		a.drawn -= surplus
		a.credit -= surplus
	}
}

// Close gives everything back. The account may be used again.
func (a *Account) Close() {
	a.Budget.Release(a.drawn)
	a.drawn = 0
	a.credit = 0
}

// share is the part of the budget that one buffer holds.
type share struct {
	budget  *Budget
	held    int64
	ceiling int64
}

// grow reserves bytes, or returns false to tell the buffer to spill. It never refuses a buffer that holds
// only a little, so that the buffer makes headway even when others hold the whole budget.
func (s *share) grow(bytes int64) bool {
	b := s.budget
	b.mutex.Lock()
	defer b.mutex.Unlock()
	guaranteed := min(b.Limit/16, s.ceiling/4, 8<<20)
	if s.held > guaranteed && (s.held+bytes > s.ceiling || b.used+bytes > b.Limit) {
		return false
	}
	s.held += bytes
	b.used += bytes
	return true
}

// force reserves bytes whether or not they fit, or gives them back if they are negative.
func (s *share) force(bytes int64) {
	if bytes == 0 {
		return
	}
	s.budget.mutex.Lock()
	defer s.budget.mutex.Unlock()
	s.held += bytes
	s.budget.used += bytes
}

// Peak charges an Account for state whose size is known only as a whole. It charges the greatest size so far,
// since the memory of such state is reused when it shrinks, and not given back.
type Peak struct{ Charged int64 }

// Raise charges the account for the part of size that exceeds every earlier size. what is as in Budget.Require.
func (p *Peak) Raise(account *Account, size int64, what string) error {
	if size <= p.Charged {
		return nil
	}
	growth := size - p.Charged
	p.Charged = size
	return account.Require(growth, what)
}
