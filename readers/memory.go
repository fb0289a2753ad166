package readers

import "sync"

// A scan bounds its memory with two accounts:
//
//   - The aheadAccount covers the files that are opened ahead of the current one, and the blocks cut from them (ahead.go).
//   - The inFlightAccount covers each batch from when a worker claims it until the consumer has had it.
//
// With one shared account, the files ahead would take all the room, since they free nothing until the current file
// has been read. That would leave the current file no room to be read in parallel.
//
// A batch that the consumer retains for longer is in neither account.

// These are the bytes that each account may always hold.
const (
	aheadBaseLimit    = 12 << 20
	inFlightBaseLimit = 16 << 20
)

// account is what the two accounts have in common: a count of bytes, with a limit to wait on.
type account struct {
	baseLimit   int64
	spareMemory func() int64

	mutex     sync.Mutex // guards the rest, and the fields of the type that embeds the account
	changed   sync.Cond
	held      int64
	isStopped bool
}

func newAccount(baseLimit int64, spareMemory func() int64) *account {
	a := &account{baseLimit: baseLimit, spareMemory: spareMemory}
	a.changed.L = &a.mutex
	return a
}

// limit is how many bytes the account may hold just now: its base, and a quarter of what is unused of --memory.
func (a *account) limit() int64 { return a.baseLimit + a.spareMemory()/4 }

// addLocked changes the bytes held, and wakes the waiters if that makes room. The caller holds the mutex.
func (a *account) addLocked(bytes int64) {
	a.held += bytes
	if bytes < 0 {
		a.changed.Broadcast()
	}
}

// stop ends all waiting.
func (a *account) stop() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.isStopped = true
	a.changed.Broadcast()
}

// aheadAccount bounds the files that are opened ahead. Its methods may be called concurrently.
type aheadAccount struct {
	*account
	currentPart int // the index of the current file
}

func newAheadAccount(spareMemory func() int64) *aheadAccount {
	return &aheadAccount{account: newAccount(aheadBaseLimit, spareMemory)}
}

// tryCharge charges bytes if they fit, and reports whether it did.
func (a *aheadAccount) tryCharge(bytes int64) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.isStopped || a.held+bytes > a.limit() {
		return false
	}
	a.addLocked(bytes)
	return true
}

// charge charges bytes whether or not they fit.
func (a *aheadAccount) charge(bytes int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.addLocked(bytes)
}

func (a *aheadAccount) refund(bytes int64) { a.charge(-bytes) }

// awaitRoom waits until there is room for another block of a file that is ahead, and returns true.
// It returns false once that file has become the current one, or the scan has stopped.
func (a *aheadAccount) awaitRoom(partIndex int) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for partIndex > a.currentPart && !a.isStopped {
		if a.held < a.limit() {
			return true
		}
		a.changed.Wait()
	}
	return false
}

// setCurrent records that a file has become the current one, which ends its wait in awaitRoom.
func (a *aheadAccount) setCurrent(partIndex int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.currentPart = partIndex
	a.changed.Broadcast()
}

// inFlightAccount bounds the batches in flight, whatever the number of workers. The oldest of them never waits,
// so the scan always makes headway. Its methods, and those of different reservations, may be called concurrently.
type inFlightAccount struct {
	*account
	latestEstimate int64 // the size that is assumed for the next batch
	nextNumber     int   // for the next reservation
	oldestNumber   int   // of the oldest reservation that is not released yet
}

func newInFlightAccount(spareMemory func() int64) *inFlightAccount {
	return &inFlightAccount{account: newAccount(inFlightBaseLimit, spareMemory)}
}

// reservation is the memory of one batch in flight. It is resized twice, as more becomes known of the batch:
// by awaitResize before the batch is filled, and by setActual afterwards.
type reservation struct {
	account *inFlightAccount
	number  int
	bytes   int64
}

// awaitReservation waits for room for a new batch. That has no block yet, so it is taken to be as large as the last one.
// Calls must not overlap.
func (a *inFlightAccount) awaitReservation() *reservation {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	r := &reservation{account: a, number: a.nextNumber}
	a.nextNumber++
	r.awaitResizeLocked(a.latestEstimate)
	return r
}

// awaitResize waits until the batch may hold the bytes that were estimated from its block.
func (r *reservation) awaitResize(estimate int64) {
	r.account.mutex.Lock()
	defer r.account.mutex.Unlock()
	r.account.latestEstimate = estimate
	r.awaitResizeLocked(estimate)
}

// setActual records what the filled batch really holds. It never waits, since that memory is taken already.
func (r *reservation) setActual(bytes int64) {
	r.account.mutex.Lock()
	defer r.account.mutex.Unlock()
	r.resizeLocked(bytes)
}

// release gives the memory back. Reservations must be released in the order in which they were made.
func (r *reservation) release() {
	a := r.account
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.held -= r.bytes
	a.oldestNumber++
	a.changed.Broadcast()
}

func (r *reservation) awaitResizeLocked(bytes int64) {
	for !r.mayResizeLocked(bytes) {
		r.account.changed.Wait()
	}
	r.resizeLocked(bytes)
}

func (r *reservation) mayResizeLocked(bytes int64) bool {
	a := r.account
	growth := bytes - r.bytes
	isOldest := r.number == a.oldestNumber
	if growth <= 0 || isOldest || a.isStopped {
		return true
	}
	return a.held+growth <= a.limit()
}

func (r *reservation) resizeLocked(bytes int64) {
	r.account.addLocked(bytes - r.bytes)
	r.bytes = bytes
}
